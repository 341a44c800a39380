// Merges the backtraces of an MPI program's ranks.
#pragma once

#include <map>

#include "util/text.hpp"

namespace ferry {

// Each is a line that says why the rank stopped, then gdb's frames. Ranks that stopped in the same place share one.
std::string merged_backtraces(const std::map<unsigned, std::string>& by_rank);

}  // namespace ferry
