// Ending runs, and removing their records.
#pragma once

#include "service/watch.hpp"
#include "store/registry.hpp"

namespace ferry {

// Returns once the runs' jobs and processes are gone. Throws if the scheduler never confirms that.
std::vector<RunStatus> cancel_runs(const std::vector<Registration>& runs);
// `cluster` may be empty, for all.
std::vector<Registration> live_runs(const std::string& cluster);

// Removes all of them, or, if one is live or awaited, none. `force` removes a run whose records cannot be read.
void clean_runs(const std::vector<Registration>& runs, bool force);
// Those that ended at least this long ago, and that no live run waits for.
std::vector<Registration> runs_older_than(Seconds age);

}  // namespace ferry
