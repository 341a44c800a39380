// A table as people save it: separated text in any common encoding, or a sheet of a workbook.
#pragma once

#include <functional>

#include "util/csv.hpp"
#include "util/saved_file.hpp"

namespace ferry {

struct TableTaker {
    std::string form;     // the advice for a table that has no rows
    Strings known_names;  // in lower case, where the columns' names are fixed
    // Both get only the columns that have a name.
    std::function<void(const Strings&)> take_header;
    std::function<void(const TableRow&)> take_row;
};

struct TableReading {
    bool has_semicolons = false;
    Strings notes;  // what was taken for granted, and should be told
};

TableReading read_table(const SavedFile& file, const TableTaker& taker);

}  // namespace ferry
