// What must hold for any bytes that a parser is given. A target aborts if it does not.
// libFuzzer drives these (`./dev fuzz`), and the unit tests give them seeded mutations of good input.
#pragma once

#include <span>
#include <string_view>

#include "util/text.hpp"

namespace ferry::fuzz {

struct Target {
    std::string_view name;
    // True if the bytes were accepted.
    bool (*run)(std::string_view bytes);
    Strings (*samples)();
};

std::span<const Target> targets();

}  // namespace ferry::fuzz
