#include "usage/readers/sacct_cells.hpp"

#include <algorithm>
#include <tuple>

namespace ferry {
namespace {

constexpr std::size_t kMostSurplus = 200;
constexpr unsigned kImpossible = 1'000'000;
constexpr unsigned kMisfit = 10;
constexpr unsigned kEmptyEnd = 3;
constexpr unsigned kStraySeparator = 2;

bool has_only(std::string_view text, std::string_view letters) {
    return text.find_first_not_of(letters) == std::string_view::npos;
}

bool looks_like(SacctColumn column, std::string_view text) {
    using enum SacctColumn;
    switch (column) {
        case id:
        case raw_id: return is_job_id(text);
        case state: return is_state_word(text);
        case submit:
        case start:
        case end: return text == "Unknown" || text == "None" || (text.size() > 8 && has_only(text, "0123456789-:T +Z"));
        case elapsed:
        case total_cpu:
        case user_cpu:
        case system_cpu: return contains(text, ":") && has_only(text, "0123456789-:.");
        case raw_elapsed:
        case cpus:
        case allocated_cpus:
        case nodes:
        case tasks:
        case max_rss:
        case memory_asked: return has_only(text, "0123456789.KMGTPcn?");
        case allocated:
        case used: return text.empty() || contains(text, "=");
        default: return !contains_any(text, {" ", "\n", ":"});
    }
}

}  // namespace

bool is_job_id(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

bool is_state_word(std::string_view text) {
    return text.size() > 1 && std::ranges::all_of(text.substr(0, 2), [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool may_break_off(std::string_view text, const SacctLayout& layout) {
    const auto& free = layout.free_places();
    if (free.empty() || free[0] + 1 == layout.width()) return false;
    const auto last = static_cast<std::size_t>(std::ranges::count(text, layout.separator()));
    if (last + 1 < layout.width() || !layout.is_raw()) return last >= free[0] && last + 1 < layout.width();
    // Separators in the text may have made up the number, and then its end does not look like a row's.
    const auto last_free = free.back() + 1 == layout.width() ? free[free.size() - 2] : free.back();
    for (auto place = layout.width() - 1; place > last_free; --place, text = text.substr(0, text.rfind('|'))) {
        const auto kind = layout.column_at(place);
        if (kind && kind != SacctColumn::name && !looks_like(*kind, text.substr(text.rfind('|') + 1))) return true;
    }
    return false;
}

void realign(std::vector<std::string_view>& cells, const SacctLayout& layout) {
    const auto surplus = cells.size() - layout.width();
    if (surplus > kMostSurplus) return;
    // For each number of surplus cells taken so far, the least cost; and for each column, how many it took for that.
    std::vector<unsigned> costs(surplus + 1, kImpossible);
    costs[0] = 0;
    std::vector<std::vector<std::size_t>> taken(layout.width(), std::vector<std::size_t>(surplus + 1));
    for (std::size_t place = 0; place < layout.width(); ++place) {
        const auto kind = layout.column_at(place);
        const bool is_free = std::ranges::count(layout.free_places(), place) > 0;
        for (auto all = surplus + 1; all-- > 0;) {
            if (!is_free && kind && !looks_like(*kind, cells[place + all])) costs[all] += kMisfit;
            for (std::size_t own = 1; is_free && own <= all; ++own) {
                // A name holds a separator less often than a command or a constraint does.
                const bool has_empty_end = cells[place + all - own].empty() || cells[place + all].empty();
                const auto cost = costs[all - own] + (has_empty_end ? kEmptyEnd : 0) + (kind ? 1 : 0);
                if (cost < costs[all]) std::tie(costs[all], taken[place][all]) = std::pair(cost, own);
            }
        }
    }
    const bool ends_in_a_stray = cells.back().empty() && costs[surplus - 1] + kStraySeparator < costs[surplus];
    if (!ends_in_a_stray && costs[surplus] >= kImpossible) return;
    std::vector<std::string_view> joined(layout.width());
    for (auto place = layout.width(), all = surplus - (ends_in_a_stray ? 1 : 0); place-- > 0; all -= taken[place][all])
        joined[place] = {cells[place + all - taken[place][all]].begin(), cells[place + all].end()};
    cells = std::move(joined);
}

}  // namespace ferry
