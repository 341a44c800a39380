#include "util/quotation.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace ferry {

std::string quotation_of(std::string_view text, std::size_t most_lines) {
    constexpr std::size_t kLongestLine = 200;
    auto lines = lines_of(text);
    std::erase_if(lines, [](auto line) { return trim(line).empty(); });
    lines.erase(std::ranges::unique(lines).begin(), lines.end());
    std::string quoted;
    for (auto i = lines.size() - std::min(lines.size(), most_lines); i < lines.size(); ++i) {
        quoted.append("\n| ").append(printable(trim(lines[i]).substr(0, kLongestLine)));
    }
    return quoted;
}

}  // namespace ferry
