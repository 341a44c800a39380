// Checks a table's header and each row under it, and hands on the cells that have a name.
#pragma once

#include "model/table_layout.hpp"
#include "model/table_reader.hpp"

namespace ferry {

class RowCutter {
public:
    // `taker` and `notes` outlive it. `name` is for messages.
    RowCutter(const TableStart& start, std::string name, const TableTaker& taker, Strings& notes);

    // Any row of the table, also one above the header. Its cells are used up.
    void add(TableRow& row);
    void finish() const;
    [[nodiscard]] std::string place(std::size_t line) const;

private:
    void check_header(const Strings& names, const TableStart& start);
    void check(const TableRow& row) const;

    std::string name_;
    const TableTaker& taker_;
    Strings& notes_;
    char separator_;
    Strings header_;
    std::size_t header_line_ = 0;
    std::vector<std::size_t> columns_;
    bool has_told_of_row_names_ = false;
    TableRow named_;
};

}  // namespace ferry
