// Compares the jobs that a run counts on with the scheduler's listing.
#pragma once

#include "plan/reconcile.hpp"

namespace ferry {

// Finds jobs, doubts them, and declares them gone. Silence is never enough: see docs/architecture.md.
Step roll_call(const Ledger& ledger, const Sight& sight);

}  // namespace ferry
