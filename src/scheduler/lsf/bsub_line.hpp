// The commands that ask LSF for jobs.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry::lsf {

void check_options(const Strings& options);
Strings bsub_line(const JobRequest& request);
Strings interactive_line(const JobRequest& request, const std::string& program, TerminalWish wish);

}  // namespace ferry::lsf
