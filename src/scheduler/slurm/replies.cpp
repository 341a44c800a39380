#include "scheduler/slurm/replies.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"

namespace ferry::slurm {
namespace {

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
        read_tag(trim(line.substr(static_cast<std::size_t>(cells[with_reason ? 4 : 3].data() - line.data()))), job);
        if (with_reason && job.state == JobState::waiting && cells[3].starts_with("JobHeld")) {
            job.state = JobState::held;
        }
        if (with_reason && job.state < JobState::running) job.reason = in_plain_words(cells[3]);
        if (with_reason && job.state < JobState::running && contains(lowercase(cells[3]), "launch failed")) {
            job.state = JobState::held_in_error;
        }
        jobs.push_back(std::move(job));
    }
    return jobs;
}

constexpr RefusalKind kRefusals[] = {
    {"timed out|unable to contact|temporarily|zero bytes|connection|communication|i/o error|unexpected message|"
     "standby mode"},
    {"maxsubmit|grpsubmit|invalid job array", Objection::too_many_jobs, kAdviceAtJobLimit},
    {"time limit is invalid|maxwall", Objection::too_long,
     "a shorter --time, or a --queue that allows longer jobs (see sinfo)"},
    {"node configuration|memory specification|cpu count|more processors|maxmem|maxcpu|node count", Objection::too_large,
     "less --mem, --cpus, --gpus or --nodes, or a --queue with larger nodes (see sinfo -Nl)"},
    {"invalid partition|no partition", Objection::other, "--queue with a partition that sinfo lists"},
    {"invalid account|--account", Objection::other, "--account with one of your accounts (see sshare -U)"},
    {"generic resource", Objection::other, "--gpus TYPE:N with a type that `sinfo -o %G` lists"},
    {"submission failed|allocation failure|unrecognized option|invalid|fatal:|requires an argument|ambiguous|"
     "unable to open file",
     Objection::other, "change what Slurm objects to; --option and --dry-run show what it is given"}};

}  // namespace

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
        {"DependencyNever", "it waits for another job, which has failed; cancel it"},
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

std::optional<Seconds> read_time(std::string_view text) {
    text = trim(text);
    Seconds days = 0;
    if (const auto dash = text.find('-'); dash != std::string_view::npos) {
        const auto number = to_number<std::uint32_t>(text.substr(0, dash));
        if (!number) return {};
        days = *number;
        text.remove_prefix(dash + 1);
    }
    const auto time = contains(text, ":") ? read_clock(text) : std::nullopt;
    return time ? std::optional(days * kDay + *time) : std::nullopt;
}

std::uint64_t elements_in(std::string_view id) {
    const auto open = id.find('[');
    if (open == std::string_view::npos) return 1;
    std::uint64_t count = 0;
    for (const auto range : fields_of(id.substr(open, id.find('%') - open), "[],")) {
        auto ends = fields_of(range, "-:");
        ends.resize(3);
        const auto first = count_in(ends[0]);
        count += (std::max(first, count_in(ends[1])) - first) / std::max(count_in(ends[2]), 1U) + 1;
    }
    return std::max<std::uint64_t>(count, 1);
}

std::vector<Job> read_squeue(std::string_view text) { return read_jobs(text, true); }
std::vector<Job> read_sacct(std::string_view text) { return read_jobs(text, false); }

Submission read_sbatch(const CommandResult& result, std::uint32_t count) {
    std::string id;
    for (auto line : lines_of(result.output)) {
        constexpr std::string_view kSentence = "Submitted batch job ";
        if (line.starts_with(kSentence)) line.remove_prefix(kSentence.size());
        if (const auto number = trim(line.substr(0, line.find(';'))); all_digits(number)) id = number;
    }
    return read_submission(result, "sbatch", id, count, "{}_{}", kRefusals);
}

std::vector<unsigned> read_counts(std::string_view text) {
    constexpr unsigned kMostNodes = 100'000;
    std::vector<unsigned> counts;
    for (const auto part : split(text, ',')) {
        const auto cells = fields_of(part, "(x)");
        if (cells.empty() || counts.size() > kMostNodes) break;
        const auto times = cells.size() > 1 ? to_number<unsigned>(cells[1]).value_or(1) : 1;
        counts.insert(counts.end(), std::min(times, kMostNodes), to_number<unsigned>(cells[0]).value_or(1));
    }
    return counts;
}

}  // namespace ferry::slurm
