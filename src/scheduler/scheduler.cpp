#include "scheduler/scheduler.hpp"

#include "scheduler/gridengine/gridengine.hpp"
#include "scheduler/local/local.hpp"
#include "scheduler/lsf/lsf.hpp"
#include "scheduler/pbs/pbs.hpp"
#include "scheduler/sendmail.hpp"
#include "scheduler/slurm/slurm.hpp"
#include "scheduler/torque/torque.hpp"
#include "util/error.hpp"

namespace ferry {

bool Scheduler::is_named_by(const std::string& job, const std::string& typed) const {
    return job == typed || job.substr(0, job.find_first_of("_.[+")) == typed;
}

void Scheduler::announce(const JobRequest& request, const std::string& subject) {
    send_mail(request.terms->mail, subject);
}

Strings Scheduler::terminal_line(const JobRequest& /*request*/, const std::string& program, TerminalWish /*wish*/) {
    return {program};
}

Strings Scheduler::devices(const Environment& environment) const {
    for (const auto* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
        const auto list = value_of(environment, name);
        if (const auto named = fields_of(list, ", "); !named.empty()) return {named.begin(), named.end()};
    }
    return {};
}

std::string product_name(const std::string& kind) {
    static const std::map<std::string, std::string> names{
        {"slurm", "Slurm"}, {"gridengine", "Grid Engine"}, {"pbs", "PBS"}, {"lsf", "LSF"}};
    return names.contains(kind) ? names.at(kind) : "ferry's own scheduler";
}

bool has_commands_of(const std::string& kind) {
    const auto is_there = [](const char* program) { return find_program(program, variable("PATH"), ".").has_value(); };
    if (kind == "slurm") return is_there("sbatch");
    if (kind == "lsf") return is_there("bsub");
    if (kind == "pbs") return !pbs_flavour(current_environment()).empty();
    return kind == "local" || (is_there("qconf") && pbs_flavour(current_environment()).empty());
}

std::unique_ptr<Scheduler> make_scheduler(const std::string& kind, SchedulerSetup setup) {
    if (kind == "local") return make_local(std::move(setup));
    if (kind == "slurm") return make_slurm(std::move(setup));
    if (kind == "gridengine") return make_gridengine(std::move(setup));
    if (kind == "lsf") return make_lsf(std::move(setup));
    if (kind != "pbs") {
        throw bad_input("this ferry cannot drive the scheduler " + in_quotes(kind),
                        "one of local, slurm, gridengine, pbs and lsf");
    }
    auto& flavour = setup.site.dialect.flavour;
    if (flavour.empty()) flavour = pbs_flavour(setup.submitter);
    return flavour == kTorque ? make_torque(std::move(setup)) : make_pbs(std::move(setup));
}

// Slurm goes first, since it has look-alikes of the others' commands.
std::string scheduler_of_this_machine() {
    if (is_slurm_client()) return "slurm";
    if (is_lsf_client()) return "lsf";
    if (has_commands_of("pbs")) return "pbs";
    return is_gridengine_client() ? "gridengine" : "local";
}

}  // namespace ferry
