// Finding the run that a user names.
#pragma once

#include "repair/repairer.hpp"
#include "store/registry.hpp"

namespace ferry {

Registry registry();
// By number, by name, or `last`. Throws if there is none.
Registration find_run(const std::string& reference);
// Newest first.
std::vector<Registration> all_runs();
// Throws if its folder has gone.
std::unique_ptr<RunHandle> open_registered(const Registration& run);

}  // namespace ferry
