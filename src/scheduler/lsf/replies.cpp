#include "scheduler/lsf/replies.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"

namespace ferry::lsf {
namespace {

constexpr std::string_view kFold = "\n                     ";  // LSF folds a long line anywhere, even in a word

constexpr RefusalKind kRefusals[] = {
    {"pending job threshold|job array|too many jobs|jobs limit", Objection::too_many_jobs, kAdviceAtJobLimit},
    {"is down|not responding|timed out|timeout|communication|failed in an lsf library call|processing your request|"
     "try again|try later"},
    {"runlimit: cannot exceed", Objection::too_long,
     "a shorter --time, or a --queue that allows longer jobs (see bqueues -l)"},
    {"memlimit: cannot exceed|too many processors|too many tasks", Objection::too_large,
     "less --mem or --cpus, or a --queue that allows more (see bqueues -l)"},
    {"no such queue|queue has been closed|use the queue|default queue", Objection::other,
     "--queue with one that `bqueues -u $USER` lists"},
    {"-- gpu", Objection::other, "set `gpu_resource` to the one that the site's documentation names"},
    {"", Objection::other, "change what LSF objects to; --option and --dry-run show what it is given"}};

std::optional<JobState> read_state(std::string_view word) {
    static const std::map<std::string_view, JobState> states{
        {"PEND", JobState::waiting},  {"WAIT", JobState::waiting},  {"PROV", JobState::waiting},
        {"PSUSP", JobState::held},    {"RUN", JobState::running},   {"USUSP", JobState::running},
        {"SSUSP", JobState::running}, {"UNKWN", JobState::unheard}, {"ZOMBI", JobState::node_failed},
        {"EXIT", JobState::failed},   {"DONE", JobState::completed}};
    return states.contains(word) ? std::optional(states.at(word)) : std::nullopt;
}

// Takes an element's index off its name.
std::optional<std::uint32_t> take_index(std::string_view& name) {
    const auto open = name.rfind('[');
    if (open == std::string_view::npos || !name.ends_with(']')) return {};
    const auto index = to_number<std::uint32_t>(name.substr(open + 1, name.size() - open - 2));
    if (index) name = name.substr(0, open);
    return index;
}

// A name may hold spaces, so it is what stands between the hosts and the three words of a date.
std::optional<Job> read_row(std::string_view line, std::size_t name_column) {
    const auto cells = fields_of(line);
    const auto state = cells.size() >= 9 && all_digits(cells[0]) ? read_state(cells[2]) : std::nullopt;
    if (!state) return {};
    const auto date = cells.size() - (cells.back().size() == 1 ? 4 : 3);
    // A job that waits has a dash for its hosts, or nothing.
    const bool has_hosts = name_column == 6 && (*state >= JobState::running || cells[5] == "-");
    const auto first = std::min<std::size_t>(has_hosts ? 6 : 5, date - 1);
    auto name = trim(std::string_view(cells[first].begin(), cells[date].begin()));
    Job job{.id = std::string(cells[0]), .state = *state, .seat = {.index = 1}};
    if (const auto index = take_index(name)) job.id += fmt::format("[{}]", job.seat.index = *index);
    read_tag(name, job);

    return job;
}

void explain(std::string_view said, Job& job) {
    const bool is_held = job.state == JobState::held;
    job.reason = is_held ? "it is on hold; `bresume` frees it" : "it waits for its turn";
    // LSF suspends a job whose start has failed too often.
    if (is_held && contains_any(said, {"pre-exec", "Failed in", "nable to"})) {
        job.state = JobState::held_in_error;
        job.reason = "LSF could not start it";
    }
    job.reason += fmt::format(" (LSF says: {})", said);
}

JobState ending_of(std::string_view account) {
    static const std::pair<std::string_view, JobState> causes[] = {
        {"TERM_RUNLIMIT", JobState::timeout},        {"TERM_DEADLINE", JobState::timeout},
        {"TERM_CPULIMIT", JobState::timeout},        {"TERM_MEMLIMIT", JobState::out_of_memory},
        {"TERM_SWAP", JobState::out_of_memory},      {"TERM_PREEMPT", JobState::preempted},
        {"TERM_REQUEUE", JobState::requeued},        {"TERM_ZOMBIE", JobState::node_failed},
        {"TERM_REMOVE_HUNG", JobState::node_failed}, {"TERM_OWNER", JobState::cancelled},
        {"TERM_ADMIN", JobState::cancelled},         {"TERM_FORCE", JobState::cancelled},
        {"Done successfully", JobState::completed}};
    for (const auto& [words, state] : causes) {
        if (contains(account, words)) return state;
    }
    // The open relatives name no cause: the run limit sends SIGUSR2, and bkill or the memory limit SIGINT and SIGTERM.
    const auto code = between(account, "Exited with exit code ", ".");
    if (code == "140") return JobState::timeout;
    if (code != "130" && code != "143" && contains(account, "Exited ")) return JobState::failed;
    const auto limit = read_size(between(account, "MEMLIMIT\n", "\n")).value_or(0);
    const bool outgrew = limit > 0 && read_size(between(account, "MAX MEM: ", ";")) >= limit;
    return outgrew ? JobState::out_of_memory : JobState::cancelled;
}

}  // namespace

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
    const auto start = text.find(before);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + before.size());
    return text.substr(0, text.find(after));
}

