#include "service/complaints.hpp"

#include <fmt/core.h>

#include <cstring>

#include "plan/tunables.hpp"
#include "service/failures.hpp"
#include "util/encoding.hpp"

namespace ferry {
namespace {

constexpr std::size_t kGroupsShown = 5;
constexpr std::size_t kWidestLine = 300;

std::string first_of(const std::string& numbers) {
    constexpr std::size_t kWidest = 60;
    return numbers.size() <= kWidest ? numbers : numbers.substr(0, numbers.rfind(',', kWidest) + 1) + "...";
}

Complaint complain_of(const FailureGroup& group, const Failures& all, const RunHandle& run) {
    const auto& spec = run.spec;
    const auto& row = group.first;
    const auto result = row.last ? row.last->result : Result();
    auto what = fmt::format("task {}", row.task);
    if (!group.parameters.empty()) what += " (" + shortened(group.parameters, kWidestLine) + ")";
    auto next = fmt::format("ferry logs {0} --task {1}\nferry resume {0}", spec.number, row.task);
    if (row.reason == name_of(Outcome::out_of_memory)) {
        const auto limit = group.limits.memory;
        what +=
            limit > 0 ? fmt::format(" ran out of memory at its {} limit", format_size(limit)) : " ran out of memory";
        if (all.greatest_peak > 0) {
            const auto least = format_size(all.least_peak);
            const auto greatest = format_size(all.greatest_peak);
            what += "; the others peaked at " + (least == greatest ? least : least + " to " + greatest);
        }
        next = fmt::format("ferry resume {} --mem {}", spec.number,
                           format_size(2 * std::max(limit, result.max_rss * (limit == 0))));
    } else if (row.reason == name_of(Outcome::timeout)) {
        what += fmt::format(" ran out of time at its {} limit", format_span(group.limits.time));
        if (all.longest > 0) what += "; the others took up to " + format_span(all.longest);
        next = fmt::format("ferry resume {} --time {}", spec.number, format_span(2 * group.limits.time));
    } else if (row.reason == name_of(Outcome::signal)) {
        what += fmt::format(" was killed by signal {} ({})", result.signal, strsignal(static_cast<int>(result.signal)));
    } else if (row.reason == name_of(Outcome::stalled) && run.ledger().terms().uses_dmtcp()) {
        what += fmt::format(" made no progress: DMTCP lost one of its processes {} times in a row",
                            tunable::kDmtcpSlipsToFail);
    } else if (row.reason == name_of(Outcome::stalled)) {
        what += " made no progress: twice in a row it ended to go on later, and had saved nothing new";
        next = fmt::format("ferry resume {} --time {}, if one step needs longer; else check what it saves and loads",
                           spec.number, format_span(2 * std::max(group.limits.time, kMinute)));
    } else if (row.reason == name_of(Outcome::paused)) {
        what += fmt::format(" has gone on through {} time limits, and may never end", tunable::kMostTimeLimits);
        next = fmt::format("ferry resume {}   (it goes on from its checkpoint)", spec.number);
    } else if (row.reason == name_of(Outcome::lost)) {
        what += " was lost: its worker died under it, time after time";
    } else {
        what += fmt::format(" failed with exit code {}", result.exit_code);
    }
    for (const auto& line : group.last_errors) what += "\n| " + shortened(trim(line), kWidestLine);
    if (group.tasks.size() > 1) {
        what += fmt::format("\n{} failed in this way: {}", counted(group.tasks.size(), "task"),
                            first_of(group.tasks.text()));
    }
    return {what, next};
}

Complaint complain_of(const event::Stop& stop, const RunStatus& status, const RunHandle& run) {
    const auto resume = fmt::format("ferry resume {}", status.id);
    const auto stopped =
        fmt::format("run {} stopped with {} not run: ", status.id, counted(status.tasks.cancelled, "task"));
    switch (stop.reason) {
        case StopReason::early_failures:
            return {stopped + "its first tasks all failed, so it ended early",
                    fmt::format("mend the cause, then {0}\n{0} --keep-going   (to run the rest regardless)", resume)};
        case StopReason::budget: {
            const auto budget = run.ledger().terms().budget / kHour;
            return {stopped + fmt::format("more would break its budget of {:.4g} core hours", budget),
                    fmt::format("{} --budget {:.4g}", resume, 2 * budget)};
        }
        case StopReason::disk_full:
            return {stopped + "the disk or your quota is full at " + printable(status.directory),
                    "free some space, then " + resume};
        case StopReason::dependency: {
            const auto& parents = run.spec.dependencies;
            const bool is_one = parents.size() == 1 && !contains(stop.detail, "removed");
            const auto first = is_one ? fmt::format("ferry resume {}", parents[0].number) : "resume that run";
            return {stopped + stop.detail, first + ", then " + resume};
        }
        case StopReason::refused:
            return {
                stopped + "the scheduler refused its jobs\n" + stop.detail,
                resume + "\nIf jobs may not submit jobs there, first set `jobs_can_submit = false` for the cluster."};
        case StopReason::no_progress: {
            auto what = stopped + "round after round of its jobs ended with no result";
            if (!stop.detail.empty()) what += "\n| " + shortened(stop.detail, kWidestLine);
            for (const auto& line : last_job_words(run)) what += "\n| " + shortened(line, kWidestLine);
            return {what, fmt::format("check that compute nodes can write in {}, then {}", printable(status.directory),
                                      resume)};
        }
        case StopReason::cancelled: break;
    }
    return {fmt::format("run {} was cancelled{}{}", status.id, stop.detail.empty() ? "" : ": ", stop.detail), resume};
}

}  // namespace

std::vector<Complaint> complaints_about(Watch& watch) {
    const auto status = watch.status();
    std::vector<Complaint> complaints;
    if (status.tasks.failed > 0) {
        TaskTable table(watch);
        const auto failures = group_failures(table);
        auto unshown = failures.unexamined;
        for (const auto& group : failures.groups) {
            if (complaints.size() < kGroupsShown) {
                complaints.push_back(complain_of(group, failures, watch.run()));
            } else {
                unshown += group.tasks.size();
            }
        }
        if (unshown > 0) {
            complaints.push_back(
                {counted(unshown, "more task") + " failed", fmt::format("ferry tasks {} --failed", status.id)});
        }
    }
    if (status.stop) complaints.push_back(complain_of(*status.stop, status, watch.run()));
    return complaints;
}

}  // namespace ferry
