// From what the directives count for each node, rank or core to what one task needs.
#include <fmt/core.h>

#include <csignal>
#include <utility>

#include "scheduler/scripts/asked.hpp"

namespace ferry::scripts {
namespace {

unsigned typed_or(const Asked& asked, const char* key, unsigned own) {
    const auto& typed = asked.reading->typed;
    const auto found = typed.find(key);
    return found == typed.end() || found->second.empty() ? own
                                                         : to_number<unsigned>(found->second.back()).value_or(own);
}

void choose(Asked& asked, const char* key, std::uint64_t amount, const char* unit = "") {
    if (amount > 0) asked.choices[key] = {fmt::format("{}{}", amount, unit)};
}

unsigned nodes_to_hold(const Asked& asked, std::uint64_t cores) {
    const auto node = asked.reading->target == "local" || cores < 2 ? 0 : asked.reading->site().common_node.cpus;
    return node == 0 ? 1 : static_cast<unsigned>(divide_up<std::uint64_t>(cores, node));
}

// `select=64:ncpus=1` asks for 64 ranks, and not for 64 hosts. A chunk of several ranks is nearly always a node.
void settle_chunks(Asked& asked) {
    if (!asked.nodes_are_chunks || asked.scatters || asked.nodes < 2 || asked.node_ranks > 1) return;
    asked.ranks = std::exchange(asked.nodes, 0);
    asked.node_ranks = 0;
    if (const auto memory = asked.memory.extract(Each::node)) asked.memory[Each::rank] = memory.mapped();
    if (const auto gpus = asked.gpus.extract(Each::node)) asked.gpus[Each::rank] = gpus.mapped();
}

// Slots are ranks in a script that starts ranks, or has more than a node holds. Otherwise they are one process's cores.
void settle_ranks(std::string_view text, Asked& asked) {
    if (asked.script.dialect == "lsf") asked.node_slots = std::min(asked.node_slots, std::max(asked.slots, 1U));
    if (asked.slots > 0 && asked.node_slots > 0 && asked.nodes == 0)
        asked.nodes = divide_up(asked.slots, asked.node_slots);
    const auto nodes = std::max(asked.nodes, 1U);
    const auto slots = asked.slots > 0 ? asked.slots : asked.node_slots * nodes;
    const bool are_ranks = asked.slots_are_ranks || nodes > 1 ||
                           contains_any(text, {"mpirun", "mpiexec", "aprun", "blaunch", "RMPISNOW"}) ||
                           (asked.slots_may_spread && asked.nodes == 0 && nodes_to_hold(asked, slots) > 1);
    if (slots > 0 && are_ranks) asked.ranks = slots;
    if (asked.ranks == 0) asked.rank_cpus = std::max(asked.rank_cpus, slots);
    if (asked.ranks == 0)
        asked.ranks = (asked.node_ranks > 0 ? typed_or(asked, "nodes", nodes) : nodes) * std::max(asked.node_ranks, 1U);
    if (asked.nodes == 0 && asked.node_ranks > 0) asked.nodes = divide_up(asked.ranks, asked.node_ranks);
    asked.nodes = std::min(asked.nodes, typed_or(asked, "ranks", asked.ranks));
}

// A soft limit warns, and the job is ended a minute later unless the hard one says when.
void settle_time(Asked& asked) {
    if (asked.soft_time > 0 && asked.time == 0) asked.time = asked.soft_time + kMinute;
    if (asked.soft_time > 0 && asked.soft_time < asked.time) {
        asked.script.warning = SIGUSR1;
        asked.script.warning_lead = asked.time - asked.soft_time;
    }
    choose(asked, "time", static_cast<std::uint64_t>(std::ceil(asked.time)), "s");
}

}  // namespace

// What counts for each core or node follows the command line's numbers too.
void settle_amounts(std::string_view text, Asked& asked) {
    settle_chunks(asked);
    settle_ranks(text, asked);
    settle_time(asked);
    const std::uint64_t ranks = std::max(typed_or(asked, "ranks", asked.ranks), 1U);
    const auto cores = [&] { return ranks * std::max(typed_or(asked, "cpus", asked.rank_cpus), 1U); };
    auto nodes = typed_or(asked, "nodes", asked.nodes);
    if (nodes == 0)
        nodes = ranks > 1 && (asked.memory.contains(Each::node) || asked.gpus.contains(Each::node))
                    ? nodes_to_hold(asked, cores())
                    : 1;
    std::map<Each, std::uint64_t> times{
        {Each::job, 1}, {Each::node, nodes}, {Each::rank, ranks}, {Each::core, cores()}};
    for (const auto& [each, count] : asked.gpus) times[Each::gpu] = count * times[each];
    if (asked.rank_cpus == 0)
        asked.rank_cpus = static_cast<unsigned>(divide_up(asked.gpu_cpus * times[Each::gpu], ranks));
    times[Each::core] = cores();
    Bytes memory = 0;
    for (const auto& [each, size] : asked.memory)
        memory = std::max(memory, divide_up(size, kKiB) * std::max<std::uint64_t>(times[each], 1));
    choose(asked, "cpus", asked.rank_cpus);
    if (asked.ranks > 1) choose(asked, "ranks", asked.ranks);
    if (asked.ranks > 1) choose(asked, "nodes", asked.nodes);
    choose(asked, "mem", memory, "K");
    choose(asked, "parallel", asked.throttle);
    choose(asked, "gpus", times[Each::gpu]);
    if (asked.script.dialect != "slurm") return;
    auto& variables = asked.script.variables;
    // srun warns of one that the ranks do not fill.
    if (asked.node_ranks > 0 &&
        ranks == std::uint64_t{asked.node_ranks} * std::max(typed_or(asked, "nodes", asked.nodes), 1U))
        variables.push_back(fmt::format("SLURM_NTASKS_PER_NODE={}", asked.node_ranks));
    if (asked.memory.contains(Each::core))
        variables.push_back(fmt::format("SLURM_MEM_PER_CPU={}", asked.memory[Each::core] / kMiB));
}

}  // namespace ferry::scripts
