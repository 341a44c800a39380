// A spreadsheet keeps dates, times and 007 as numbers, and only a cell's format tells them apart.
#pragma once

#include <string>

namespace ferry {

class CellFormat {
public:
    CellFormat() = default;
    // `code` is empty for a format that ECMA-376 builds in.
    CellFormat(unsigned id, std::string_view code);

    // In full, never rounded for display; dates and times as ISO 8601 has them.
    [[nodiscard]] std::string text_of(double number, bool counts_from_1904) const;

private:
    bool has_date_ = false;
    bool has_time_ = false;
    std::string digits_;  // such as `sub-000`, with a NUL for each digit
};

}  // namespace ferry
