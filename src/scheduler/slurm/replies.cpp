#include "scheduler/slurm/replies.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"

namespace ferry::slurm {
namespace {

// A state that is not named here is taken as running: not knowing is no reason to give a job up.
JobState read_state(std::string_view text) {
    static const std::map<std::string_view, JobState> states{
        {"PENDING", JobState::waiting},       {"REQUEUED", JobState::waiting},
        {"REQUEUE_HOLD", JobState::held},     {"RESV_DEL_HOLD", JobState::held},
        {"SPECIAL_EXIT", JobState::held},     {"COMPLETED", JobState::completed},
        {"FAILED", JobState::failed},         {"CANCELLED", JobState::cancelled},
        {"TIMEOUT", JobState::timeout},       {"DEADLINE", JobState::timeout},
        {"PREEMPTED", JobState::preempted},   {"OUT_OF_MEMORY", JobState::out_of_memory},
        {"NODE_FAIL", JobState::node_failed}, {"BOOT_FAIL", JobState::node_failed}};
    const auto found = states.find(text.substr(0, text.find(' ')));
    return found == states.end() ? JobState::running : found->second;
}

std::string in_plain_words(std::string_view reason) {
    static const std::pair<std::string_view, std::string_view> meanings[] = {
        {"Priority", "other jobs are ahead in the queue"},
        {"Resources", "no node has enough free cores and memory yet"},
        {"Dependency", "it waits for another job"},
        {"BeginTime", "its start time has not come"},
        {"JobHeldUser", "you have put it on hold; `scontrol release` frees it"},
        {"JobHeldAdmin", "an administrator has put it on hold"},
        {"held", "it is on hold"},
        {"PartitionTimeLimit", "its time is over the queue's limit; cancel it, and lower --time or change --queue"},
        {"PartitionDown", "its queue is down"},
        {"PartitionInactive", "its queue is closed"},
        {"Partition", "it does not fit its queue"},
        {"ReqNodeNotAvail", "the nodes it needs are down, or reserved for maintenance"},
        {"Nodes required", "the nodes it needs are down, or reserved"},
        {"Reservation", "it waits for a reservation"},
        {"Assoc", "your account is at one of its limits"},
        {"QOS", "you are at one of the site's limits"},
        {"License", "it waits for a licence"}};
    if (reason.empty() || reason == "None") return "the scheduler has not considered it yet";
    for (const auto& [key, meaning] : meanings) {
        if (contains(reason, key)) return fmt::format("{} (Slurm says: {})", meaning, reason);
    }
    return fmt::format("Slurm says: {}", reason);
}

std::vector<Job> read_jobs(std::string_view text, bool with_reason) {
    std::vector<Job> jobs;
    for (const auto line : lines_of(text)) {
        const auto cells = split(line, '|');
        if (cells.size() < (with_reason ? 5U : 4U)) continue;
        const auto id = split(trim(cells[0]), '_');
        if (!all_digits(id[0].substr(0, id[0].find('+')))) continue;
        Job job{.id = std::string(trim(cells[0])),
                .state = read_state(cells[1]),
                .elapsed = read_time(cells[2]).value_or(0)};
        job.seat.index = id.size() > 1 ? to_number<std::uint32_t>(id[1]).value_or(0) : 1;
        read_tag(trim(cells.back()), job);
        if (with_reason && job.state == JobState::waiting && cells[3].starts_with("JobHeld")) {
            job.state = JobState::held;
        }
        if (with_reason && job.state < JobState::running) job.reason = in_plain_words(cells[3]);
        jobs.push_back(std::move(job));
    }
    return jobs;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](auto phrase) { return contains(text, phrase); });
}

// Nothing if the words leave open that the job was accepted, or that asking again would do.
std::optional<Refusal> read_refusal(const std::string& message) {
    const auto text = lowercase(message);
    const auto refusal = [&](Objection objection, const char* advice) { return Refusal{objection, message, advice}; };
    if (mentions(text, {"timed out", "unable to contact", "temporarily", "zero bytes", "connection", "communication",
                        "i/o error", "unexpected message", "standby mode"})) {
        return {};
    }
    if (mentions(text, {"maxsubmit", "grpsubmit", "invalid job array"})) {
        return refusal(Objection::too_many_jobs, "wait until some of your jobs have ended, or cancel some");
    }
    if (mentions(text, {"time limit is invalid", "maxwall"})) {
        return refusal(Objection::too_long, "a shorter --time, or a --queue that allows longer jobs (see sinfo)");
    }
    if (mentions(text,
                 {"node configuration", "memory specification", "cpu count", "more processors", "maxmem", "maxcpu"})) {
        return refusal(Objection::too_large, "less --mem or --cpus, or a --queue with larger nodes (see sinfo -Nl)");
    }
    if (mentions(text, {"invalid partition", "no partition"})) {
        return refusal(Objection::other, "--queue with a partition that sinfo lists");
    }
    if (mentions(text, {"invalid account", "--account"})) {
        return refusal(Objection::other, "--account with one of your accounts (see sshare -U)");
    }
    if (mentions(text, {"submission failed", "allocation failure", "unrecognized option", "invalid",
                        "fatal:", "requires an argument", "ambiguous", "unable to open file"})) {
        return refusal(Objection::other, "change what Slurm objects to; --option and --dry-run show what it is given");
    }
    return {};
}

}  // namespace

std::optional<Seconds> read_time(std::string_view text) {
    text = trim(text);
    Seconds days = 0;
    if (const auto dash = text.find('-'); dash != std::string_view::npos) {
        const auto number = to_number<std::uint32_t>(text.substr(0, dash));
        if (!number) return {};
        days = *number;
        text.remove_prefix(dash + 1);
    }
    const auto parts = split(text, ':');
    if (parts.size() < 2 || parts.size() > 3) return {};
    Seconds time = 0;
    for (const auto part : parts) {
        const auto number = to_number<std::uint32_t>(part);
        if (!number) return {};
        time = time * 60 + *number;
    }
    return days * kDay + time;
}

std::vector<Job> read_squeue(std::string_view text) { return read_jobs(text, true); }
std::vector<Job> read_sacct(std::string_view text) { return read_jobs(text, false); }

Submission read_sbatch(const CommandResult& result, std::uint32_t count) {
    Submission submission;
    for (auto line : lines_of(result.output)) {
        constexpr std::string_view kSentence = "Submitted batch job ";
        if (line.starts_with(kSentence)) line.remove_prefix(kSentence.size());
        const auto id = trim(line.substr(0, line.find(';')));
        if (!all_digits(id)) continue;
        submission.jobs.clear();
        for (std::uint32_t index = 1; index <= count; ++index) {
            submission.jobs.push_back(count == 1 ? std::string(id) : fmt::format("{}_{}", id, index));
        }
    }
    if (!submission.jobs.empty()) return submission;
    submission.trouble = result.timed_out ? "sbatch gave no answer in time" : trim(result.errors);
    if (submission.trouble.empty()) {
        submission.trouble = fmt::format("sbatch named no job, and exited {}", result.status);
    }
    if (!result.started) {
        submission.refusal = {Objection::other, submission.trouble, "run this where Slurm's commands are on PATH"};
    } else if (!result.timed_out && !result.ok()) {
        submission.refusal = read_refusal(submission.trouble);
    }
    return submission;
}

}  // namespace ferry::slurm
