#include "model/column_survey.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/table_layout.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::size_t kNumbersToAStray = 3;

std::string_view unsigned_part(std::string_view cell) { return cell.substr(starts_with_any(cell, {"-", "+"}) ? 1 : 0); }

// Such as 12.345.678, with at least one mark.
bool is_grouped(std::string_view digits, char mark) {
    const auto groups = split(digits, mark);
    const auto is_three = [](auto group) { return group.size() == 3 && all_digits(group); };
    return groups.size() > 1 && all_digits(groups[0]) && groups[0].size() <= 3 && groups[0][0] != '0' &&
           std::all_of(groups.begin() + 1, groups.end(), is_three);
}

// Spreadsheets group digits with points, or with one of three kinds of space.
std::string with_points_for_spaces(std::string_view digits) {
    auto text = std::string(digits);
    for (const auto* space : {" ", "\u00a0", "\u202f"}) text = replaced(std::move(text), space, ".");
    return text;
}

bool has_decimal_comma(std::string_view cell) {
    const auto comma = cell.find(',');
    if (comma == std::string_view::npos) return false;
    const auto whole = unsigned_part(cell.substr(0, comma));
    const auto rest = cell.substr(comma + 1);
    return (all_digits(whole) || is_grouped(with_points_for_spaces(whole), '.')) && all_digits(rest.substr(0, 1)) &&
           to_number<double>("0." + std::string(rest));
}

bool has_thousands_commas(std::string_view cell) {
    return looks_numeric(cell) && is_grouped(unsigned_part(cell.substr(0, cell.find('.'))), ',');
}

}  // namespace

std::string with_decimal_point(const std::string& cell) {
    const auto dotted = with_points_for_spaces(cell);
    if (!has_decimal_comma(cell) && !is_grouped(unsigned_part(dotted), '.')) return cell;
    return replaced(replaced(dotted, ".", ""), ",", ".");
}

void ColumnSurvey::Seen::add(const std::string& cell, std::size_t at) {
    if (count++ > 0) return;
    line = at;
    text = cell;
}

ColumnSurvey::ColumnSurvey(std::string file, const Strings& names) : file_(std::move(file)) {
    for (const auto& name : names) columns_.push_back({name});
}

void ColumnSurvey::add(const TableRow& row) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const auto& cell = row.cells[i];
        auto& column = columns_[i];
        if (means_missing(cell)) continue;
        is_all_quoted_ &= row.is_quoted(i);
        if (has_decimal_comma(cell)) {
            column.comma.add(cell, row.line);
            column.has_quoted_comma |= row.is_quoted(i);
            column.has_ungrouped_comma |= !has_thousands_commas(cell);
        } else if (contains(cell, ",")) {
            (has_thousands_commas(cell) ? column.thousands : column.text).add(cell, row.line);
            column.has_list |= looks_numeric(cell);
        } else if (!looks_numeric(cell)) {
            column.text.add(cell, row.line);
        } else {
            column.plain.add(cell, row.line);
            if (contains(cell, "."))
                (is_grouped(unsigned_part(cell), '.') ? column.doubtful : column.pointed).add(cell, row.line);
        }
    }
    const auto label = row.cells[0].size() < 12 ? lowercase(row.cells[0]) : "";
    total_line_ = label == "total" || label == "totals" || label == "sum" || label == "grand total" ? row.line : 0;
}

std::vector<std::size_t> ColumnSurvey::decimal_columns(DecimalMark mark, bool has_semicolons, Strings& notes) const {
    std::vector<std::size_t> found;
    if (mark == DecimalMark::point) return found;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const auto& column = columns_[i];
        const auto numbers = column.plain.count + column.comma.count + column.thousands.count;
        const auto& seen = column.comma.count > 0 ? column.comma : column.thousands;
        // write.csv2 puts quotes around text, and never around a number. One column has no semicolon to go by.
        const bool is_plainly_decimal = has_semicolons && column.comma.count > 0 && column.thousands.count == 0 &&
                                        column.pointed.count == 0 && column.text.count <= numbers && !column.has_list &&
                                        (is_all_quoted_ || !column.has_quoted_comma) &&
                                        (columns_.size() > 1 || column.has_ungrouped_comma);
        if (mark == DecimalMark::comma ? column.comma.count + column.doubtful.count > 0 : is_plainly_decimal) {
            found.push_back(i);
        } else if (seen.count > 0) {
            notes.push_back(
                fmt::format("warning: line {} of {} has {} for {}, and tasks get it with its comma. Say what is meant: "
                            "--decimal comma passes it with a point instead, and --decimal point as it is.",
                            seen.line, file_, in_quotes(seen.text), printable(column.name)));
        }
    }
    if (!has_semicolons || mark == DecimalMark::comma) return found;
    for (const auto& column : columns_) {
        const auto& doubtful = column.doubtful;
        if (doubtful.count == 0 || column.pointed.count > 0) continue;
        const auto doubt = fmt::format("{} on line {} of {} could mean {} or {}", doubtful.text, doubtful.line, file_,
                                       with_decimal_point(doubtful.text), replaced(doubtful.text, ".", ","));
        if (!found.empty()) {
            throw bad_input("the table has decimal commas, so " + doubt,
                            "--decimal comma, if its points only group thousands; --decimal point passes all as it is");
        }
        if (std::ranges::all_of(columns_, [](const auto& one) { return one.pointed.count == 0; }))
            notes.push_back("warning: " + doubt + ", and tasks get it as it is. --decimal comma drops its point.");
        break;
    }
    if (found.empty()) return found;
    const auto& example = columns_[found[0]].comma.text;
    notes.push_back(fmt::format("{} has decimal commas, so tasks get {} as {}.", file_, printable(example),
                                with_decimal_point(example)));
    return found;
}

void ColumnSurvey::note_strays(Strings& notes) const {
    if (total_line_ > 0) {
        notes.push_back(
            fmt::format("warning: line {} of {} looks like a total, and is a task too.", total_line_, file_));
        return;
    }
    for (const auto& column : columns_) {
        if (column.text.count == 0 || column.text.count * kNumbersToAStray > column.plain.count + column.comma.count)
            continue;
        notes.push_back(fmt::format("warning: line {} of {} has {} for {}, where most rows have a number.",
                                    column.text.line, file_, in_quotes(column.text.text), printable(column.name)));
        return;
    }
}

}  // namespace ferry
