// What $FERRY_RSH does: starts a task's command on another of its job's hosts.
#pragma once

#include "util/text.hpp"

namespace ferry {

constexpr const char* kReachCommand = "_reach";

// `words` are as ssh takes them. Returns only if it fails.
int reach_host(const std::string& directory, Strings words);

}  // namespace ferry
