#include "model/table_layout.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace ferry {
namespace {

constexpr std::size_t kLongestTitle = 30;  // rows
constexpr std::size_t kRowsCompared = 10;

bool is_filled(const std::string& cell) { return !cell.empty(); }

std::size_t filled_in(const TableRow& row) {
    return static_cast<std::size_t>(std::ranges::count_if(row.cells, is_filled));
}

std::string_view first_text_of(const TableRow& row) {
    const auto found = std::ranges::find_if(row.cells, is_filled);
    return found == row.cells.end() ? std::string_view() : *found;
}

bool is_comment(const TableRow& row) { return first_text_of(row).starts_with('#'); }

bool could_be_names(const TableRow& row) {
    std::set<std::string_view> seen;
    return std::ranges::all_of(row.cells, [&](const auto& cell) {
        return cell.empty() || (!looks_numeric(cell) && seen.insert(cell).second);
    });
}

}  // namespace

bool looks_numeric(std::string_view cell) {
    if (cell.starts_with('+')) cell.remove_prefix(1);
    if (cell.find_first_of("0123456789") == std::string_view::npos) return false;
    if (!contains(cell, ",")) return to_number<double>(cell).has_value();
    return to_number<double>(replaced(std::string(cell), ",", "")).has_value();
}

bool means_missing(std::string_view cell) {
    return cell.empty() || cell == "NA" || cell == "NaN" || cell == "Inf" || cell == "-Inf" || cell == "NULL";
}

// A lone "" is an empty value, where there is one column.
bool is_blank(const TableRow& row) { return filled_in(row) == 0 && (row.cells.size() != 1 || !row.is_quoted(0)); }

std::size_t width_of_header(const Strings& header) {
    return static_cast<std::size_t>(header.rend() - std::find_if(header.rbegin(), header.rend(), is_filled));
}

Misfit misfit_of(const Strings& cells, const Strings& header, bool may_end_early) {
    const auto width = width_of_header(header);
    if (cells.size() < width && !may_end_early) return Misfit::too_few;
    if (width_of_header(cells) > width) return Misfit::too_many;
    // write.csv leaves the column of row names unnamed, just before the others.
    const auto first_named = static_cast<std::size_t>(std::ranges::find_if(header, is_filled) - header.begin());
    for (std::size_t i = 0; i < std::min(width, cells.size()); ++i) {
        if (header[i].empty() && !cells[i].empty() && i + 1 != first_named) return Misfit::unnamed;
    }
    return Misfit::none;
}

bool TableStart::add(const TableRow& row) {
    if (rows_.empty() ? filled_in(row) > 0 : !is_blank(row)) rows_.push_back(row);
    return rows_.size() < kLongestTitle + kRowsCompared;
}

void TableStart::find_header() {
    for (std::size_t row = 1; row <= kLongestTitle && row + 1 < rows_.size() && !has_known_names(); ++row) {
        if (has_known_names(row) || is_better_header(row)) header_ = row;
    }
}

std::size_t TableStart::columns() const { return filled_in(header()); }

std::size_t TableStart::end_of_rows_under(std::size_t header) const {
    return std::min(rows_.size(), header + 1 + kRowsCompared);
}

bool TableStart::has_row_names(std::size_t header) const {
    const auto& names = rows_[header].cells;
    if (separator_ == kNoSeparator || filled_in(rows_[header]) < names.size()) return false;
    std::set<std::string_view> seen;
    bool are_quoted = true;
    bool are_numbers = true;
    bool may_be_decimals = false;
    for (auto row = header + 1; row < end_of_rows_under(header); ++row) {
        const auto& cells = rows_[row].cells;
        if (cells.size() != names.size() + 1 || !seen.insert(cells[0]).second) return false;
        are_quoted &= rows_[row].is_quoted(0) && rows_[header].is_quoted(0);
        are_numbers &= all_digits(cells[0]);
        const auto both_digits = [](const auto& one, const auto& next) { return all_digits(one) && all_digits(next); };
        may_be_decimals |=
            separator_ == ',' && std::adjacent_find(cells.begin() + 1, cells.end(), both_digits) != cells.end();
    }
    const auto under = std::span(rows_).first(end_of_rows_under(header)).subspan(header + 1);
    // Otherwise each row only ends in a separator.
    const bool ends_in_values = std::ranges::any_of(under, [](const auto& row) { return !row.cells.back().empty(); });
    if (!ends_in_values || are_quoted) return ends_in_values;
    // Elsewhere the extra cell is more likely the rest of a value that holds the separator.
    if (under.size() < 2 || may_be_decimals) return false;
    return separator_ == '\t' || (are_numbers && (names.size() > 1 || separator_ == ' '));
}

