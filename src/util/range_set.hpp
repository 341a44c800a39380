// A set of whole numbers kept as sorted runs, so that a million consecutive ones cost eight bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

class RangeSet {
public:
    using Value = std::uint32_t;
    struct Range {
        Value first = 0;
        Value last = 0;
        bool operator==(const Range&) const = default;
    };

    RangeSet() = default;
    // Empty when `last` is below `first`.
    RangeSet(Value first, Value last);
    // Reads what `text` writes: "1-5,7".
    static std::optional<RangeSet> parse(std::string_view text);
    [[nodiscard]] std::string text() const;

    [[nodiscard]] bool empty() const { return ranges_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    [[nodiscard]] bool contains(Value value) const;
    [[nodiscard]] Value front() const { return ranges_.front().first; }
    [[nodiscard]] std::optional<Value> after(Value value) const;
    [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
    [[nodiscard]] RangeSet lowest(std::uint64_t count) const;

    void insert(Value value) { insert(Range{value, value}); }
    void insert(Range range);

    RangeSet& operator+=(const RangeSet& other);
    RangeSet& operator-=(const RangeSet& other);
    friend RangeSet operator+(RangeSet left, const RangeSet& right) { return left += right; }
    friend RangeSet operator-(RangeSet left, const RangeSet& right) { return left -= right; }
    friend RangeSet operator&(const RangeSet& left, const RangeSet& right) { return left - (left - right); }
    bool operator==(const RangeSet&) const = default;

private:
    std::vector<Range> ranges_;
};

}  // namespace ferry
