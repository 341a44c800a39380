// The sbatch command for a batch of jobs.
#pragma once

#include "scheduler/scheduler.hpp"

namespace ferry::slurm {

void check_options(const Strings& options);
// Without `with_hardware`, the user's options that ask for GPUs, licences or whole nodes are left out.
Strings sbatch_line(const JobRequest& request, bool with_hardware);
// An array's own number stands for all its elements.
Strings whole_jobs(const Strings& jobs);

}  // namespace ferry::slurm
