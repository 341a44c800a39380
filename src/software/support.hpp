// The built-in scripts that a run's tasks need, in the folder that a launcher calls {support}.
#pragma once

#include "model/terms.hpp"

namespace ferry {

// Puts the path of `folder` for {support}.
Strings with_support(Strings words, const std::string& folder);
// Writes there the built-in files that these words name.
void write_support(const Strings& words, const std::string& folder);
// And what a task of several ranks, or a job script, expects to find.
void write_helpers(const std::string& folder, const Terms& terms);

}  // namespace ferry
