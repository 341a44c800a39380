// PBS Pro and OpenPBS, through their commands.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry {

constexpr const char* kTorque = "torque";

std::unique_ptr<Scheduler> make_pbs(SchedulerSetup setup);
// "pro", "torque", or empty if the qstat on PATH is neither's. Asks qstat, since `qsub -help` submits a job.
std::string pbs_flavour(const Environment& environment);

}  // namespace ferry
