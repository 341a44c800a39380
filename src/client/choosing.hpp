// Where a run goes: to the cluster that was named, or with `--on auto` to the one where it should end first.
#pragma once

#include "client/dialogue.hpp"
#include "client/wish.hpp"

namespace ferry {

// For `auto` it may add an account to the wish, and says why. It asks for no login.
Link link_for(Wish& wish, Dialogue& dialogue);
// For a command that is about one cluster. Throws for `auto`, unless there is only one to choose.
std::string one_cluster(const std::string& on, const std::string& project);

}  // namespace ferry
