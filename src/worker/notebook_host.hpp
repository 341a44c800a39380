// A notebook's task: gives the server a port and a secret, and publishes them once it listens.
#pragma once

#include "util/text.hpp"

namespace ferry {

// `words` start the server, and end with its kind. Returns its exit status.
int host_notebook(const std::string& directory, const Strings& words);

}  // namespace ferry
