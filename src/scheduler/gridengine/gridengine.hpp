// Son of Grid Engine and Univa Grid Engine, through their commands.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry {

std::unique_ptr<Scheduler> make_gridengine(SchedulerSetup setup);
bool is_gridengine_client();

}  // namespace ferry
