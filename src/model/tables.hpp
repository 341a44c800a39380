// The files that list tasks, as people save them.
#pragma once

#include "model/decimal_mark.hpp"
#include "model/sweep.hpp"
#include "util/saved_file.hpp"

namespace ferry {

// Both return what was taken for granted, and should be told.
// One task a row.
Strings add_table(Sweep& sweep, const SavedFile& file, DecimalMark mark = DecimalMark::unsaid);
// One shell command a line, perhaps behind META-Farm's line numbers.
Strings add_commands(Sweep& sweep, const SavedFile& file);

}  // namespace ferry
