#include "service/resources.hpp"

#include <fmt/core.h>

#include "plan/tunables.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

void set_gpus(const Settings& settings, const Discovery& found, Terms& terms) {
    if (settings.text("gpus").empty()) return;
    auto [type, count] = read_gpus(settings.text("gpus"));
    auto& site = terms.site;
    if (count == 0) return;
    terms.gpus = count;
    terms.gpu_type = type.empty() ? settings.text("gpu_type") : type;
    const auto& known = found.gpu_types;
    if (!type.empty() && !known.empty() && std::ranges::count(known, type) == 0) {
        throw bad_input("there are no GPUs of the type " + in_quotes(type), "one of " + join(known, ", "));
    }
    if (site.gpu_node.cpus > 0) site.common_node = site.gpu_node;
}

// As few nodes as will hold the ranks, unless their number was typed.
unsigned fewest_nodes(const Settings& settings, const Terms& terms) {
    const auto& site = terms.site;
    const auto& node = site.common_node;
    const auto ranks = terms.spread.ranks;
    auto each = node.cpus > 0 ? node.cpus / terms.cpus : ranks;
    if (const auto memory = settings.amount("mem"); memory && node.memory > 0) {
        each = static_cast<unsigned>(std::min<double>(each, static_cast<double>(node.memory) * ranks / *memory));
    }
    const auto for_gpus = site.node_gpus > 0 ? divide_up(terms.gpus, site.node_gpus) : 1;
    return std::min(ranks, std::max(divide_up(ranks, std::max(each, 1U)), for_gpus));
}

void set_spread(const Settings& settings, Terms& terms) {
    const auto ranks = settings.count("ranks");
    const auto nodes = settings.count("nodes");
    if (settings.flag("spawn") && ranks < 2) {
        throw bad_input("--spawn needs room for the ranks that the first will start",
                        "--ranks N, which counts the first too");
    }
    if (ranks > 0 && nodes > ranks) {
        throw bad_input(fmt::format("{} cannot fill {}", counted(ranks, "rank"), counted(nodes, "node")),
                        "more --ranks, or fewer --nodes");
    }
    if (ranks == 0 && nodes <= 1) return;
    auto& spread = terms.spread = {.ranks = std::max(ranks, nodes), .nodes = nodes, .nodes_typed = nodes > 0};
    spread.start = settings.flag("spawn") ? Start::spawner : Start::each_rank;
    // A job script starts its own ranks, and so does a person at a terminal.
    if (ranks == 0 || terms.job_script || terms.session) spread.start = Start::once;
    if (nodes == 0 || terms.site.embedded) spread.nodes = terms.site.embedded ? 1 : fewest_nodes(settings, terms);
    const auto launcher = split_words(settings.text("mpi_launcher"));
    if (!launcher)
        throw bad_input("the setting mpi_launcher leaves a quote open", "one such as \"mpirun -np {ranks}\"");
    spread.launcher = *launcher;
}

// A person who waits gets the site's interactive queue, and no more than its time.
void keep_to_interactive_limit(const Settings& settings, const Discovery& found, Terms& terms) {
    const auto named = terms.queue.empty() ? settings.text("interactive_queue") : terms.queue;
    const auto queue = std::ranges::find_if(found.queues, [&](const Queue& one) {
        return named.empty() ? one.is_interactive() && !one.is_closed && terms.gpus == 0 : one.name == named;
    });
    const bool is_known = queue != found.queues.end();
    auto limit = is_known && queue->max_time > 0 ? queue->max_time : terms.site.max_job_time;
    if (terms.queue.empty()) limit = settings.amount("interactive_time").value_or(limit);
    terms.queue = named.empty() && is_known && !found.routes_jobs ? queue->name : named;
    if (const auto time = settings.amount("time"); limit > 0 && time > limit) {
        throw bad_input(fmt::format("--time {} is over the limit of {} for interactive work here",
                                    format_span(time.value_or(0)), format_span(limit)),
                        fmt::format("--time {}, or `ferry run` for longer work", format_span(limit)));
    }
    if (limit > 0) terms.site.max_job_time = terms.site.usual_queue_time = limit;
}

struct Room {
    double guess = 0;
    double usual = 0;  // a guess starts within this
    double most = 0;
};

Limit limit_from(std::optional<double> typed, std::optional<double> ceiling, Room room) {
    const auto within = [](double amount, double most) { return most > 0 ? std::min(amount, most) : amount; };
    if (typed) return {*typed, std::max(*typed, within(ceiling.value_or(0), room.most)), true};
    const auto start = within(within(room.guess > 0 ? room.guess : ceiling.value_or(0), room.usual), room.most);
    const auto top = within(ceiling.value_or(start * tunable::kGuessCeiling), room.most);
    return {std::min(start, top), top, false};
}

