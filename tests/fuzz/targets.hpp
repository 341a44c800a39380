// What must hold for any bytes that a parser is given. A target aborts if it does not.
// libFuzzer drives these (`./dev fuzz`), and the unit tests give them seeded mutations of good input.
#pragma once

#include <cstdlib>
#include <span>
#include <string_view>

#include "util/error.hpp"
#include "util/text.hpp"

namespace ferry::fuzz {

struct Target {
    std::string_view name;
    // True if the bytes were accepted.
    bool (*run)(std::string_view bytes);
    Strings (*samples)();
};

std::span<const Target> targets();
// Those for what schedulers and debuggers print, and for job scripts.
std::vector<Target> scheduler_targets();
std::vector<Target> usage_targets();

inline void require(bool holds) {
    if (!holds) std::abort();
}

template <class Action>
bool accepted(const Action& action) {
    try {
        action();
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace ferry::fuzz
