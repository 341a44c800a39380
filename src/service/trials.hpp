// The run that `estimate` makes: a few of a sweep's tasks, in one job, where they can damage nothing.
#pragma once

#include "plan/estimate.hpp"
#include "service/request.hpp"
#include "service/task_table.hpp"

namespace ferry {

// Takes off the terms what only the real run should do, and keeps the trial short. Throws for sizes that will not do.
void set_trial_terms(const TrialWish& wish, const Settings& settings, Draft& draft, Terms& terms);
// Chooses the samples, which then are the spec's tasks. `snapshot` is the project's, if it was sent.
void choose_trial(const TrialWish& wish, const std::string& snapshot, Draft& draft);
// Once the run's folder is there.
void lay_out_trial(const Spec& spec, const std::string& directory);

Estimate estimate_from(TaskTable& table);

}  // namespace ferry
