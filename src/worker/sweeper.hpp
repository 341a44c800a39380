// Grid Engine kills only a job's own process group when its terminal drops, and each job of a shell has another.
#pragma once

#include <sys/types.h>

#include <string>

#include "util/file.hpp"

namespace ferry {

// Starts a child outside this session. Once the returned file closes, as it does when this process is killed, the child
// ends every process in `session` that has the assignment `mark` in its environment.
File start_sweeper(pid_t session, const std::string& mark);

}  // namespace ferry
