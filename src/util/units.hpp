// Sizes and spans of time, as people type and read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ferry {

using Bytes = std::uint64_t;
using Seconds = double;

constexpr Bytes kKiB = 1024;
constexpr Bytes kMiB = 1024 * kKiB;
constexpr Bytes kGiB = 1024 * kMiB;
constexpr Seconds kMinute = 60;
constexpr Seconds kHour = 60 * kMinute;
constexpr Seconds kDay = 24 * kHour;

// 500M, 4G, 4gb, 4GiB, 1.5G: all in powers of 1024. Throws for anything else, a bare number included.
Bytes parse_size(std::string_view text);
// 90s, 30m, 1h30m, 2d, 4:00:00, 1-12:00:00. Throws for anything else, a bare number and 1:30 included.
Seconds parse_span(std::string_view text);

// Both round to what is worth reading, in a spelling that the parsers accept.
std::string format_size(Bytes size);
std::string format_span(Seconds span);

template <class Whole>
constexpr Whole divide_up(Whole amount, Whole step) {
    return (amount + step - 1) / step;
}

}  // namespace ferry
