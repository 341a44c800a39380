#include "scheduler/scheduler.hpp"

#include "scheduler/local/local.hpp"
#include "scheduler/slurm/slurm.hpp"
#include "util/error.hpp"

namespace ferry {

std::unique_ptr<Scheduler> make_scheduler(const std::string& kind, SchedulerSetup setup) {
    if (kind == "local") return make_local(std::move(setup));
    if (kind == "slurm") return make_slurm(std::move(setup));
    throw bad_input("this ferry cannot drive the scheduler " + in_quotes(kind), "--on local, or --on slurm");
}

std::string scheduler_of_this_machine() { return is_slurm_client() ? "slurm" : "local"; }

}  // namespace ferry
