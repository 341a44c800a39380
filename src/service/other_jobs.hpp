// The user's jobs as the scheduler has them, whoever submitted them.
#pragma once

#include "model/job.hpp"
#include "scheduler/scheduler.hpp"
#include "service/profiles.hpp"

namespace ferry {

// The id of the array that a job is an element of, or else its own.
std::string array_id_of(const std::string& id);
// For questions that concern no run.
std::unique_ptr<Scheduler> scheduler_for(const Setup& setup);

// Those that are not ferry's, and have not ended.
std::vector<Job> other_jobs(const Setup& setup);
// Any of the user's that have not ended, and that this id names. With `cancels`, they are cancelled.
std::vector<Job> jobs_named(const Setup& setup, const std::string& id, bool cancels);

}  // namespace ferry
