// What this machine has seen each script use, wherever it ran: $XDG_STATE_HOME/ferry/history/<key>.
#pragma once

#include "client/wish.hpp"

namespace ferry {

// The same for a script with the same arguments in the same folder, whatever its parameters' values.
std::string history_key(const Wish& wish);
// Nothing if it cannot be read.
std::optional<Precedent> recall(const std::string& key);
// Unless a newer one is there. A failure to write is no error.
void keep_in_history(const std::string& key, const Precedent& precedent);

}  // namespace ferry
