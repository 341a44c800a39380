// The exact medians of many rows at once. Counting into classes first leaves few values to sort.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ferry {

class Medians {
public:
    void reserve(std::size_t count) { values_.reserve(count); }
    void add(std::uint32_t row, std::uint32_t value) { values_.push_back({row, value}); }
    // Of each of so many rows, and last of them all. Nothing for one with no value.
    [[nodiscard]] std::vector<std::optional<double>> find(std::size_t rows) const;

private:
    struct Entry {
        std::uint32_t row;
        std::uint32_t value;
    };
    std::vector<Entry> values_;
};

}  // namespace ferry
