// The files that list tasks, as people save them. `name` is for messages.
#pragma once

#include "model/sweep.hpp"

namespace ferry {

// CSV or TSV with a header.
void add_table(Sweep& sweep, std::string bytes, const std::string& name);
// One shell command a line, perhaps behind META-Farm's line numbers.
void add_commands(Sweep& sweep, std::string bytes, const std::string& name);

}  // namespace ferry
