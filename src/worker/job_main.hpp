// What ferry does inside a job.
#pragma once

#include "model/job.hpp"

namespace ferry {

// Serves as a worker or a closer, as the batch says.
int run_job(const std::string& directory, EntryNumber batch);
// One round of repair, in a process of its own, so that a slow scheduler holds up no task.
int run_repair(const std::string& directory, bool call_roll);

}  // namespace ferry
