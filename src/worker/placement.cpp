#include "worker/placement.hpp"

#include <fmt/core.h>

#include <span>

#include "scheduler/replies.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry {

Strings hosts_of_ranks(const std::vector<HostShare>& shares, unsigned ranks, unsigned cpus) {
    std::vector<unsigned> counts(shares.size());
    for (unsigned rank = 0; rank < ranks && !shares.empty(); ++rank) {
        const auto load = [&](std::size_t at) {
            return std::pair((counts[at] + 1) * cpus > shares[at].cpus, counts[at]);
        };
        std::size_t best = 0;
        for (std::size_t at = 1; at < shares.size(); ++at) best = load(at) < load(best) ? at : best;
        ++counts[best];
    }
    Strings hosts;
    for (std::size_t at = 0; at < shares.size(); ++at) hosts.insert(hosts.end(), counts[at], shares[at].host);
    return hosts;
}

Placement::Placement(const RunHandle& run, unsigned slots, const std::string& folder, Environment& shared)
    : hosts_{platform::host_name()} {
    const auto& terms = run.ledger().terms();
    for (const auto* name : {"FERRY_RANKS", "FERRY_SPAWN", "FERRY_HOSTFILE", "FERRY_RSH", "FERRY_SLURM_JOB"})
        shared.erase(name);
    shared["FERRY_HOSTS"] = join(Strings(terms.cpus, "localhost"), ",");
    if (terms.spread.ranks > 0) place_ranks(run, folder, shared);
    if (terms.gpus > 0) find_devices(run, slots, shared);
}

void Placement::place_ranks(const RunHandle& run, const std::string& folder, Environment& shared) {
    const auto& terms = run.ledger().terms();
    const auto& spread = terms.spread;
    auto shares = run.scheduler->hosts(current_environment());
    if (shares.empty()) shares = {{terms.site.embedded ? "localhost" : hosts_[0], terms.task_cpus()}};
    hosts_ = hosts_of_ranks(shares, spread.ranks, terms.cpus);
    const auto file = folder + "/hosts";
    replace_file(file, join(hosts_, "\n") + "\n", Durability::cached);
    shared["FERRY_HOSTS"] = join(hosts_, ",");
    shared["FERRY_HOSTFILE"] = file;
    shared["FERRY_RANKS"] = std::to_string(spread.ranks);
    shared["FERRY_PROGRAM"] = terms.program;
    shared["FERRY_RSH"] = support_folder(run.directory.path()) + "/bin/reach";
    if (spread.start == Start::spawner) {
        shared["FERRY_SPAWN"] = "1";
        // Unless it is given a number, Rmpi spawns one worker for each rank, beside the first.
        shared.try_emplace("OMPI_MCA_rmaps_base_oversubscribe", "1");
    }
    // Open MPI would bind each rank, with all its threads, to one core, and the same cores in every job on the node.
    for (const auto* name : {"OMPI_MCA_hwloc_base_binding_policy", "PRTE_MCA_hwloc_default_binding_policy"})
        shared.try_emplace(name, "none");
    if (terms.site.embedded) shared.try_emplace("OMPI_MCA_orte_default_hostfile", file);
    // srun warns that it cannot honour it.
    if (spread.ranks % spread.nodes != 0) shared.erase("SLURM_NTASKS_PER_NODE");
    // A job script was written for the scheduler's own file.
    if (!terms.job_script) count_ranks_for_gridengine(folder, shared);
    if (!spread.is_launched()) return;
    const auto count = std::to_string(spread.start == Start::spawner ? 1 : spread.ranks);
    for (const auto& word : spread.launcher) {
        launcher_.push_back(replaced(replaced(replaced(word, "{ranks}", count), "{hostfile}", file), "{cpus}",
                                     std::to_string(terms.cpus)));
    }
    if (launcher_.empty()) launcher_ = run.scheduler->launcher(terms);
    if (launcher_.empty()) launcher_ = {"mpiexec", "-n", count, "-machinefile", file};
}

// MPI would take each slot for a rank, where several are one rank's threads.
void Placement::count_ranks_for_gridengine(const std::string& folder, Environment& shared) const {
    if (!shared.contains("PE_HOSTFILE")) return;
    std::string lines;
    for (const auto& [host, ranks] : read_host_lines(join(hosts_, "\n")))
        lines += fmt::format("{} {} queue UNDEFINED\n", host, ranks);
    replace_file(shared["PE_HOSTFILE"] = folder + "/pe_ranks", lines, Durability::cached);
}

void Placement::find_devices(const RunHandle& run, unsigned slots, Environment& shared) {
    const auto& terms = run.ledger().terms();
    // Where ferry is the scheduler, the user's own choice of devices is what there is to share.
    auto devices = run.scheduler->devices(terms.site.embedded ? shared : current_environment());
    if (terms.spread.nodes > 1 || (devices.empty() && slots == 1 && !terms.site.embedded)) return;
    while (devices.size() < std::size_t{slots} * terms.gpus) devices.push_back(std::to_string(devices.size()));
    for (std::span rest(devices); rest.size() >= terms.gpus; rest = rest.subspan(terms.gpus)) {
        device_sets_.emplace_back(join({rest.begin(), rest.begin() + terms.gpus}, ","), 0);
    }
    // AMD's runtime applies both lists, the second to what the first has left.
    const bool is_amd = shared.contains("ROCR_VISIBLE_DEVICES") && path_exists("/dev/kfd");
    device_variable_ = is_amd ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    for (const auto* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}) shared.erase(name);
}

Strings Placement::lend_devices(TaskId task) {
    const auto free = std::ranges::find_if(device_sets_, [](const auto& set) { return set.second == 0; });
    if (free == device_sets_.end()) return {};
    free->second = task;
    return {device_variable_ + "=" + free->first};
}

void Placement::take_back(TaskId task) {
    for (auto& [devices, holder] : device_sets_) holder = holder == task ? 0 : holder;
}

}  // namespace ferry
