// The embedded scheduler. Each job has a shepherd: a detached process that waits for its turn, runs it, and
// ends whatever it leaves behind.
#pragma once

#include <sys/types.h>

#include "scheduler/scheduler.hpp"

namespace ferry {

constexpr const char* kShepherdCommand = "_local-job";
constexpr const char* kLocalJobVariable = "FERRY_JOB";

std::unique_ptr<Scheduler> make_local(SchedulerSetup setup);
int run_shepherd(const std::string& spool_folder, const std::string& id);
// A job that was submitted from inside another starts out as its descendant, and must outlive it.
bool is_shepherd(pid_t pid);

}  // namespace ferry
