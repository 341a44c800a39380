// Where a table's header is, going by its first rows. People put titles above it, and R puts row names beside it.
#pragma once

#include <optional>

#include "util/csv.hpp"

namespace ferry {

constexpr char kNoSeparator = 0;  // a sheet's rows have none, and end at their last value

// A number as a program or a spreadsheet in any country writes it.
bool looks_numeric(std::string_view cell);
// An empty cell, or one of R's words for one.
bool means_missing(std::string_view cell);

class TableStart {
public:
    // A row with two of the `known_names` is the header.
    TableStart(char separator, Strings known_names) : separator_(separator), known_names_(std::move(known_names)) {}

    // False once it has seen enough. Blank rows are left out.
    bool add(const TableRow& row);
    // After the last `add`.
    void find_header();

    [[nodiscard]] char separator() const { return separator_; }
    [[nodiscard]] bool is_empty() const { return rows_.empty(); }
    [[nodiscard]] const TableRow& header() const { return rows_.at(header_); }
    // Of the row under the header, if there is one.
    [[nodiscard]] Strings first_values() const {
        return header_ + 1 < rows_.size() ? rows_[header_ + 1].cells : Strings();
    }
    [[nodiscard]] bool has_title() const { return header_ > 0; }
    // Each row has one cell more than the header, as from R's write.table.
    [[nodiscard]] bool has_row_names() const { return has_row_names(header_); }
    // Whether there are rows, and they suit the header.
    [[nodiscard]] bool fits() const { return fits(header_); }
    [[nodiscard]] std::size_t columns() const;
    [[nodiscard]] bool has_known_names() const { return has_known_names(header_); }
    // The first column that has numbers and nothing else.
    [[nodiscard]] std::optional<std::size_t> first_numeric_column() const { return first_numeric_column(header_); }

private:
    [[nodiscard]] std::size_t end_of_rows_under(std::size_t header) const;
    [[nodiscard]] bool has_row_names(std::size_t header) const;
    [[nodiscard]] bool fits(std::size_t header) const;
    [[nodiscard]] bool has_known_names(std::size_t row) const;
    [[nodiscard]] std::optional<std::size_t> first_numeric_column(std::size_t header) const;
    [[nodiscard]] bool follows_gap(std::size_t row) const;
    [[nodiscard]] bool is_better_header(std::size_t row) const;

    char separator_;
    Strings known_names_;
    std::vector<TableRow> rows_;
    std::size_t header_ = 0;
};

bool is_blank(const TableRow& row);
// Why the cells do not suit the header, or nothing if they do. `may_end_early`: missing cells are empty ones.
enum class Misfit : std::uint8_t { none, too_few, too_many, unnamed };
Misfit misfit_of(const Strings& cells, const Strings& header, bool may_end_early);
// Up to its last name.
std::size_t width_of_header(const Strings& header);

}  // namespace ferry
