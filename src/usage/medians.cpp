#include "usage/medians.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

namespace ferry {
namespace {

constexpr unsigned kClasses = 64;
using ClassCounts = std::array<std::uint32_t, kClasses>;

// Two for each power of two.
unsigned class_of(std::uint32_t value) {
    const auto shift = static_cast<unsigned>(std::bit_width(value | 2U)) - 2;
    return 2 * shift + (value >> shift);
}

// The classes that hold a row's two middle values, and all the values in them.
struct Middle {
    unsigned first = kClasses;
    unsigned last = 0;
    std::uint64_t rank = 0;  // of the upper middle value among them
    bool is_even = false;
    std::vector<std::uint32_t> values;

    explicit Middle(const ClassCounts& counts) {
        const auto count = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
        is_even = count % 2 == 0;
        for (std::uint64_t below = 0; count > 0; ++last) {
            if (first == kClasses && below + counts.at(last) > (count - 1) / 2) {
                first = last;
                rank = count / 2 - below;
            }
            below += counts.at(last);
            if (below > count / 2) break;
        }
    }

    void offer(unsigned its_class, std::uint32_t value) {
        if (its_class >= first && its_class <= last) values.push_back(value);
    }

    std::optional<double> median() {
        if (values.empty()) return {};
        const auto upper = values.begin() + static_cast<std::ptrdiff_t>(rank);
        std::ranges::nth_element(values, upper);
        return (static_cast<double>(is_even ? *std::max_element(values.begin(), upper) : *upper) + *upper) / 2;
    }
};

}  // namespace

std::vector<std::optional<double>> Medians::find(std::size_t rows) const {
    std::vector<ClassCounts> counts(rows + 1);
    for (const auto& [row, value] : values_) {
        ++counts[row][class_of(value)];
    }
    for (const auto& own : std::span(counts).first(rows))
        std::ranges::transform(own, counts[rows], counts[rows].begin(), std::plus());
    std::vector<Middle> middles(counts.begin(), counts.end());
    for (const auto& [row, value] : values_) {
        middles[row].offer(class_of(value), value);
        middles[rows].offer(class_of(value), value);
    }
    std::vector<std::optional<double>> medians(middles.size());
    std::ranges::transform(middles, medians.begin(), &Middle::median);
    return medians;
}

}  // namespace ferry
