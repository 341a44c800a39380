#include "scheduler/local/local.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "scheduler/job_script.hpp"
#include "scheduler/local/gauge.hpp"
#include "scheduler/local/spool.hpp"
#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

using local::Spool;
using local::SpoolJob;

class Local final : public Scheduler {
public:
    explicit Local(SchedulerSetup setup) : setup_(std::move(setup)) {}

    Discovery discover(const std::string& /*account*/, const std::string& /*queue*/) override {
        auto site = setup_.site;
        site.embedded = true;
        site.min_job_time = 0;
        site.cache_time = 0;
        site.poll_interval = 1;
        site.largest_node = site.common_node = {platform::usable_cores(), platform::usable_memory()};
        site.node_gpus = static_cast<unsigned>(devices(setup_.submitter).size());
        return {.site = site};
    }

    [[nodiscard]] Strings command_for(const JobRequest& /*request*/) const override { return {"sh"}; }

    Submission submit(const JobRequest& request) override {
        Submission submission{.refusal = rehearse(request)};
        if (submission.refusal) return submission;
        update([&](Spool& spool) {
            for (std::uint32_t index = 1; index <= request.intent.count; ++index) {
                spool.jobs.push_back(start(request, std::to_string(++spool.last_id), index));
                submission.jobs.push_back(spool.jobs.back().job.id);
            }
        });
        return submission;
    }

    std::optional<Refusal> rehearse(const JobRequest& /*request*/) override {
        if (is_here()) return {};
        return Refusal{Objection::other, elsewhere(), "log in there"};
    }

    Listing list(Seconds /*not_before*/) override {
        Listing listing{.asked_at = real_clock().now(), .complete = true};
        if (!is_here()) return {.asked_at = listing.asked_at, .failure = elsewhere()};
        for (auto& entry : update([](Spool& /*spool*/) {}).jobs) {
            if (entry.started > 0) {
                entry.job.elapsed = (entry.ended > 0 ? entry.ended : calendar_time()) - entry.started;
            }
            listing.jobs.push_back(std::move(entry.job));
        }
        return listing;
    }

    std::vector<Job> history(const Strings& /*jobs*/) override { return {}; }

    std::unique_ptr<Gauge> gauge() override {
        return local::make_gauge(setup_.site, local::look_at_spool(setup_.site.spool));
    }

    bool cancel(const Strings& jobs) override {
        if (!is_here()) return false;
        update([&](Spool& spool) {
            for (const auto& id : jobs) {
                auto* entry = spool.find(id);
                if (entry == nullptr || is_final(entry->job.state)) continue;
                kill(entry->shepherd, SIGTERM);
                entry->withdrawn = true;
                if (entry->job.state != JobState::running) entry->job.state = JobState::cancelled;
            }
        });
        return true;
    }

    bool release(const std::string& job, const JobRequest& /*request*/, const std::string& subject) override {
        if (!is_here()) return false;
        update([&](Spool& spool) {
            auto* entry = spool.find(job);
            if (entry == nullptr || entry->job.state != JobState::held) return;
            entry->job.state = JobState::waiting;
            entry->subject = subject;
        });
        return true;
    }

    // Its job is this very process, which shares the machine with whatever else runs.
    Strings terminal_line(const JobRequest& request, const std::string& program, TerminalWish /*wish*/) override {
        const auto spool = update([&](Spool& table) {
            auto entry = entry_for(request, std::to_string(++table.last_id), 1, getpid());
            entry.job.state = JobState::running;
            entry.needs = {};
            entry.withdrawn = true;
            table.jobs.push_back(std::move(entry));
        });
        return {"env", fmt::format("{}={} 1", kLocalJobVariable, spool.last_id), "/bin/sh", program};
    }

    [[nodiscard]] Strings devices(const Environment& environment) const override {
        if (environment.contains("CUDA_VISIBLE_DEVICES")) return Scheduler::devices(environment);
        Strings found;
        while (path_exists(fmt::format("/dev/nvidia{}", found.size()))) found.push_back(std::to_string(found.size()));
        return found;
    }

    [[nodiscard]] JobIdentity identify(const Environment& environment) const override {
        const auto value = value_of(environment, kLocalJobVariable);
        const auto parts = split(value, ' ');
        return {std::string(parts[0]), to_number<std::uint32_t>(parts.back()).value_or(1), platform::host_name()};
    }

    [[nodiscard]] bool is_job_variable(std::string_view name) const override { return name == kLocalJobVariable; }

private:
    // Login nodes share a home folder, and so can see each other's local runs.
    [[nodiscard]] bool is_here() const { return base_name(setup_.site.spool) == platform::host_name(); }
    [[nodiscard]] std::string elsewhere() const { return "this run is local to " + base_name(setup_.site.spool); }

    Spool update(const std::function<void(Spool&)>& change) const {
        return local::update_spool(setup_.site.spool, change);
    }

    [[nodiscard]] SpoolJob start(const JobRequest& request, const std::string& id, std::uint32_t index) const {
        const Strings words{request.terms->program, kShepherdCommand, setup_.site.spool, id};
        const auto assignments = to_assignments(setup_.submitter);
        const pid_t shepherd = spawn({.program = words[0].c_str(),
                                      .arguments = exec_array(words).data(),
                                      .environment = exec_array(assignments).data(),
                                      .folder = "/"});
        return entry_for(request, id, index, shepherd);
    }

    [[nodiscard]] SpoolJob entry_for(const JobRequest& request, const std::string& id, std::uint32_t index,
                                     pid_t shepherd) const {
        const auto& intent = request.intent;
        return {.job = {.id = id,
                        .state = intent.mail ? JobState::held : JobState::waiting,
                        .run = request.spec->uid,
                        .seat = {request.batch, index}},
                .needs = {intent.shape.cpus, intent.shape.memory},
                .machine = setup_.site.common_node,
                .after = request.after,
                .script = job_script(request),
                .mail_to = intent.mail ? request.terms->mail : "",
                .not_before = request.delay > 0 ? calendar_time() + request.delay : 0,
                .shepherd = shepherd,
                .shepherd_started = platform::facts_of(shepherd).value_or(platform::ProcessFacts()).started,
                .boot = platform::boot_id(),
                .may_idle = request.runs_tasks() && request.terms->linger > 0};
    }

    SchedulerSetup setup_;
};

}  // namespace

std::unique_ptr<Scheduler> make_local(SchedulerSetup setup) { return std::make_unique<Local>(std::move(setup)); }

bool is_shepherd(pid_t pid) {
    const auto words = platform::arguments_of(pid);
    return words.size() > 1 && words[1] == kShepherdCommand;
}

}  // namespace ferry
