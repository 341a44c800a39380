// IBM's LSF and its open relatives, through the commands and options that they all have.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry {

std::unique_ptr<Scheduler> make_lsf(SchedulerSetup setup);
bool is_lsf_client();

}  // namespace ferry
