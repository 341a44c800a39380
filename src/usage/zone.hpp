// A time zone, and dates. A moment is seconds since 1970 in UTC; a reading is what a clock in the zone shows, counted
// the same way.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ferry {

using Moment = std::int64_t;
using DayNumber = std::int64_t;  // since 1970-01-01
constexpr Moment kSecondsADay = 86'400;

class Zone {
public:
    // `America/Toronto`, `UTC` or `+05:30`; if empty, this machine's. Throws for one that is not known.
    explicit Zone(const std::string& name = "");

    [[nodiscard]] const std::string& name() const { return name_; }
    // Of a reading that comes twice, when clocks go back, the moment nearer to `near`.
    Moment moment_of(Moment reading, Moment near = 0);
    [[nodiscard]] Moment reading_of(Moment moment) const;
    Moment start_of(DayNumber day) { return moment_of(day * kSecondsADay); }
    [[nodiscard]] DayNumber day_of(Moment moment) const;

private:
    struct Rules;
    struct PlainDay {
        DayNumber day = INT64_MIN;
        Moment offset = 0;
    };

    std::string name_;
    std::shared_ptr<const Rules> rules_;
    std::array<PlainDay, 512> plain_days_;  // on which the clocks do not change
};

// Nothing if there is no such date.
std::optional<DayNumber> day_numbered(int year, unsigned month, unsigned day);
// `2025-03-01`
std::string date_of(DayNumber day);

struct DaySpan {
    DayNumber first = 0;
    DayNumber last = 0;
};
// `2025`, `2025-03` or `2025-03-01`. Throws, naming the option, for anything else.
DaySpan parse_period(std::string_view text, const std::string& option);

}  // namespace ferry
