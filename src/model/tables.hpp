// The files that list tasks, as people save them.
#pragma once

#include "model/column_survey.hpp"
#include "model/sweep.hpp"
#include "util/saved_file.hpp"

namespace ferry {

// One task a row. Returns what was taken for granted, and should be told.
Strings add_table(Sweep& sweep, const SavedFile& file, DecimalMark mark = DecimalMark::unsaid);
// One shell command a line, perhaps behind META-Farm's line numbers.
void add_commands(Sweep& sweep, const SavedFile& file);

}  // namespace ferry
