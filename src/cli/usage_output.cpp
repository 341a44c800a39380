#include "cli/usage_output.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <set>

#include "cli/json_values.hpp"
#include "cli/terminal.hpp"
#include "util/csv.hpp"
#include "util/encoding.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMostLinesShown = 20;
constexpr std::size_t kMostLogsShown = 10;
constexpr std::size_t kWidestKey = 32;

struct ImportCounts {
    std::uint64_t added = 0;
    std::uint64_t known = 0;
    std::uint64_t completed = 0;
    std::uint64_t unwanted = 0;
    std::uint64_t unreadable = 0;

    explicit ImportCounts(std::span<const ImportedLog> logs) {
        for (const auto& log : logs) {
            added += log.added;
            known += log.jobs - log.added;
            completed += log.completed;
            unwanted += log.unwanted;
            unreadable += log.outcome.unreadable;
        }
    }
    [[nodiscard]] std::string text() const {
        return counted(added, "new job") + (known > 0 ? fmt::format(", {} known already", with_commas(known)) : "") +
               (completed > 0 ? fmt::format(" ({} now in more detail)", with_commas(completed)) : "") +
               (unwanted > 0 ? fmt::format(", {} of other users or accounts", with_commas(unwanted)) : "") +
               (unreadable > 0 ? ", " + counted(unreadable, "unreadable line") : "");
    }
    [[nodiscard]] Json value() const { return {{"added", added}, {"known", known}, {"unreadable", unreadable}}; }
};

double in_hours(std::uint64_t seconds) { return static_cast<double>(seconds) / kHour; }

// Written without a JSON library, which would take as long as the report itself. What is not known is empty.
using NamedFigures = std::vector<std::pair<const char*, std::string>>;
NamedFigures figures_of(const UsageRow& row, bool with_use) {
    const auto whole = [](std::uint64_t count) { return std::to_string(count); };
    const auto measured = [](std::optional<double> amount) {
        return amount ? fmt::format("{}", to_microseconds(*amount)) : "";
    };
    NamedFigures figures{{"jobs", whole(row.jobs)},
                         {"users", whole(row.users)},
                         {"wall_seconds", whole(row.wall_seconds)},
                         {"core_seconds", whole(row.core_seconds)},
                         {"core_hours", measured(in_hours(row.core_seconds))},
                         {"gpu_seconds", whole(row.gpu_seconds)},
                         {"gpu_hours", measured(in_hours(row.gpu_seconds))},
                         {"mean_wait_seconds", measured(row.mean_wait)},
                         {"median_wait_seconds", measured(row.median_wait)},
                         {"mean_wall_seconds", measured(row.mean_wall)},
                         {"mean_cores", measured(row.mean_cores)},
                         {"failed", whole(row.failed)},
                         {"cancelled", whole(row.cancelled)},
                         {"cpu_efficiency", measured(row.cpu_efficiency)},
                         {"memory_efficiency", measured(row.memory_efficiency)}};
    if (with_use) figures.emplace_back("cores_in_use", measured(row.cores_in_use));
    return figures;
}

std::string members_of(const NamedFigures& figures) {
    std::string text;
    for (const auto& [name, value] : figures)
        text.append(text.empty() ? "\"" : ",\"").append(name).append("\":").append(value.empty() ? "null" : value);
    return text;
}

std::string roughly(double amount) {
    return amount >= 100 || amount == 0 ? with_commas(static_cast<std::uint64_t>(std::llround(amount)))
                                        : fmt::format("{:.{}f}", amount, amount < 1 ? 2 : 1);
}

Strings cells_of(const UsageRow& row, const std::string& key, const UsageQuery& query) {
    const auto span = [](std::optional<double> amount) { return amount ? format_span(*amount) : "-"; };
    const auto number = [](std::optional<double> amount) { return amount ? roughly(*amount) : "-"; };
    const auto percent = [](std::optional<double> part) { return part ? fmt::format("{:.0f}%", *part * 100) : "-"; };
    Strings cells{shortened(key, kWidestKey),
                  with_commas(row.jobs),
                  with_commas(row.users),
                  roughly(in_hours(row.core_seconds)),
                  roughly(in_hours(row.gpu_seconds)),
                  span(row.mean_wait),
                  span(row.median_wait),
                  span(row.mean_wall),
                  number(row.mean_cores),
                  with_commas(row.failed),
                  percent(row.cpu_efficiency),
                  percent(row.memory_efficiency)};
    if (is_of_time(query.by)) cells.push_back(number(row.cores_in_use));
    return cells;
}

}  // namespace

