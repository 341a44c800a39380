#include "model/row_cutter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/encoding.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

// What openxlsx, readr and pandas call row names that they have met.
bool names_row_names(const std::string& name) { return name == "row.names" || name == "...1" || name == "Unnamed: 0"; }

// As sub-01 is like sub-02.
bool is_numbered_alike(std::string name, std::string value) {
    if (looks_numeric(name)) return looks_numeric(value);
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    return std::erase_if(name, is_digit) > 0 && std::erase_if(value, is_digit) > 0 && name == value;
}

bool is_a_row_of_values(const Strings& header, const Strings& below) {
    for (std::size_t i = 0; i < header.size(); ++i) {
        if (header[i].empty()) continue;
        if (!looks_numeric(header[i]) && (i >= below.size() || !is_numbered_alike(header[i], below[i]))) return false;
    }
    return true;
}

}  // namespace

RowCutter::RowCutter(const TableStart& start, std::string name, const TableTaker& taker, Strings& notes)
    : name_(std::move(name)), taker_(taker), notes_(notes), separator_(start.separator()) {
    if (start.is_empty()) throw bad_input(name_ + " is empty", taker.form);
    header_ = start.header().cells;
    header_line_ = start.header().line;
    if (start.has_row_names()) header_.emplace(header_.begin());
    const auto first = std::ranges::find_if(header_, [](const auto& cell) { return !cell.empty(); });
    if (start.columns() > 1 && !start.has_row_names() && names_row_names(*first)) first->clear();
    Strings names;
    for (std::size_t i = 0; i < header_.size(); ++i) {
        if (header_[i].empty()) continue;
        columns_.push_back(i);
        names.push_back(header_[i]);
    }
    check_header(names, start);
    taker.take_header(names);
    named_.cells.resize(columns_.size());
    named_.quoted.resize(columns_.size());
}

void RowCutter::check_header(const Strings& names, const TableStart& start) {
    const auto listed = shortened(join(names, ", "), 100);
    if (is_a_row_of_values(header_, start.first_values()))
        throw bad_input(fmt::format("{} holds values ({}), so the table has no header", place(header_line_), listed),
                        taker_.form);
    const auto is_odd = [](const std::string& name) {
        return looks_numeric(name) || (contains(name, "/") && contains(name, "."));
    };
    if (start.has_title()) {
        notes_.push_back(
            fmt::format("The header is {} ({}); what is above it is left out.", place(header_line_), listed));
    } else if (std::ranges::any_of(names, is_odd)) {
        notes_.push_back(
            fmt::format("warning: {} is taken for the header ({}), and is no task.", place(header_line_), listed));
    }
    if (separator_ == ' ') notes_.push_back(fmt::format("Spaces separate the columns of {}: {}.", name_, listed));
}

void RowCutter::add(TableRow& row) {
    if (row.line <= header_line_ || is_blank(row)) return;
    check(row);
    row.cells.resize(std::max(row.cells.size(), columns_.back() + 1));
    if (columns_[0] > 0 && !has_told_of_row_names_) {
        const auto& label = row.cells[columns_[0] - 1];
        has_told_of_row_names_ = !label.empty() && !all_digits(label);
        if (has_told_of_row_names_) {
            notes_.push_back(
                fmt::format("The row names of {}, such as {}, are left out. To use them, name their column.", name_,
                            in_quotes(label)));
        }
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        named_.cells[i].swap(row.cells[columns_[i]]);
        named_.quoted[i] = row.is_quoted(columns_[i]);
    }
    named_.line = row.line;
    taker_.take_row(named_);
}

void RowCutter::finish() const {
    if (named_.line == 0) throw bad_input(name_ + " has a header and no rows", taker_.form);
}

std::string RowCutter::place(std::size_t line) const {
    return fmt::format("{} {} of {}", separator_ == kNoSeparator ? "row" : "line", line, name_);
}

void RowCutter::check(const TableRow& row) const {
    const auto misfit = misfit_of(row.cells, header_, separator_ == kNoSeparator);
    if (misfit == Misfit::none) return;
    if (misfit == Misfit::unnamed) {
        throw bad_input(place(row.line) + " has a value in a column that has no name",
                        fmt::format("name each column in the header, {}", place(header_line_)));
    }
    auto advice = std::string("give every row one value a column");
    if (separator_ != kNoSeparator) advice += ", and put quotes around a value that holds the separator";
    if (named_.line == 0)
        advice += "\nif the header is not the first row, put an empty one above it; from R, use write.csv";
    throw bad_input(fmt::format("{} has {}, but the header names {}", place(row.line),
                                counted(row.cells.size(), "value"), counted(width_of_header(header_), "column")),
                    advice);
}

}  // namespace ferry
