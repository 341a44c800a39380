#include "scheduler/slurm/slurm.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "scheduler/command_scheduler.hpp"
#include "scheduler/job_script.hpp"
#include "scheduler/slurm/gauge.hpp"
#include "scheduler/slurm/replies.hpp"
#include "scheduler/slurm/sbatch_line.hpp"
#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr SchedulerVariables kVariables{
    .of_a_job = "SLURM_* SLURMD_* SRUN_DEBUG !SLURM_CONF* !SLURM_JWT !SLURM_ACCOUNT !SLURM_CLUSTERS !SLURM_MPI_TYPE",
    .configuration = "SLURM_CONF*",
    .meddling =
        "SQUEUE_* SCANCEL_* SINFO_* SACCT_* SCONTROL_* SBATCH_ARRAY* SBATCH_WAIT* SBATCH_MEM* SBATCH_OUTPUT "
        "SBATCH_ERROR"};

// Slurm says that no node fits, and not by how much.
Submission with_sizes(Submission submission, const JobRequest& request) {
    auto& refusal = submission.refusal;
    const auto misfit = refusal && refusal->objection == Objection::too_large ? request.misfit() : std::nullopt;
    if (misfit) refusal->message = std::string(trim(refusal->message)) + "\n" + misfit->message;
    return submission;
}

class Slurm final : public CommandScheduler {
public:
    explicit Slurm(SchedulerSetup setup) : CommandScheduler("slurm", std::move(setup), kVariables) {}

    Discovery discover(const std::string& account, const std::string& queue) override {
        slurm::SiteReplies replies{
            .config = answer({"scontrol", "show", "config"}),
            .partitions = answer({"sinfo", "--noheader", "--exact", "--format", slurm::kSinfoFormat})};
        if (!contains(replies.config, "accounting_storage/none")) read_accounting(replies);
        Discovery found{.site = setup().site};
        slurm::read_site(replies, account, queue, found);
        if (found.site.dialect.mpi_plugin == "none") find_mpi_plugin(found.site.dialect.mpi_plugin);
        if (auto preset = value_of(setup().submitter, "SBATCH_ACCOUNT"); !preset.empty()) found.accounts = {preset};
        if (found.accounts.size() == 1) found.default_account = found.accounts[0];
        return found;
    }

    void check_options(const Strings& options) const override { slurm::check_options(options); }

    [[nodiscard]] Strings command_for(const JobRequest& request) const override { return slurm::sbatch_line(request); }

    std::optional<Refusal> rehearse(const JobRequest& request) override {
        auto words = command_for(request);
        words.emplace_back("--test-only");
        auto refusal = with_sizes(slurm::read_sbatch(hand_over(words, request), 1), request).refusal;
        if (refusal) cache().forget_accounting();
        return refusal;
    }

    std::vector<Job> history(const Strings& jobs) override {
        return slurm::read_sacct(answer({"sacct", "-nP", "--allocations", "--format", slurm::kSacctFormat, "--jobs",
                                         join(whole_jobs(jobs, '_'), ",")}));
    }

    std::unique_ptr<Gauge> gauge() override { return slurm::make_gauge(inquiry()); }

    bool release(const std::string& job, const JobRequest& request, const std::string& subject) override {
        // Slurm's mail has no body, so the job's name carries the news.
        answer({"scontrol", "update", "jobid=" + job, "name=" + job_name(request, subject)});
        const auto result = ask({"scontrol", "release", job});
        return result.ok() || contains(result.errors, "already") || contains(result.errors, "no longer pending");
    }

    // The job in which the run ends tells of it, if it is one of the run's own.
    void announce(const JobRequest& request, const std::string& subject) override {
        Job own;
        read_tag(variable("SLURM_JOB_NAME"), own);
        auto tagged = request;
        tagged.batch = own.seat.batch;
        const Strings update{"scontrol",
                             "update",
                             "jobid=" + identify(current_environment()).job,
                             "name=" + job_name(tagged, subject),
                             "mailuser=" + request.terms->mail,
                             "mailtype=END,ARRAY_TASKS"};
        if (own.run == request.spec->uid && ask(update).ok()) return;
        Scheduler::announce(request, subject);
    }

    [[nodiscard]] JobIdentity identify(const Environment& environment) const override {
        JobIdentity self{.job = value_of(environment, "SLURM_JOB_ID"),
                         .host = value_of(environment, "SLURMD_NODENAME")};
        if (const auto index = to_number<std::uint32_t>(value_of(environment, "SLURM_ARRAY_TASK_ID"))) {
            self.job = fmt::format("{}_{}", value_of(environment, "SLURM_ARRAY_JOB_ID"), *index);
            self.index = *index;
        }
        if (self.host.empty()) self.host = platform::host_name();
        return self;
    }

