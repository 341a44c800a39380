// The files that list tasks, as people save them. `name` is for messages.
#pragma once

#include <functional>

#include "model/sweep.hpp"

namespace ferry {

using TakeCells = std::function<void(const Strings&)>;
// CSV or TSV with a header, less its unnamed columns. `form` is the advice for one that has no rows.
void read_table(std::string bytes, const std::string& name, const std::string& form, const TakeCells& take_header,
                const TakeCells& take_row);
// One task a row.
void add_table(Sweep& sweep, std::string bytes, const std::string& name);
// One shell command a line, perhaps behind META-Farm's line numbers.
void add_commands(Sweep& sweep, std::string bytes, const std::string& name);

}  // namespace ferry
