// What a run learns from its own results.
#pragma once

#include "model/ledger.hpp"

namespace ferry {

// Whether this run's own measurements can be planned on.
bool is_timed(const Ledger& ledger);
// Failures included: how quickly a worker gets through a range.
Seconds mean_attempt_time(const Ledger& ledger);
// How long a task is likely to take: measured in this run, else typed, else as in the script's last run.
std::optional<Seconds> expected_time(const Ledger& ledger, const Fit& fit);
// How much of a job must be left for the task to be worth starting.
Seconds time_needed(const Ledger& ledger, const Fit& fit);
// The first tasks have all failed. No more start, unless one that is still running succeeds.
bool is_faltering(const Ledger& ledger);
// Limits to raise for all tasks, and nodes to avoid.
Events lessons(const Ledger& ledger);

}  // namespace ferry