    Strings terminal_line(const JobRequest& request, const std::string& program, TerminalWish wish) override {
        return slurm::salloc_line(request, program, wish);
    }

    [[nodiscard]] std::vector<HostShare> hosts(const Environment& environment) const override {
        const auto names = answer({"scontrol", "show", "hostnames", value_of(environment, "SLURM_JOB_NODELIST")});
        auto shares = read_host_lines(names);
        const auto ranks = slurm::read_counts(value_of(environment, "SLURM_TASKS_PER_NODE"));
        const auto each = to_number<unsigned>(value_of(environment, "SLURM_CPUS_PER_TASK")).value_or(1);
        for (std::size_t i = 0; i < std::min(shares.size(), ranks.size()); ++i) shares[i].cpus = ranks[i] * each;
        return shares;
    }

    [[nodiscard]] Strings launcher(const Terms& terms) const override {
        const auto& plugin = terms.site.dialect.mpi_plugin;
        // Ranks that srun starts can spawn none, and without a plugin each believes itself alone.
        if (terms.spread.start == Start::spawner || plugin == "none") return {};
        Strings words{"srun", fmt::format("--ntasks={}", terms.spread.ranks),
                      fmt::format("--cpus-per-task={}", terms.cpus), "--kill-on-bad-exit=1", "--export=ALL"};
        if (!plugin.empty()) words.push_back("--mpi=" + plugin);
        return words;
    }

    [[nodiscard]] Strings words_to_reach(const std::string& host) const override {
        return {"env",        "SLURM_OVERLAP=1",    "srun",         "--quiet",    "--nodes=1",
                "--ntasks=1", "--nodelist=" + host, "--export=ALL", "--mpi=none", "--mem=0"};
    }

private:
    Submission offer(const JobRequest& request) override {
        return with_sizes(slurm::read_sbatch(hand_over(command_for(request), request), request.intent.count), request);
    }

    [[nodiscard]] Listing ask_for_listing() const override {
        const auto result = ask({"squeue", fmt::format("--user={}", getuid()), "--all", "--states=all", "--array",
                                 "--noheader", "--format", slurm::kSqueueFormat});
        return result.ok() ? Listing{.jobs = slurm::read_squeue(result.output)} : failure_of("squeue", result);
    }

    [[nodiscard]] bool ask_to_cancel(const Strings& jobs) const override {
        return ask({"scancel", "--quiet"}, jobs).ok();
    }

    void find_mpi_plugin(std::string& plugin) const {
        const auto listed = ask({"srun", "--mpi=list"});
        if (contains(listed.output + listed.errors, "pmix")) plugin = "pmix";
    }

    void read_accounting(slurm::SiteReplies& replies) const {
        const auto ask_afresh = [&] {
            const auto [associations, qualities] =
                slurm::ask_accounting([this](const Strings& words) { return answer(words); }, user_name());
            return associations.empty() ? AccountingReplies() : AccountingReplies{{associations, qualities}};
        };
        const auto age = setup().accounting_age;
        const auto texts = (age ? cache().accounting(real_clock().now() - *age, ask_afresh) : ask_afresh()).texts;
        if (texts.size() != 2) return cache().forget_accounting();
        replies.associations = texts[0];
        replies.qualities = texts[1];
    }
};

}  // namespace

std::unique_ptr<Scheduler> make_slurm(SchedulerSetup setup) { return std::make_unique<Slurm>(std::move(setup)); }

// Slurm's commands alone prove nothing: a laptop may have the package and no cluster.
bool is_slurm_client() {
    const auto sbatch = find_program("sbatch", variable("PATH"), ".");
    if (!sbatch) return false;
    if (!variable("SLURM_CONF").empty() || !variable("SLURM_CONF_SERVER").empty()) return true;
    const Strings places{"/etc/slurm", "/etc/slurm-llnl", "/run/slurm/conf", parent_of(parent_of(*sbatch)) + "/etc"};
    if (std::ranges::any_of(places, [](const auto& place) { return path_exists(place + "/slurm.conf"); })) return true;
    // The configuration may be anywhere that Slurm was built for. With none, this fails at once.
    const auto ping = run_command({.words = {"scontrol", "ping"}, .environment = current_environment(), .timeout = 3});
    return ping.timed_out || contains(ping.output, "Slurmctld");
}

}  // namespace ferry
