#include "cli/sizing_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "cli/terminal.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t kBarWidth = 24;
constexpr double kLeastHours = 0.001;
constexpr std::size_t kLongestValue = 40;

using Format = std::string (*)(double);
std::string as_size(double bytes) { return format_size(static_cast<Bytes>(std::min(bytes, 0x1p60))); }
std::string as_span(double seconds) { return format_span(seconds); }
std::string as_cores(double cores) { return fmt::format("{:.1f}", cores); }
std::string as_hours(double core_seconds) {
    const auto hours = core_seconds / kHour;
    return hours >= 100                       ? with_commas(static_cast<std::uint64_t>(std::min(hours, 0x1p60)))
           : hours > 0 && hours < kLeastHours ? "under 0.001"
                                              : fmt::format("{:.3g}", hours);
}

std::string parameters_of(const Strings& names, const Strings& values) {
    Strings pairs;
    for (std::size_t i = 0; i < std::min(names.size(), values.size()); ++i) {
        const auto value = printable(values[i]);
        pairs.push_back(printable(names[i]) + "=" + (value.size() > kLongestValue ? in_quotes(values[i]) : value));
    }
    return join(pairs, " ");
}

void add_indented(Strings& lines, const Strings& more) {
    for (const auto& line : more) lines.push_back("  " + line);
}

Strings evidence_of(const Estimate& estimate) {
    std::vector<Strings> rows{{"task", "time", "memory", "cores", "", ""}};
    for (TaskId task = 0; const auto& one : estimate.samples) {
        ++task;
        if (one.fate == Fate::unstarted) continue;
        const auto pick = one.sample.pick;
        const auto remark = one.fate != Fate::finished                     ? name_of(one.fate)
                            : pick == Pick::spread || pick == Pick::scaled ? ""
                                                                           : name_of(pick);
        rows.push_back({std::to_string(task), format_span(one.seconds), format_size(one.peak),
                        as_cores(one.seconds > 0 ? one.cpu_seconds / one.seconds : 0),
                        parameters_of(estimate.names, one.sample.values),
                        remark.empty() ? "" : "(" + replaced(std::string(remark), "_", " ") + ")"});
    }
    return tabulate(rows);
}

std::string growth_of(const char* what, const Extrapolation& growth, const Estimate& estimate, Format format) {
    const auto name = printable(estimate.scaled);
    const auto law =
        growth.exponent == 0 ? "does not grow with " + name : fmt::format("grows as {}^{:.2g}", name, growth.exponent);
    return fmt::format("{} {}: about {} at {}={:.10g} ({} to {}).", what, law, format(growth.likely), name,
                       estimate.full_size, format(growth.low), format(growth.high));
}

// A bin whose two ends would read the same joins its neighbour.
std::vector<Bin> told_apart(const std::vector<Bin>& bins, Format format) {
    const auto is_too_narrow = [&](const Bin& bin) { return format(bin.from) == format(bin.to); };
    std::vector<Bin> kept;
    for (const auto& bin : bins) {
        if (kept.empty() || (!is_too_narrow(bin) && !is_too_narrow(kept.back()))) {
            kept.push_back(bin);
            continue;
        }
        kept.back().to = bin.to;
        kept.back().count += bin.count;
    }
    return kept;
}

void add_histogram(const char* title, const Distribution& distribution, Format format, Strings& lines) {
    const auto bins = told_apart(distribution.bins, format);
    if (bins.size() < 2 || distribution.count < 4) return;
    const auto tallest = std::ranges::max(bins, {}, &Bin::count).count;
    std::vector<Strings> rows;
    rows.reserve(bins.size());
    for (const auto& [from, to, count] : bins) {
        rows.push_back(
            {format(from), "to", format(to),
             std::string(divide_up(count * kBarWidth, tallest), '#') + (count > 0 ? " " + with_commas(count) : "")});
    }
    append(lines, {"", title});
    add_indented(lines, tabulate(rows));
    for (const auto& outlier : distribution.outliers) {
        lines.push_back(std::string("  outlier: ") +
                        std::string(trim(fmt::format("{}, {} {}", format(outlier.value), outlier.label,
                                                     parameters_of(outlier.names, outlier.values)))));
    }
}

Strings comparison_of(const Account& account) {
    const bool is_one = account.total == 1;
    std::vector<Strings> rows{is_one ? Strings{"", "asked", "used"} : Strings{"", "asked", "least", "median", "most"}};
    const auto add = [&](const char* name, const std::string& asked, const Distribution& used, Format format) {
        auto& row = rows.emplace_back(Strings{name, asked});
        for (const auto amount : is_one ? std::vector{used.most} : std::vector{used.least, used.median, used.most})
            row.push_back(used.count > 0 ? format(amount) : "-");
    };
    const auto& asked = account.asked;
    add("memory", asked.memory > 0 ? format_size(asked.memory) : "-", account.memory, as_size);
    add("time", asked.time > 0 ? format_span(asked.time) : "-", account.time, as_span);
    add("cores", std::to_string(asked.cpus), account.cores, as_cores);
    add("queue wait", "", account.wait, as_span);
    return tabulate(rows);
}

}  // namespace

std::string options_for(const Estimate& estimate) {
    auto options = as_options(estimate.sizing);
    if (estimate.ceiling.memory > estimate.sizing.memory)
        options += " --max-mem " + format_size(estimate.ceiling.memory);
    if (estimate.ceiling.time > estimate.sizing.time) options += " --max-time " + format_span(estimate.ceiling.time);
    return options;
}

Strings describe(const Estimate& estimate, const std::string& command) {
    Strings lines{fmt::format("Measured, with {} on offer:", counted(estimate.offered_cpus, "core"))};
    add_indented(lines, evidence_of(estimate));
    if (estimate.time_growth) lines.push_back(growth_of("Time", *estimate.time_growth, estimate, as_span));
    if (estimate.memory_growth) lines.push_back(growth_of("Memory", *estimate.memory_growth, estimate, as_size));
    append(lines, estimate.notes);
    if (estimate.sizing.time == 0) return lines;
    const auto was_cut_off = [](const Measurement& one) { return one.fate == Fate::unfinished || one.lacked_memory; };
    append(lines, {"",
                   (std::ranges::any_of(estimate.samples, was_cut_off) ? "Ask for at least " : "Ask for ") +
                       as_options(estimate.sizing),
                   fmt::format("{} should take {} core-hours.", counted(estimate.tasks, "task"),
                               as_hours(estimate.core_hours * kHour)),
                   "", "  " + printable(command)});
    return lines;
}

Strings describe(const Account& account) {
    Strings lines{fmt::format("{}: {}", account.title, account.state), ""};
    add_indented(lines, comparison_of(account));
    add_histogram("Memory", account.memory, as_size, lines);
    add_histogram("Time", account.time, as_span, lines);
    if (account.asked.cpus > 1) add_histogram("Cores", account.cores, as_cores, lines);
    auto cost = "Core-hours: " + as_hours(account.billed) + " billed";
    if (account.used && account.billed >= kLeastHours * kHour) {
        cost += fmt::format(", {} used, {} wasted ({:.0f}%)", as_hours(*account.used), as_hours(account.wasted()),
                            100 * account.wasted() / account.billed);
    }
    append(lines, {"", cost + "."});
    append(lines, account.notes);
    if (const auto next = as_options(account.next); !next.empty()) lines.push_back("Next time: " + next);
    return lines;
}

}  // namespace ferry