std::string troubles_with(const std::vector<ImportedLog>& logs) {
    std::string text;
    std::uint64_t shown = 0;
    std::set<std::string> remarks;
    for (const auto& log : logs) {
        if (log.refusal)
            text += error_text(std::string("skipped ") + log.refusal->what(), log.refusal->next_step(), "warning:");
        for (const auto& remark : log.outcome.remarks) {
            if (remarks.insert(remark).second && remarks.size() <= kMostLogsShown)
                text += fmt::format("warning: {}: {}\n", printable(log.name), remark);
        }
        for (const auto& line : log.outcome.shown) {
            if (shown == kMostLinesShown) break;
            ++shown;
            text += fmt::format("warning: {}:{}: {}{}\n", printable(log.name), line.number, line.why,
                                line.start.empty() ? "" : ": " + line.start);
        }
    }
    if (const auto more = ImportCounts(logs).unreadable - shown; more > 0)
        text += fmt::format("warning: and {}; --json lists up to {} of each log\n",
                            counted(more, "more unreadable line"), LogFeed::kMostShown);
    return text;
}

Strings describe_import(const std::vector<ImportedLog>& logs, const std::string& zone, bool is_pull) {
    Strings lines;
    for (const auto& log : logs) {
        if (is_pull || logs.size() > kMostLogsShown || log.refusal) continue;
        const auto& format = log.outcome.format;
        lines.push_back(fmt::format("{} ({}): {}", printable(log.name), format ? name_of(*format) : "empty",
                                    ImportCounts({&log, 1}).text()));
    }
    if (lines.size() != 1)
        lines.push_back(
            fmt::format("{}: {}", lines.empty() && is_pull ? "Pulled" : "In all", ImportCounts(logs).text()));
    if (!zone.empty() && std::ranges::any_of(logs, &ImportedLog::used_zone))
        lines.push_back(
            fmt::format("Dates that name no time zone were read as {}; --timezone names another.", printable(zone)));
    return lines;
}

std::string import_to_json(const std::vector<ImportedLog>& logs, const std::string& store, const std::string& zone) {
    auto all = ImportCounts(logs).value();
    all.update({{"database", store}, {"timezone", zone}, {"logs", Json::array()}});
    for (const auto& log : logs) {
        Json own{{"name", log.name}, {"format", or_null(log.outcome.format ? name_of(*log.outcome.format) : "")}};
        own.update(ImportCounts({&log, 1}).value());
        own.update(
            {{"skipped", log.refusal ? Json(log.refusal->what()) : Json()}, {"unreadable_lines", Json::array()}});
        for (const auto& line : log.outcome.shown)
            own["unreadable_lines"].push_back({{"line", line.number}, {"why", line.why}, {"start", line.start}});
        all["logs"].push_back(std::move(own));
    }
    return dump(all);
}

Strings describe(const UsageReport& report, const UsageQuery& query) {
    const auto heading = absl::AsciiStrToUpper(std::string(name_of(query.by)));
    std::vector<Strings> rows{
        {"", "", "", "CORE", "GPU", "MEAN", "MEDIAN", "MEAN", "MEAN", "", "CPU", "MEMORY"},
        {heading, "JOBS", "USERS", "HOURS", "HOURS", "WAIT", "WAIT", "TIME", "CORES", "FAILED", "USED", "USED"}};
    if (is_of_time(query.by)) {
        rows[0].emplace_back("CORES");
        rows[1].emplace_back("IN USE");
    }
    for (const auto& row : report.rows) rows.push_back(cells_of(row, row.key, query));
    rows.push_back(cells_of(report.total, "total", query));
    auto lines = tabulate(rows, 1);
    if (!report.stored) return lines;
    const auto& [first, last] = *report.stored;
    const auto is_filtered = query.from || query.to;
    lines.push_back(fmt::format("{} {} to {}, in the time zone {}.", is_filtered ? "From" : "The store reaches from",
                                date_of(query.from.value_or(std::min(first, query.to.value_or(first)))),
                                date_of(query.to.value_or(std::max(last, query.from.value_or(last)))),
                                printable(query.zone.name())));
    return lines;
}

std::string to_json(const UsageReport& report, const UsageQuery& query) {
    const auto date = [](std::optional<DayNumber> day) { return day ? Json(date_of(*day)) : Json(); };
    Strings rows;
    for (const auto& row : report.rows)
        rows.push_back(
            fmt::format(R"({{"key":{},{}}})", dump(row.key), members_of(figures_of(row, is_of_time(query.by)))));
    auto head = dump({{"by", name_of(query.by)},
                      {"timezone", query.zone.name()},
                      {"from", date(query.from)},
                      {"to", date(query.to)},
                      {"first_day", report.stored ? date(report.stored->first) : Json()},
                      {"last_day", report.stored ? date(report.stored->last) : Json()},
                      {"has_map", query.chart.has_value()}});
    head.pop_back();
    return fmt::format(R"({},"total":{{{}}},"rows":[{}]}})", head, members_of(figures_of(report.total, false)),
                       join(rows, ","));
}

std::string to_csv(const UsageReport& report, const UsageQuery& query) {
    std::string text(name_of(query.by));
    for (const auto& [name, value] : figures_of({}, is_of_time(query.by))) text.append(",").append(name);
    for (const auto& row : report.rows) {
        text += "\n" + (is_of_time(query.by) ? row.key : spreadsheet_text(row.key));
        for (const auto& [name, value] : figures_of(row, is_of_time(query.by))) text += "," + value;
    }
    return text + "\n";
}

}  // namespace ferry