Bytes guessed_memory(const Terms& terms) {
    const auto& node = terms.site.common_node;
    const auto usable = node.memory - std::min(node.memory, tunable::kWorkerHeadroom);
    const auto ranks = terms.spread.ranks;
    if (terms.whole_node && usable > 0)
        return ranks > 0 ? usable * terms.task_nodes() : usable / std::max(1U, node.cpus / terms.cpus);
    // No more than a rank's share of its node, or the ranks would need more nodes than their cores do.
    const auto share = node.cpus > 0 ? usable / node.cpus * terms.cpus : tunable::kGuessedRankMemory;
    return std::max(tunable::kGuessedMemory, ranks * std::min(share, tunable::kGuessedRankMemory));
}

void set_limits(const Settings& settings, Terms& terms) {
    const auto& site = terms.site;
    const bool guesses = !site.embedded;
    const auto nodes = static_cast<double>(terms.task_nodes());
    terms.memory = limit_from(settings.amount("mem"), settings.amount("max_mem"),
                              {guesses ? static_cast<double>(guessed_memory(terms)) : 0,
                               nodes * site.common_node.memory, nodes * site.largest_node.memory});
    terms.time = limit_from(settings.amount("time"), settings.amount("max_time"),
                            {guesses ? tunable::kGuessedTime : 0, site.usual_queue_time, site.max_job_time});
}

void set_checkpoint(const Settings& settings, Terms& terms) {
    const auto method = enum_named<CheckpointMethod>(settings.text("checkpoint"));
    if (!method || terms.session) return;
    auto& saving = terms.checkpoint.emplace(Checkpointing{*method});
    if (saving.is_dmtcp() && (terms.spread.ranks > 0 || terms.gpus > 0)) {
        throw bad_input("--checkpoint dmtcp cannot save the state of MPI or of a GPU",
                        "--checkpoint signal, with the program's own way to save");
    }
    auto& time = terms.time;
    if (const auto most = terms.site.max_job_time; most > 0 && time.start > most) time.start = time.ceiling = most;
    const auto usual = std::clamp(time.start / 10, tunable::kShortestWarning, tunable::kLongestWarning);
    saving.warning = settings.amount("checkpoint_warning").value_or(std::min(usual, time.start / 4));
    saving.every = settings.amount("checkpoint_every")
                       .value_or(saving.is_dmtcp() ? tunable::kImageInterval : tunable::kSaveInterval);
    if (time.start > 0 && saving.warning > time.start / 2) {
        throw bad_input(fmt::format("--checkpoint-warning {} is over half of the time limit, {}",
                                    format_span(saving.warning), format_span(time.start)),
                        "a shorter warning, or a longer --time");
    }
}

// A cluster is left to refuse in its own words, but for a time that ferry would otherwise cut silently.
void check_fit(const Terms& terms) {
    const auto& site = terms.site;
    if (site.max_job_time > 0 && terms.time.start > site.max_job_time) {
        throw Error(Blame::cluster,
                    fmt::format("--time {} is over the queue's time limit of {}", format_span(terms.time.start),
                                format_span(site.max_job_time)),
                    "a shorter --time, a --queue that allows longer jobs, or, to go on in the next job,\n"
                    "--checkpoint signal or --checkpoint dmtcp");
    }
    if (!site.embedded && terms.whole_node && site.common_node.cpus == 0) {
        throw Error(Blame::cluster, "--whole-node needs the size of a node, and the scheduler did not tell it",
                    "name a --queue, or set node_cores and node_memory");
    }
    if (!site.embedded) return;
    if (terms.task_cpus() > site.common_node.cpus) {
        const auto ranks = terms.spread.ranks > 1 ? " for each of " + counted(terms.spread.ranks, "rank") : "";
        throw bad_input(fmt::format("--cpus {}{} is more than this machine's {}", terms.cpus, ranks,
                                    counted(site.common_node.cpus, "core")),
                        ranks.empty() ? "fewer --cpus, or a cluster" : "fewer --ranks or --cpus, or a cluster");
    }
    if (terms.gpus > site.node_gpus) {
        throw bad_input(
            fmt::format("--gpus {} is more than this machine's {}", terms.gpus, counted(site.node_gpus, "GPU")),
            "a cluster, or --gpus 0 to do without");
    }
    if (terms.memory.start > static_cast<double>(site.common_node.memory)) {
        throw bad_input(
            fmt::format("--mem {} is more than this machine's {} of memory",
                        format_size(static_cast<Bytes>(terms.memory.start)), format_size(site.common_node.memory)),
            "less --mem, or a cluster");
    }
}

}  // namespace

void set_resources(const Settings& settings, const Discovery& found, Terms& terms) {
    set_gpus(settings, found, terms);
    set_spread(settings, terms);
    if (terms.session == SessionKind::terminal && !terms.site.embedded)
        keep_to_interactive_limit(settings, found, terms);
    set_limits(settings, terms);
    if (terms.session) {
        terms.memory.ceiling = terms.memory.start;
        terms.time.ceiling = terms.time.start;
    }
    set_checkpoint(settings, terms);
    check_fit(terms);
}

}  // namespace ferry
