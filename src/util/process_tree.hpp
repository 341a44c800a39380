// The processes below a process.
#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

namespace ferry {

// Picks out processes that are to be left alone, with all that is below them.
using Spared = std::function<bool(pid_t)>;

// `root` and its descendants.
std::vector<pid_t> tree_of(pid_t root, const Spared& spared);
// Kills and reaps everything below this process, which must have adopted its orphans.
void kill_descendants(const Spared& spared);

}  // namespace ferry
