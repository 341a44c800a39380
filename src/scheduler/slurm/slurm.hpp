// Slurm, through its commands.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry {

std::unique_ptr<Scheduler> make_slurm(SchedulerSetup setup);
bool is_slurm_client();

}  // namespace ferry
