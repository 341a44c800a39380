// Opens a run with the real disk, clock and scheduler.
#pragma once

#include "repair/repairer.hpp"

namespace ferry {

// Null if the folder holds no run. Waits for `entry`, if given, to become visible to this host.
std::unique_ptr<RunHandle> open_run(const std::string& path, std::optional<EntryNumber> entry = {});
// Takes up the scheduler and the environment of the ledger's present epoch.
void connect_scheduler(RunHandle& run);

}  // namespace ferry
