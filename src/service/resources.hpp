// What one task gets: its ranks and nodes, GPUs, memory and time.
#pragma once

#include "scheduler/scheduler.hpp"
#include "service/settings.hpp"

namespace ferry {

// Throws if a task could never fit.
void set_resources(const Settings& settings, const Discovery& found, Terms& terms);

}  // namespace ferry