bool TableStart::fits(std::size_t header) const {
    if (header + 1 >= rows_.size()) return false;
    if (has_row_names(header)) return true;
    for (auto row = header + 1; row < end_of_rows_under(header); ++row) {
        if (misfit_of(rows_[row].cells, rows_[header].cells, separator_ == kNoSeparator) != Misfit::none) return false;
    }
    return true;
}

bool TableStart::has_known_names(std::size_t row) const {
    const auto is_known = [&](const auto& cell) { return std::ranges::count(known_names_, lowercase(cell)) > 0; };
    return std::ranges::count_if(rows_[row].cells, is_known) > 1;
}

std::optional<std::size_t> TableStart::first_numeric_column(std::size_t header) const {
    const std::size_t shift = has_row_names(header) ? 1 : 0;
    for (std::size_t column = 0; column < rows_[header].cells.size(); ++column) {
        bool has_number = false;
        bool has_text = means_missing(rows_[header].cells[column]);
        for (auto row = header + 1; row < end_of_rows_under(header); ++row) {
            const auto& cells = rows_[row].cells;
            if (column + shift < cells.size() && !means_missing(cells[column + shift]))
                (looks_numeric(cells[column + shift]) ? has_number : has_text) = true;
        }
        if (has_number && !has_text) return column;
    }
    return {};
}

bool TableStart::follows_gap(std::size_t row) const {
    auto next_line = rows_[row - 1].line + 1;
    for (const auto& cell : rows_[row - 1].cells)
        next_line += separator_ == kNoSeparator ? 0 : static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    return rows_[row].line > next_line;
}

// Taking a row of values for the header would lose tasks, so each way of telling asks for two signs.
bool TableStart::is_better_header(std::size_t row) const {
    if (!could_be_names(rows_[row]) || !fits(row)) return false;
    const auto above = std::span(rows_).first(row).subspan(header_);
    const auto all_above = [&](auto holds) { return std::ranges::all_of(above, holds); };
    const bool is_apart =
        (follows_gap(row) && !follows_gap(row + 1)) || (all_above(is_comment) && !is_comment(rows_[row]));
    const bool are_lone = all_above([](const auto& one) { return filled_in(one) == 1; });
    const bool are_prose = are_lone && all_above([&](const auto& one) {
                               return is_comment(one) || fields_of(first_text_of(one)).size() > (is_apart ? 1U : 2U);
                           });
    const auto numbers = first_numeric_column(row);
    const bool has_numbers = numbers.has_value();
    const auto is_a_case = [&](const TableRow& one) {
        return numbers && filled_in(one) >= filled_in(rows_[row]) && *numbers < one.cells.size() &&
               looks_numeric(one.cells[*numbers]);
    };
    if (std::ranges::any_of(above, is_a_case)) return false;
    if (fits(header_)) {
        if (filled_in(rows_[row]) < filled_in(rows_[header_])) return false;
        return has_numbers ? is_apart || are_prose : is_apart && are_prose && !contains(first_text_of(rows_[row]), " ");
    }
    const bool are_padded = separator_ == kNoSeparator || above[0].cells.size() == rows_[row].cells.size();
    return is_apart || (are_lone && (are_prose || are_padded || has_numbers));
}

}  // namespace ferry
