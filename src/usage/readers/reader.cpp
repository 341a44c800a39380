#include "usage/readers/reader.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace ferry {

// Eight bytes at a time, since cells are too short for memchr to pay.
void split_into(std::vector<std::string_view>& cells, std::string_view line, char separator) {
    constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
    constexpr std::uint64_t kLowBits = 0x7f * kOnes;
    cells.clear();
    const char* start = line.data();
    const auto cut_at = [&](const char* end) { cells.emplace_back(std::exchange(start, end + 1), end); };
    std::size_t at = 0;
    for (std::uint64_t word = 0; at + sizeof word <= line.size(); at += sizeof word) {
        std::memcpy(&word, &line[at], sizeof word);
        word ^= static_cast<unsigned char>(separator) * kOnes;
        for (auto zeros = ~(((word & kLowBits) + kLowBits) | word | kLowBits); zeros != 0; zeros &= zeros - 1)
            cut_at(&line[at + std::countr_zero(zeros) / 8]);
    }
    for (; at < line.size(); ++at) {
        if (line[at] == separator) cut_at(&line[at]);
    }
    cells.emplace_back(start, line.data() + line.size());
}

std::optional<std::int64_t> whole_part_of(std::string_view text) {
    constexpr double kLargest = 0x1p53;
    const auto number = to_number<double>(text);
    if (!number || !(std::abs(*number) < kLargest)) return {};
    return static_cast<std::int64_t>(*number);
}

std::optional<Moment> time_of_day(std::string_view text) {
    if (text.size() != 8 || text[2] != ':' || text[5] != ':') return {};
    const std::array parts{two_digits(text, 0), two_digits(text, 3), two_digits(text, 6)};
    if (parts[0] > 23 || parts[1] > 59 || parts[2] > 60) return {};
    return parts[0] * 3600 + parts[1] * 60 + parts[2];
}

}  // namespace ferry
