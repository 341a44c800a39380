// What the jobs in a store come to. A job counts in the period in which it ended, and its time where it was spent.
#pragma once

#include "usage/org_chart.hpp"
#include "usage/zone.hpp"
#include "util/text.hpp"

namespace ferry {

// The first five are the facets of a party.
enum class UsageKey : std::uint8_t { cluster, user, group, account, queue, department, faculty, day, month, size };
constexpr auto names_of(UsageKey /*unused*/) {
    return name_list("cluster", "user", "group", "account", "queue", "department", "faculty", "day", "month", "size");
}
constexpr bool is_of_time(UsageKey key) { return key == UsageKey::day || key == UsageKey::month; }
constexpr std::string_view kUnknownKey = "(unknown)";

struct UsageQuery {
    UsageKey by = UsageKey::user;
    Zone zone;
    std::optional<DayNumber> from;
    std::optional<DayNumber> to;
    std::map<UsageKey, Strings> wanted;  // for each key, any of the values
    std::optional<OrgChart> chart;
};

struct UsageRow {
    std::string key;
    std::uint64_t jobs = 0;
    std::uint64_t users = 0;
    std::uint64_t failed = 0;
    std::uint64_t cancelled = 0;
    std::uint64_t wall_seconds = 0;
    std::uint64_t core_seconds = 0;
    std::uint64_t gpu_seconds = 0;
    std::optional<double> mean_wait;
    std::optional<double> median_wait;
    std::optional<double> mean_wall;
    std::optional<double> mean_cores;
    std::optional<double> cpu_efficiency;
    std::optional<double> memory_efficiency;
    std::optional<double> cores_in_use;  // of a day or a month
};

struct UsageReport {
    UsageRow total;
    std::vector<UsageRow> rows;
    std::optional<DaySpan> stored;  // the days of the whole store
    bool is_store_empty = true;
    Strings notes;
};

// A missing store is an empty one.
UsageReport report_usage(const std::string& store, UsageQuery query);

}  // namespace ferry
