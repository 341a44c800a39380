// Capacity and fair shares, in words.
#pragma once

#include "plan/capacity.hpp"
#include "plan/standing.hpp"

namespace ferry {

Strings describe(const Capacity& capacity, const std::string& cluster);
// What the share means for the user's next job.
std::string meaning_of(const Share& share);
Strings describe(const Standing& standing, const std::string& cluster);

}  // namespace ferry
