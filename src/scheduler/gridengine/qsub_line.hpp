// The commands that ask Grid Engine for jobs.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry::gridengine {

void check_options(const Strings& options);
// Why the site has no way to ask for this.
std::optional<Refusal> lack_for(const JobRequest& request);
// Grid Engine can tell that a job will never fit, but wrongly says so of any that asks for a measured value.
bool can_be_verified(const JobRequest& request);
Strings qsub_line(const JobRequest& request);
// Submits nothing, and leaves out what cannot be verified.
Strings verifying_line(const JobRequest& request);
Strings qrsh_line(const JobRequest& request, const std::string& program, TerminalWish wish);

}  // namespace ferry::gridengine
