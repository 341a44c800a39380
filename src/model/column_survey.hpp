// What only a whole column shows: decimal commas, and text that has strayed among numbers.
#pragma once

#include "model/decimal_mark.hpp"
#include "util/csv.hpp"

namespace ferry {

// `1.234,5` as `1234.5`. Other text stays as it is.
std::string with_decimal_point(const std::string& cell);

class ColumnSurvey {
public:
    ColumnSurvey(std::string file, const Strings& names);
    void add(const TableRow& row);

    // The columns whose commas are decimal marks. Adds to `notes` for those that may be, and throws where a
    // number could be read in two ways.
    [[nodiscard]] std::vector<std::size_t> decimal_columns(DecimalMark mark, bool has_semicolons, Strings& notes) const;
    void note_strays(Strings& notes) const;

private:
    struct Seen {
        std::size_t count = 0;
        std::size_t line = 0;  // of the first
        std::string text;
        void add(const std::string& cell, std::size_t at);
    };
    struct Column {
        std::string name;
        Seen plain;      // 12, 0.5
        Seen comma;      // 0,5 and 1.234,5
        Seen thousands;  // 1,234,567 and 1,234.5
        Seen pointed;    // 0.5, which is also plain
        Seen doubtful;   // 1.234, which is also plain
        Seen text;
        bool has_quoted_comma = false;
        bool has_ungrouped_comma = false;  // 0,5, and not 1,000
        bool has_list = false;             // 1,2,3
    };

    std::string file_;
    std::vector<Column> columns_;
    bool is_all_quoted_ = true;
    std::size_t total_line_ = 0;
};

}  // namespace ferry
