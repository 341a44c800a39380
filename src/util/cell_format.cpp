#include "util/cell_format.hpp"

#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/text.hpp"

namespace ferry {
namespace {

constexpr double kLastDay = 2'958'465;  // 9999-12-31
constexpr double kExactBelow = 1e15;

std::string_view built_in_code(unsigned id) {
    if (id == 22) return "y h";
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || (id >= 45 && id <= 47)) return "h";
    return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "y" : "";
}

std::string with_digits(std::string pattern, std::string digits) {
    for (auto at = pattern.rfind('\0'); at != std::string::npos; at = pattern.rfind('\0')) {
        const auto count = pattern.find('\0') == at ? digits.size() : std::min<std::size_t>(digits.size(), 1);
        pattern.replace(at, 1, count == 0 ? "0" : digits.substr(digits.size() - count));
        digits.resize(digits.size() - count);
    }
    return pattern;
}

}  // namespace

CellFormat::CellFormat(unsigned id, std::string_view code) {
    if (code.empty()) code = built_in_code(id);
    std::string signs;  // what is not literal text
    for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
        if (code[i] == '"' || code[i] == '[') {
            const auto end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
            const auto inside = code.substr(i + 1, end - i - 1);
            if (code[i] == '"') digits_ += inside;
            if (code[i] == '[' && !inside.empty() && inside.find_first_not_of("hms") == std::string_view::npos)
                signs += 'h';
            i = end;
        } else if (contains("\\_*", code.substr(i, 1))) {
            if (code[i++] == '\\') digits_ += code.substr(std::min(i, code.size()), 1);
        } else {
            signs += code[i];
            digits_ += code[i] == '0' ? '\0' : code[i];
        }
    }
    signs = lowercase(signs);
    has_time_ = contains_any(signs, {"h", "s"});
    has_date_ = contains_any(signs, {"y", "d"}) || (!has_time_ && contains(signs, "m"));
    if (std::ranges::count(signs, '0') < 2 || signs.find_first_not_of("0- ") != std::string::npos) digits_.clear();
}

std::string CellFormat::text_of(double number, bool counts_from_1904) const {
    const bool is_whole = number == std::floor(number) && std::abs(number) < kExactBelow;
    if (is_whole && number >= 0 && !digits_.empty()) return with_digits(digits_, fmt::format("{:.0f}", number));
    const bool is_in_calendar = number >= 0 && number <= kLastDay;
    // A spreadsheet keeps 15 digits, and saves 0.1 as 0.10000000000000001.
    if ((!has_date_ && !has_time_) || !is_in_calendar) return fmt::format("{:.15g}", number);
    const auto seconds = std::llround(number * 86'400);
    if (!has_date_) return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    // Day 60 is 29 February 1900, which never was.
    const auto start =
        counts_from_1904 ? absl::CivilSecond(1904, 1, 1) : absl::CivilSecond(1899, 12, number < 60 ? 31 : 30);
    const auto moment = replaced(absl::FormatCivilTime(start + seconds), "T", " ");
    return has_time_ || seconds % 86'400 != 0 ? moment : moment.substr(0, moment.find(' '));
}

}  // namespace ferry
