// Torque, through its commands.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry {

std::unique_ptr<Scheduler> make_torque(SchedulerSetup setup);

}  // namespace ferry
