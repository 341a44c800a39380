#include "util/range_set.hpp"

#include <algorithm>
#include <iterator>

#include "util/text.hpp"

namespace ferry {

RangeSet::RangeSet(Value first, Value last) {
    if (first <= last) ranges_.push_back({first, last});
}

std::optional<RangeSet> RangeSet::parse(std::string_view text) {
    RangeSet set;
    if (text.empty()) return set;
    for (const auto part : split(text, ',')) {
        const auto dash = part.find('-');
        const auto first = to_number<Value>(part.substr(0, dash));
        const auto last = dash == std::string_view::npos ? first : to_number<Value>(part.substr(dash + 1));
        if (!first || !last || *first > *last) return std::nullopt;
        set.insert(Range{*first, *last});
    }
    return set;
}

std::string RangeSet::text() const {
    std::string text;
    for (const auto& range : ranges_) {
        if (!text.empty()) text += ',';
        text += std::to_string(range.first);
        if (range.last != range.first) text.append("-").append(std::to_string(range.last));
    }
    return text;
}

std::uint64_t RangeSet::size() const {
    std::uint64_t count = 0;
    for (const auto& range : ranges_) count += std::uint64_t{range.last} - range.first + 1;
    return count;
}

bool RangeSet::contains(Value value) const {
    const auto range = std::ranges::lower_bound(ranges_, value, {}, &Range::last);
    return range != ranges_.end() && range->first <= value;
}

std::optional<RangeSet::Value> RangeSet::after(Value value) const {
    const auto range = std::ranges::upper_bound(ranges_, value, {}, &Range::last);
    if (range == ranges_.end()) return std::nullopt;
    return std::max(range->first, value + 1);
}

RangeSet RangeSet::lowest(std::uint64_t count) const {
    RangeSet low;
    for (const auto& range : ranges_) {
        if (count == 0) break;
        const auto taken = std::min(count, std::uint64_t{range.last} - range.first + 1);
        low.ranges_.push_back({range.first, static_cast<Value>(range.first + taken - 1)});
        count -= taken;
    }
    return low;
}

void RangeSet::insert(Range range) {
    const auto lies_before = [](const Range& left, const Range& right) {
        return std::uint64_t{left.last} + 1 < right.first;
    };
    if (ranges_.empty() || lies_before(ranges_.back(), range)) {
        ranges_.push_back(range);
        return;
    }
    const auto from = std::lower_bound(ranges_.begin(), ranges_.end(), range, lies_before);
    const auto to = std::upper_bound(from, ranges_.end(), range, lies_before);
    if (from == to) {
        ranges_.insert(from, range);
        return;
    }
    *from = {std::min(range.first, from->first), std::max(range.last, std::prev(to)->last)};
    ranges_.erase(std::next(from), to);
}

RangeSet& RangeSet::operator+=(const RangeSet& other) {
    if (other.empty()) return *this;
    std::vector<Range> merged;
    merged.reserve(ranges_.size() + other.ranges_.size());
    std::ranges::merge(ranges_, other.ranges_, std::back_inserter(merged), {}, &Range::first, &Range::first);
    ranges_.clear();
    for (const auto& range : merged) insert(range);
    return *this;
}

RangeSet& RangeSet::operator-=(const RangeSet& other) {
    if (other.empty()) return *this;
    std::vector<Range> kept;
    auto cut = other.ranges_.begin();
    for (const auto& range : ranges_) {
        while (cut != other.ranges_.end() && cut->last < range.first) ++cut;
        std::uint64_t next = range.first;
        for (auto hole = cut; hole != other.ranges_.end() && hole->first <= range.last; ++hole) {
            if (hole->first > next) kept.push_back({static_cast<Value>(next), hole->first - 1});
            next = std::uint64_t{hole->last} + 1;
        }
        if (next <= range.last) kept.push_back({static_cast<Value>(next), range.last});
    }
    ranges_ = std::move(kept);
    return *this;
}

}  // namespace ferry
