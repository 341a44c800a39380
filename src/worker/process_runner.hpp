// Runs attempts as processes: keeps what they print, measures them, and holds them to their limits.
#pragma once

#include "repair/repairer.hpp"
#include "worker/runner.hpp"

namespace ferry {

// Call before a job joins, so that no signal finds it unready.
void prepare_to_run_tasks();
// Destroying the runner kills whatever still runs.
std::unique_ptr<Runner> make_process_runner(const RunHandle& run, EntryNumber worker, unsigned slots);

}  // namespace ferry
