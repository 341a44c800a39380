// Rows of separated values, quoted as RFC 4180 has it.
#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace ferry {

class CsvReader {
public:
    // `text` has Unix line ends, and outlives the reader. `name` is for messages.
    CsvReader(std::string_view text, char separator, std::string name);

    // False at the end. Spaces around a cell are dropped unless they are inside its quotes.
    bool next(Strings& cells);
    // Where the last row began, from 1.
    [[nodiscard]] std::size_t line() const { return row_line_; }
    [[nodiscard]] bool had_quotes() const { return had_quotes_; }

private:
    std::string quoted_cell();
    std::string bare_cell();
    void skip_spaces();

    std::string_view rest_;
    char separator_;
    std::string name_;
    std::size_t next_line_ = 1;
    std::size_t row_line_ = 0;
    bool had_quotes_ = false;
};

// A cell that a spreadsheet will show as it is, and not take for a formula, a date or another number.
std::string spreadsheet_text(const std::string& text);

}  // namespace ferry
