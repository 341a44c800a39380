#include "service/failures.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "service/logs.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t kMostExamined = 20'000;
constexpr std::size_t kTailBytes = 4 * kKiB;
constexpr std::size_t kTailLines = 8;
constexpr std::size_t kLinesCompared = 3;  // R ends every error with the same line or two

// What an MPI launcher adds to every failure would crowd out the task's own words.
void drop_launchers_words(std::vector<std::string_view>& lines) {
    std::vector<std::string_view> own;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const auto is_rule = [](std::string_view one) { return one.starts_with("--------------------"); };
        const bool opens = is_rule(*line) && line + 1 != lines.end() &&
                           contains_any(line[1], {"Primary job", "detected that one or more"});
        if (opens) line = std::min(std::find_if(line + 1, lines.end(), is_rule), lines.end() - 1);
        const bool is_sruns = starts_with_any(*line, {"srun: ", "slurmstepd"}) &&
                              contains_any(*line, {"Terminat", "_step_signal", "CANCELLED", "Killed"});
        if (!opens && !is_sruns) own.push_back(*line);
    }
    lines = std::move(own);
}

Strings last_lines(std::string_view text) {
    auto lines = lines_of(text);
    drop_launchers_words(lines);
    std::erase_if(lines, [](auto line) { return trim(line).empty(); });
    return {lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kTailLines)), lines.end()};
}

Strings last_errors(LogReader& reader, const TaskRow& row, bool are_joined) {
    std::string tail;
    if (!row.last) return {};
    reader.read(*row.last, 0, [&](Stream stream, std::string_view bytes) {
        if (stream != Stream::errors && !are_joined) return;
        tail += bytes;
        if (tail.size() > kTailBytes) tail.erase(0, tail.size() - kTailBytes);
    });
    return last_lines(tail);
}

// Two failures are alike if their errors differ only in numbers and in the tasks' own values.
std::string likeness(const TaskRow& row, const Strings& errors, const Strings& values) {
    auto key = std::string(row.reason);
    if (row.reason != name_of(Outcome::exit) && row.reason != name_of(Outcome::signal)) return key;
    std::string text;
    for (auto i = errors.size() - std::min(errors.size(), kLinesCompared); i < errors.size(); ++i) text += errors[i];
    const auto is_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at]));
    };
    for (const auto& value : values) {
        for (std::size_t at = 0; !value.empty() && (at = text.find(value, at)) != std::string::npos; ++at) {
            if (!is_word(at - 1) && !is_word(at + value.size())) text.replace(at, value.size(), "0");
        }
    }
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return fmt::format("{} {} {}", key, row.last ? row.last->result.exit_code : 0, text);
}

void measure_successes(TaskTable& table, Failures& into) {
    const auto done = table.states().done.lowest(kMostExamined);
    for (auto task = done.after(0); task; task = done.after(*task)) {
        const auto last = table.row(*task).last;
        if (!last) continue;
        const auto peak = last->result.max_rss;
        into.least_peak = into.least_peak == 0 ? peak : std::min(into.least_peak, peak);
        into.greatest_peak = std::max(into.greatest_peak, peak);
        into.longest = std::max(into.longest, last->result.seconds);
    }
}

Fit limits_of(const Ledger& ledger, TaskId task) {
    const auto lane =
        std::ranges::find_if(ledger.failed.lanes(), [&](const Lane& l) { return l.tasks.contains(task); });
    return fit_of(lane == ledger.failed.lanes().end() ? ledger.raised({}) : lane->needs, ledger.terms());
}

}  // namespace

Failures group_failures(TaskTable& table) {
    const auto& run = table.watch().run();
    const auto failed = table.states().failed.lowest(kMostExamined);
    Failures failures{.unexamined = table.states().failed.size() - failed.size()};
    LogReader reader(run);
    std::map<std::string, std::size_t> places;
    const auto& script = run.ledger().terms().job_script;
    bool outgrew = false;
    for (auto task = failed.after(0); task; task = failed.after(*task)) {
        const auto row = table.row(*task);
        auto errors = last_errors(reader, row, script && script->joins && !script->output.empty());
        const auto [place, is_new] = places.emplace(likeness(row, errors, table.parameters().of(*task)), places.size());
        if (is_new) {
            failures.groups.push_back({row,
                                       describe_parameters(table.parameters().names(), table.parameters().of(*task)),
                                       {},
                                       std::move(errors),
                                       limits_of(run.ledger(), *task)});
        }
        failures.groups[place->second].tasks.insert(*task);
        outgrew |= row.reason == name_of(Outcome::out_of_memory) || row.reason == name_of(Outcome::timeout);
    }
    std::ranges::sort(failures.groups, {},
                      [](const auto& group) { return std::pair(kMaxTasks - group.tasks.size(), group.first.task); });
    if (outgrew) measure_successes(table, failures);
    return failures;
}

Strings warnings_about(const RunHandle& run) {
    Strings warnings;
    const auto& epoch = run.ledger().epoch;
    if (struct stat about{}; !run.spec.origin && stat(run.spec.script.c_str(), &about) == 0) {
        const auto edited =
            static_cast<Seconds>(about.st_mtim.tv_sec) + static_cast<Seconds>(about.st_mtim.tv_nsec) / 1e9;
        if (edited > epoch.began_at && edited < epoch.ended_at.value_or(calendar_time())) {
            warnings.push_back(
                fmt::format("{} was edited during the run, so tasks may have run different code\n"
                            "(`code` in `ferry tasks {} --json` tells which)",
                            printable(base_name(run.spec.script)), run.spec.number));
        }
    }
    const auto notify = run.directory.disk().read_part(run.directory.jobs_folder() + "/notify.log", 0, kTailBytes);
    if (epoch.notified && !notify.empty()) warnings.push_back(notify);
    return warnings;
}

Strings last_job_words(const RunHandle& run) {
    const auto folder = run.directory.jobs_folder();
    for (const auto& name : list_folder(folder)) {
        auto lines = last_lines(run.directory.disk().read_part(fmt::format("{}/{}", folder, name), 0, kTailBytes));
        if (!lines.empty()) return lines;
    }
    return {};
}

}  // namespace ferry
