#include "usage/zone.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <chrono>

#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {

struct Zone::Rules {
    absl::TimeZone zone;
};

namespace {

constexpr absl::CivilSecond kEpoch(1970, 1, 1, 0, 0, 0);
constexpr const char* kSystemZone = "/etc/localtime";

std::string zone_of_this_machine() {
    auto name = variable("TZ");
    if (name.starts_with(':')) name.erase(0, 1);
    if (name == "UTC0" || (name.empty() && !path_exists(kSystemZone))) return "UTC";
    if (name.empty()) name = kSystemZone;
    const auto file = name.starts_with('/') ? real_path(name).value_or(name) : name;
    constexpr std::string_view kFolder = "/zoneinfo/";
    return contains(file, kFolder) ? file.substr(file.rfind(kFolder) + kFolder.size()) : name;
}

std::optional<int> offset_in(std::string_view text) {
    if (text.size() != 6 || !contains("+-", text.substr(0, 1)) || text[3] != ':') return {};
    const auto hours = to_number<unsigned>(text.substr(1, 2)).value_or(99);
    const auto minutes = to_number<unsigned>(text.substr(4)).value_or(99);
    if (hours > 14 || minutes > 59) return {};
    return static_cast<int>(hours * 3600 + minutes * 60) * (text[0] == '-' ? -1 : 1);
}

DayNumber day_holding(Moment reading) { return reading / kSecondsADay - (reading % kSecondsADay < 0 ? 1 : 0); }

}  // namespace

Zone::Zone(const std::string& name) : name_(name.empty() ? zone_of_this_machine() : name) {
    Rules rules;
    if (const auto offset = offset_in(name_)) {
        rules.zone = absl::FixedTimeZone(*offset);
    } else if (!absl::LoadTimeZone(name_, &rules.zone)) {
        throw bad_input(fmt::format("this machine knows no time zone {}", in_quotes(name_)),
                        "--timezone with a name such as America/Toronto or UTC, or an offset such as +05:30");
    }
    rules_ = std::make_shared<Rules>(rules);
}

Moment Zone::moment_of(Moment reading, Moment near) {
    const auto day = day_holding(reading);
    auto& plain = plain_days_.at(static_cast<std::uint64_t>(day) % plain_days_.size());
    if (plain.day == day) return reading - plain.offset;
    const auto found = rules_->zone.At(kEpoch + reading);
    const auto earlier = absl::ToUnixSeconds(found.pre);
    const auto later = absl::ToUnixSeconds(found.post);
    if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) return absl::ToUnixSeconds(found.trans);
    const auto offset = reading - earlier;
    const auto has_offset = [&](Moment moment) { return reading_of(moment) - moment == offset; };
    if (has_offset(earlier - 2 * kSecondsADay) && has_offset(earlier + 2 * kSecondsADay)) plain = {day, offset};
    return std::abs(later - near) < std::abs(earlier - near) ? later : earlier;
}

Moment Zone::reading_of(Moment moment) const { return rules_->zone.At(absl::FromUnixSeconds(moment)).cs - kEpoch; }

DayNumber Zone::day_of(Moment moment) const { return day_holding(reading_of(moment)); }

std::optional<DayNumber> day_numbered(int year, unsigned month, unsigned day) {
    using namespace std::chrono;
    const year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
    if (year < 1900 || year > 9999 || month > 12 || day > 31 || !date.ok()) return {};
    return sys_days(date).time_since_epoch().count();
}

std::string date_of(DayNumber day) { return absl::FormatCivilTime(absl::CivilDay(kEpoch) + day); }

DaySpan parse_period(std::string_view text, const std::string& option) {
    const auto parts = split(text, '-');
    const auto number = [&](std::size_t i) { return i < parts.size() ? to_number<unsigned>(parts[i]).value_or(0) : 1; };
    const auto first =
        parts.size() > 3 ? std::nullopt : day_numbered(static_cast<int>(number(0)), number(1), number(2));
    if (!first) {
        throw bad_input(fmt::format("{}: {} is not a date", option, in_quotes(text)),
                        "a day, a month or a year: 2025-03-01, 2025-03 or 2025");
    }
    if (parts.size() == 3) return {*first, *first};
    const absl::CivilDay next(number(0), number(1) + (parts.size() == 1 ? 12 : 1));
    return {*first, next - absl::CivilDay(kEpoch) - 1};
}

}  // namespace ferry
