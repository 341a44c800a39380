// What one Slurm job or array has asked for and used, from the accounts, the queue and its running steps.
#include <algorithm>
#include <set>

#include "scheduler/slurm/gauge.hpp"
#include "scheduler/slurm/replies.hpp"

namespace ferry::slurm {
namespace {

constexpr std::size_t kMostLiveJobs = 200;  // sstat asks each one's nodes
// The same columns from either command.
constexpr const char* kUsageFromAccounting =
    "--format=JobID,JobIDRaw,State,Submit,Start,Elapsed,ReqTRES,Timelimit,TotalCPU,TRESUsageInTot,JobName";
constexpr const char* kUsageFromQueue =
    "--Format=JobArrayID:|,JobID:|,State:|,SubmitTime:|,StartTime:|,TimeUsed:|,tres-alloc:|,TimeLimit:|||,Name:";

void add_memory(std::string_view resources, JobUsage& job) {
    const auto memory = read_size(listed_value(resources, "mem")).value_or(0);
    if (memory > 0) job.peak = std::max(job.peak, static_cast<double>(memory));
}

// A job's steps follow it.
std::vector<JobUsage> read_usage(std::string_view text, Seconds now) {
    std::vector<JobUsage> jobs;
    for (const auto line : lines_of(text)) {
        const auto cells = split(line, '|');
        if (cells.size() < 11 || !all_digits(cells[0].substr(0, 1))) continue;
        if (contains(cells[0], ".")) {
            if (!jobs.empty()) add_memory(cells[9], jobs.back());
            continue;
        }
        auto& job = jobs.emplace_back(JobUsage{std::string(cells[0]), std::string(cells[1]),
                                               std::string(cells[10].begin(), line.end()), read_state(cells[2])});
        job.asked = {read_size(listed_value(cells[6], "mem"), kMiB).value_or(0), read_time(cells[7]).value_or(0),
                     count_in(listed_value(cells[6], "cpu"))};
        const auto start = job.state < JobState::running ? std::nullopt : date_in(cells[4], now);
        job.waited = span_between(date_in(cells[3], now), job.state < JobState::running ? now : start);
        if (!start) continue;
        job.seconds = read_time(cells[5]).value_or(-1);
        job.cpu_seconds = read_time(cells[8]).value_or(-1);
    }
    return jobs;
}

// The accounts have a step only once it has ended.
void add_live_use(const Inquiry& inquiry, std::vector<JobUsage>& jobs) {
    Strings live;
    for (const auto& job : jobs) {
        if (job.state == JobState::running && live.size() < kMostLiveJobs) live.push_back(job.alias);
    }
    if (live.empty()) return;
    const auto text =
        inquiry.answer({"sstat", "-nP", "--allsteps", "--jobs=" + join(live, ","), "--format=JobID,TRESUsageInTot"});
    for (const auto line : lines_of(text)) {
        const auto cells = split(line, '|');
        const auto id = cells[0].substr(0, cells[0].find('.'));
        const auto job =
            std::ranges::find_if(jobs, [&](const JobUsage& one) { return one.id == id || one.alias == id; });
        if (cells.size() < 2 || job == jobs.end()) continue;
        add_memory(cells[1], *job);
        job->cpu_seconds = std::max(job->cpu_seconds, 0.0) + read_time(listed_value(cells[1], "cpu")).value_or(0);
    }
}

}  // namespace

Usage usage_of(const Inquiry& inquiry, const std::string& id) {
    const auto ask = [&](const Strings& words) { return read_usage(inquiry.answer(in_seconds(words)), inquiry.now); };
    Usage usage{ask({"sacct", "-nP", "--jobs=" + id, kUsageFromAccounting})};
    // The accounts lag by some seconds, and know little of a job that has not started.
    if (usage.jobs.empty() || std::ranges::count(usage.jobs, JobState::waiting, &JobUsage::state) > 0) {
        auto listed = ask({"squeue", "--noheader", "--states=all", "--array", "--jobs=" + id, kUsageFromQueue});
        if (!listed.empty())
            std::erase_if(usage.jobs, [](const JobUsage& job) { return job.state == JobState::waiting; });
        std::set<std::string> known;
        for (const auto& job : usage.jobs) known.insert(job.id);
        std::erase_if(listed, [&](const JobUsage& job) { return known.contains(job.id); });
        usage.jobs.insert(usage.jobs.end(), listed.begin(), listed.end());
    }
    add_live_use(inquiry, usage.jobs);
    const auto is_unmeasured = [](const JobUsage& job) { return job.seconds >= 0 && job.peak < 0; };
    usage.unknown.emplace_back(
        std::ranges::any_of(usage.jobs, is_unmeasured)
            ? "Slurm has no measure of a job that ends between its samples, or where it keeps no accounts."
            : "Slurm samples memory, so it can miss a brief peak.");
    return usage;
}

}  // namespace ferry::slurm
