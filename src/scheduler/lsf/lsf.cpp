#include "scheduler/lsf/lsf.hpp"

#include <fmt/core.h>

#include "scheduler/command_scheduler.hpp"
#include "scheduler/job_script.hpp"
#include "scheduler/lsf/bsub_line.hpp"
#include "scheduler/lsf/gauge.hpp"
#include "scheduler/lsf/replies.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr SchedulerVariables kVariables{
    .of_a_job =
        "LSB_* LS_JOBPID LS_SUBCWD LS_EXEC_T LSF_EAUTH_* LSFUSER !LSB_DEFAULT* !LSB_CONFDIR !LSB_SHAREDIR !LSB_NTRIES",
    .configuration = "LSF_* LSB_NTRIES",
    .meddling = "LSB_BJOBS_* LSB_BQUEUES_* LSB_BHOSTS_* LSB_DISPLAY_YEAR"};

class Lsf final : public CommandScheduler {
public:
    explicit Lsf(SchedulerSetup setup) : CommandScheduler("lsf", std::move(setup), kVariables) {}

    Discovery discover(const std::string& /*account*/, const std::string& queue) override {
        lsf::SiteReplies replies{.queues = answer({"bqueues", "-l", "-u", user_name()}),
                                 .config = lsf::read_configuration(value_of(setup().submitter, "LSF_ENVDIR"))};
        if (!replies.queues.empty()) {
            replies.identity = answer({"lsid"});
            replies.slots = answer({"bhosts", "-w"});
            replies.hosts = answer({"lshosts", "-w"});
            replies.user = answer({"busers", "-w"});
            replies.parameters = answer({"bparams", "-a"});
            if (replies.parameters.empty()) replies.parameters = answer({"bparams", "-l"});
        }
        Discovery found{.site = setup().site};
        lsf::read_site(replies, queue, found);
        return found;
    }

    void check_options(const Strings& options) const override { lsf::check_options(options); }

    [[nodiscard]] Strings command_for(const JobRequest& request) const override { return lsf::bsub_line(request); }

    std::optional<Refusal> rehearse(const JobRequest& request) override { return request.misfit(); }

    // bjobs remembers a job for an hour, and bhist reads the logs.
    std::vector<Job> history(const Strings& jobs) override {
        const auto known = lsf::read_endings(answer({"bjobs", "-l"}, jobs));
        return known.empty() ? lsf::read_endings(answer({"bhist", "-l"}, jobs)) : known;
    }

    std::unique_ptr<Gauge> gauge() override { return lsf::make_gauge(inquiry()); }

    bool release(const std::string& job, const JobRequest& request, const std::string& subject) override {
        answer({"bmod", "-J", job_name(request, subject), job});
        return did_its_part(ask({"bresume", job}), {"already finished", "no matching job", "not suspended"});
    }

    Strings terminal_line(const JobRequest& request, const std::string& program, TerminalWish wish) override {
        return lsf::interactive_line(request, program, wish);
    }

    [[nodiscard]] JobIdentity identify(const Environment& environment) const override {
        JobIdentity self{.job = value_of(environment, "LSB_JOBID"), .host = platform::host_name()};
        if (const auto index = to_number<std::uint32_t>(value_of(environment, "LSB_JOBINDEX")).value_or(0); index > 0) {
            self.job += fmt::format("[{}]", self.index = index);
        }
        return self;
    }

    [[nodiscard]] std::vector<HostShare> hosts(const Environment& environment) const override {
        return lsf::read_hosts(value_of(environment, "LSB_MCPU_HOSTS"));
    }

    [[nodiscard]] Strings words_to_reach(const std::string& host) const override {
        return {"blaunch", "-no-shell", host};
    }

private:
    Submission offer(const JobRequest& request) override {
        if (auto refusal = request.misfit()) return {.refusal = refusal};
        const auto timely = after_live_jobs(request);
        return lsf::read_bsub(hand_over(command_for(timely), timely), request.intent.count);
    }

    [[nodiscard]] Listing ask_for_listing() const override {
        const auto result = ask({"bjobs", "-w"});
        if (!did_its_part(result, {"no unfinished job found"})) return failure_of("bjobs", result);
        Listing listing{.jobs = lsf::read_bjobs(result.output)};
        const auto is_pending = [](const Job& job) { return job.state < JobState::running; };
        if (std::ranges::none_of(listing.jobs, is_pending)) return listing;
        std::map<std::string, Job> explained;
        for (const auto& job : lsf::read_bjobs(answer({"bjobs", "-p", "-w"}))) explained[job.id] = job;
        for (auto& job : listing.jobs) {
            if (!is_pending(job) || !explained.contains(job.id)) continue;
            std::tie(job.state, job.reason) = std::pair(explained[job.id].state, explained[job.id].reason);
        }
        return listing;
    }

    [[nodiscard]] bool ask_to_cancel(const Strings& jobs) const override {
        return did_its_part(ask({"bkill"}, jobs), {"already finished", "no matching job", "in progress"});
    }
};

}  // namespace

std::unique_ptr<Scheduler> make_lsf(SchedulerSetup setup) {
    setup.submitter["LSB_NTRIES"] = "1";  // or bsub tries for ever at the limit of waiting jobs
    return std::make_unique<Lsf>(std::move(setup));
}

bool is_lsf_client() {
    if (!find_program("bsub", variable("PATH"), ".")) return false;
    if (!variable("LSF_ENVDIR").empty() || path_exists("/etc/lsf.conf")) return true;
    const auto said = run_command({.words = {"lsid"}, .environment = current_environment(), .timeout = 3});
    return said.ok() || said.timed_out;
}

}  // namespace ferry
