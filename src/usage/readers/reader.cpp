#include "usage/readers/reader.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace ferry {

namespace {

// A bit for each of eight bytes that is the separator.
std::uint64_t separators_among(const char* bytes, char separator) {
    constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
    constexpr std::uint64_t kLowBits = 0x7f * kOnes;
    constexpr std::uint64_t kGather = 0x0002'0408'1020'4081;
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    word ^= static_cast<unsigned char>(separator) * kOnes;
    return ~(((word & kLowBits) + kLowBits) | word | kLowBits) * kGather >> 56U;
}

}  // namespace

// Cells are too short for memchr to pay, and a branch for each byte is often guessed wrong.
void split_into(std::vector<std::string_view>& cells, std::string_view line, char separator) {
    constexpr std::size_t kStretch = 64;
    cells.clear();
    const char* start = line.data();
    for (std::size_t from = 0; from < line.size(); from += kStretch) {
        const auto stretch = line.substr(from, kStretch);
        std::uint64_t bits = 0;
        std::size_t at = 0;
        for (; at + 8 <= stretch.size(); at += 8) bits |= separators_among(&stretch[at], separator) << at;
        for (; at < stretch.size(); ++at) bits |= std::uint64_t{stretch[at] == separator} << at;
        for (; bits != 0; bits &= bits - 1) {
            const char* end = &stretch[std::countr_zero(bits)];
            cells.emplace_back(std::exchange(start, end + 1), end);
        }
    }
    cells.emplace_back(start, line.data() + line.size());
}

std::optional<std::int64_t> whole_part_of(std::string_view text) {
    constexpr double kLargest = 0x1p53;
    const auto number = to_number<double>(text);
    if (!number || !(std::abs(*number) < kLargest)) return {};
    return static_cast<std::int64_t>(*number);
}

}  // namespace ferry
