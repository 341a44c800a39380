// The commands that ask Slurm for jobs.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry::slurm {

void check_options(const Strings& options);
Strings sbatch_line(const JobRequest& request);
Strings salloc_line(const JobRequest& request, const std::string& program, TerminalWish wish);

}  // namespace ferry::slurm
