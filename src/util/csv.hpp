// Rows of separated values, quoted as RFC 4180 has it.
#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace ferry {

constexpr std::size_t kMostColumns = 16'384;  // a spreadsheet's own limit

struct TableRow {
    Strings cells;
    std::vector<bool> quoted;  // may be shorter than the cells
    std::size_t line = 0;      // where it began, from 1

    [[nodiscard]] bool is_quoted(std::size_t column) const { return column < quoted.size() && quoted[column]; }
};

class CsvReader {
public:
    // `text` has Unix line ends, and outlives the reader. `name` is for messages. Spaces may separate, as one.
    CsvReader(std::string_view text, char separator, std::string name);

    // False at the end. Spaces around a cell are dropped unless they are inside its quotes.
    bool next(TableRow& row);

private:
    std::string quoted_cell();
    std::string bare_cell();
    void skip_spaces();

    std::string_view rest_;
    char separator_;
    std::string name_;
    std::size_t next_line_ = 1;
};

// A cell that a spreadsheet will show as it is, and not take for a formula, a date or another number.
std::string spreadsheet_text(const std::string& text);

}  // namespace ferry
