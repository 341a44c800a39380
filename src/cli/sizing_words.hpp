// Estimates and reports, in words.
#pragma once

#include "plan/account.hpp"
#include "plan/estimate.hpp"

namespace ferry {

// What to ask for, with the ceilings for a task that is unlike the samples.
std::string options_for(const Estimate& estimate);
// `command` is the run's, with those options.
Strings describe(const Estimate& estimate, const std::string& command);
Strings describe(const Account& account);

}  // namespace ferry
