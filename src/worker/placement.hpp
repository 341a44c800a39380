// Where a worker's tasks are within its job: their hosts, their MPI launcher and their GPUs.
#pragma once

#include "repair/repairer.hpp"

namespace ferry {

// One host for each rank, as evenly as the shares allow. Ranks that share a host are neighbours.
Strings hosts_of_ranks(const std::vector<HostShare>& shares, unsigned ranks, unsigned cpus);

class Placement {
public:
    Placement() = default;
    // Adds to `shared` what all tasks get. A host file is written in `folder`.
    Placement(const RunHandle& run, unsigned slots, const std::string& folder, Environment& shared);

    [[nodiscard]] const Strings& hosts() const { return hosts_; }
    // What goes before a task's words.
    [[nodiscard]] const Strings& launcher() const { return launcher_; }
    // The variables that give the task devices of its own, until they are taken back.
    Strings lend_devices(TaskId task);
    void take_back(TaskId task);

private:
    void place_ranks(const RunHandle& run, const std::string& folder, Environment& shared);
    void count_ranks_for_gridengine(const std::string& folder, Environment& shared) const;
    void find_devices(const RunHandle& run, unsigned slots, Environment& shared);

    Strings hosts_;
    Strings launcher_;
    std::string device_variable_;
    std::vector<std::pair<std::string, TaskId>> device_sets_;  // each with its holder, or 0
};

}  // namespace ferry