Reserved reserved_in(std::string_view request, std::string_view resource) {
    const auto list = replaced(std::string(between(request, "rusage[", "]")), ":", ",");
    const auto value = listed_value(list, resource);
    return {std::string(value.substr(0, value.find('/'))), value.ends_with("/task")};
}

std::vector<Job> read_bjobs(std::string_view text) {
    std::vector<Job> jobs;
    std::size_t name_column = 6;
    for (const auto line : lines_of(text)) {
        if (line.starts_with("JOBID")) name_column = contains(line, "EXEC_HOST") ? 6 : 5;
        if (auto job = read_row(line, name_column)) {
            jobs.push_back(std::move(*job));
        } else if (line.starts_with(' ') && line.ends_with(';') && !jobs.empty() && jobs.back().reason.empty()) {
            explain(trim(line.substr(0, line.size() - 1)), jobs.back());
        }
    }
    return jobs;
}

std::vector<std::string_view> sections_of(std::string_view text, std::string_view start) {
    const auto mark = "\n" + std::string(start);
    std::vector<std::string_view> sections;
    auto at = text.starts_with(start) ? start.size()
              : contains(text, mark)  ? text.find(mark) + mark.size()
                                      : std::string_view::npos;
    while (at != std::string_view::npos) {
        const auto end = text.find(mark, at);
        sections.push_back(text.substr(at, end - at));
        at = end == std::string_view::npos ? end : end + mark.size();
    }
    return sections;
}

std::vector<JobAccount> read_accounts(std::string_view text) {
    std::vector<JobAccount> accounts;
    const auto unfolded = replaced(std::string(text), kFold, "");
    for (const auto account : sections_of(unfolded, "Job <")) {
        // The first line holds the job's script, and so any words at all.
        const auto head = account.substr(0, account.find('\n'));
        const auto events = account.substr(head.size());
        const auto status = between(head, "Status <", ">");
        const bool has_ended =
            status.empty() ? contains_any(events, {"Exited", "Done successfully"}) : status == "EXIT";
        auto id = head.substr(0, head.find('>'));
        Job job{.id = std::string(id),
                .state = has_ended ? ending_of(events) : read_state(status).value_or(JobState::running)};
        if (status == "ZOMBI") job.state = JobState::unheard;
        job.elapsed = -1;  // the dates have no year and no zone
        job.seat.index = take_index(id).value_or(1);
        auto name = between(head, "Job Name <", ">, User");
        take_index(name);
        read_tag(name, job);
        if (all_digits(id)) accounts.push_back({std::move(job), std::string(events)});
    }
    return accounts;
}

std::vector<Job> read_endings(std::string_view text) {
    std::vector<Job> jobs;
    for (auto& account : read_accounts(text)) {
        if (is_final(account.job.state)) jobs.push_back(std::move(account.job));
    }
    return jobs;
}

Submission read_bsub(const CommandResult& result, std::uint32_t count) {
    std::string id;
    for (const auto line : lines_of(result.output)) {
        if (const auto number = between(line, "Job <", "> is submitted"); all_digits(number)) id = number;
    }
    return read_submission(result, "bsub", id, count, "{}[{}]", kRefusals);
}

std::vector<HostShare> read_hosts(std::string_view text) {
    const auto words = fields_of(text);
    std::string lines;
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) lines += fmt::format("{} {}\n", words[i], words[i + 1]);
    return read_host_lines(lines);
}

}  // namespace ferry::lsf
