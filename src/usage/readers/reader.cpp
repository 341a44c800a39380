#include "usage/readers/reader.hpp"

#include <cmath>

namespace ferry {

void split_into(std::vector<std::string_view>& cells, std::string_view line, char separator) {
    cells.clear();
    for (auto at = line.find(separator); at != std::string_view::npos; at = line.find(separator)) {
        cells.emplace_back(line.data(), at);
        line.remove_prefix(at + 1);
    }
    cells.push_back(line);
}

std::optional<std::int64_t> whole_part_of(std::string_view text) {
    constexpr double kLargest = 0x1p53;
    const auto number = to_number<double>(text);
    if (!number || !(std::abs(*number) < kLargest)) return {};
    return static_cast<std::int64_t>(*number);
}

std::optional<Moment> time_of_day(std::string_view text) {
    if (text.size() != 8 || text[2] != ':' || text[5] != ':') return {};
    const auto part = [&](std::size_t at) { return to_number<unsigned>(text.substr(at, 2)).value_or(99); };
    const std::array parts{part(0), part(3), part(6)};
    if (parts[0] > 23 || parts[1] > 59 || parts[2] > 60) return {};
    return parts[0] * 3600 + parts[1] * 60 + parts[2];
}

}  // namespace ferry
