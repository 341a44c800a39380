#include "scheduler/gridengine/gridengine.hpp"

#include <fmt/core.h>

#include "scheduler/command_scheduler.hpp"
#include "scheduler/gridengine/gauge.hpp"
#include "scheduler/gridengine/qsub_line.hpp"
#include "scheduler/gridengine/replies.hpp"
#include "scheduler/job_script.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMostEnvironments = 24;

constexpr SchedulerVariables kVariables{
    .of_a_job =
        "JOB_ID JOB_NAME JOB_SCRIPT NSLOTS NHOSTS NQUEUES PE PE_HOSTFILE QUEUE REQUEST REQNAME RESTARTED "
        "SGE_TASK_* SGE_O_* SGE_STD* SGE_JOB_SPOOL_DIR SGE_CWD_PATH SGE_ACCOUNT SGE_BINDING SGE_HGR_* SGE_GPU",
    .configuration = "SGE_*"};

class GridEngine final : public CommandScheduler {
public:
    explicit GridEngine(SchedulerSetup setup) : CommandScheduler("gridengine", std::move(setup), kVariables) {}

    Discovery discover(const std::string& account, const std::string& queue) override {
        gridengine::SiteReplies replies{.complexes = answer({"qconf", "-sc"})};
        if (!replies.complexes.empty()) ask_about_site(!account.empty(), replies);
        Discovery found{.site = setup().site};
        gridengine::read_site(replies, account, queue, found);
        return found;
    }

    void check_options(const Strings& options) const override { gridengine::check_options(options); }

    [[nodiscard]] Strings command_for(const JobRequest& request) const override {
        return gridengine::qsub_line(request);
    }

    std::optional<Refusal> rehearse(const JobRequest& request) override {
        if (auto lack = gridengine::lack_for(request)) return lack;
        auto refusal = gridengine::read_qsub(hand_over(gridengine::verifying_line(request), request), 1).refusal;
        // A queue may demand the very option that was left out.
        const bool is_unsure = !request.terms->options.empty() && !gridengine::can_be_verified(request);
        return refusal && is_unsure && refusal->objection == Objection::too_large ? std::nullopt : refusal;
    }

    std::vector<Job> history(const Strings& jobs) override {
        std::string text;
        for (const auto& job : whole_jobs(jobs, '.')) text += answer({"qacct", "-j", job});
        return gridengine::read_qacct(text);
    }

    std::unique_ptr<Gauge> gauge() override { return gridengine::make_gauge(inquiry()); }

    bool release(const std::string& job, const JobRequest& request, const std::string& subject) override {
        answer({"qalter", "-N", job_name(request, subject), job});
        const auto result = ask({"qrls", job});
        return result.ok() || contains(result.output + result.errors, "does not exist");
    }

    Strings terminal_line(const JobRequest& request, const std::string& program, TerminalWish wish) override {
        if (const auto lack = gridengine::lack_for(request)) throw Error(Blame::cluster, lack->message, lack->advice);
        return gridengine::qrsh_line(request, program, wish);
    }

    [[nodiscard]] JobIdentity identify(const Environment& environment) const override {
        JobIdentity self{.job = value_of(environment, "JOB_ID"), .host = platform::host_name()};
        if (const auto index = to_number<std::uint32_t>(value_of(environment, "SGE_TASK_ID"))) {
            self.job += fmt::format(".{}", self.index = *index);
        }
        return self;
    }

    [[nodiscard]] std::vector<HostShare> hosts(const Environment& environment) const override {
        return read_host_lines(read_if_present(value_of(environment, "PE_HOSTFILE")).value_or(""));
    }

    // Univa names them as in `gpu0 gpu1`, and some sites' prologs set SGE_GPU.
    [[nodiscard]] Strings devices(const Environment& environment) const override {
        auto named = Scheduler::devices(environment);
        const auto resource = setup().site.dialect.gpus.value_or(Resource()).name;
        const auto granted = value_of(environment, "SGE_HGR_" + resource) + " " + value_of(environment, "SGE_GPU");
        for (const auto word : named.empty() ? fields_of(granted, " ,") : std::vector<std::string_view>()) {
            named.emplace_back(word.substr(word.find_last_not_of("0123456789") + 1));
        }
        return named;
    }

    [[nodiscard]] Strings words_to_reach(const std::string& host) const override {
        return {"qrsh", "-inherit", "-nostdin", "-noshell", "-V", host};
    }

private:
    void ask_about_site(bool with_projects, gridengine::SiteReplies& replies) const {
        const auto names = answer({"qconf", "-sql"});
        const auto queues = fields_of(names);
        replies.config = answer({"qconf", "-sconf"});
        replies.queues = answer({"qconf", "-sq", join({queues.begin(), queues.end()}, ",")});
        replies.open_queues = answer({"qselect", "-U", user_name()});
        replies.hosts = answer({"qhost", "-q", "-xml"});
        replies.submit_hosts = answer({"qconf", "-ss"});
        if (with_projects) replies.projects = answer({"qconf", "-sprjl"});
        auto environments = gridengine::offered_environments(replies);
        environments.resize(std::min(environments.size(), kMostEnvironments));
        for (const auto& name : environments) replies.environments += answer({"qconf", "-sp", name});
    }

    Submission offer(const JobRequest& request) override {
        const bool needs_trial = request.runs_tasks() && !gridengine::can_be_verified(request);
        if (auto refusal = needs_trial ? rehearse(request) : gridengine::lack_for(request)) return {.refusal = refusal};
        return gridengine::read_qsub(hand_over(command_for(request), request), request.intent.count);
    }

    // Listed by queue, since only a queue's state tells of a node that has stopped answering.
    [[nodiscard]] Listing ask_for_listing() const override {
        const auto result = ask({"qstat", "-xml", "-f", "-ne", "-s", "prs", "-u", user_name()});
        auto jobs = result.ok() ? gridengine::read_qstat(result.output) : std::nullopt;
        if (!jobs) return failure_of("qstat", result);
        // One reason will do for a run: its jobs are alike.
        std::map<std::string, std::string> reasons;
        for (auto& job : *jobs) {
            if (job.state != JobState::held_in_error || job.run.empty()) continue;
            if (!reasons.contains(job.run)) {
                reasons[job.run] = gridengine::read_error_reason(answer({"qstat", "-j"}, whole_jobs({job.id}, '.')));
            }
            job.reason += ": " + reasons[job.run];
        }
        return {.jobs = std::move(*jobs)};
    }

    // qdel prints its complaints on standard output.
    [[nodiscard]] bool ask_to_cancel(const Strings& jobs) const override {
        auto result = ask({"qdel"}, jobs);
        result.errors += result.output;
        return did_its_part(result, {"does not exist", "has deleted", "for deletion", "already in deletion"});
    }
};

}  // namespace

std::unique_ptr<Scheduler> make_gridengine(SchedulerSetup setup) {
    return std::make_unique<GridEngine>(std::move(setup));
}

// A laptop may have its commands, and no cell.
bool is_gridengine_client() {
    return find_program("qsub", variable("PATH"), ".") && path_exists(gridengine::common_folder() + "/act_qmaster");
}

}  // namespace ferry
