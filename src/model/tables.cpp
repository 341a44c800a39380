#include "model/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/column_survey.hpp"
#include "model/table_reader.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

// Linux passes no argument or variable over 128K.
constexpr Bytes kLongestValue = 120 * kKiB;

void check_length(std::string_view value, std::size_t line, const std::string& name) {
    if (value.size() <= kLongestValue) return;
    throw bad_input(fmt::format("line {} of {} has a value longer than {}, which no program can be given", line, name,
                                format_size(kLongestValue)),
                    "keep it in a file, and give the task that file's name");
}

std::optional<std::string_view> behind_line_number(std::string_view line) {
    const auto gap = line.find_first_of(" \t");
    if (gap == std::string_view::npos || !all_digits(line.substr(0, gap))) return {};
    return trim(line.substr(gap));
}

void write_decimal_points(Sweep& sweep, const std::vector<std::size_t>& columns) {
    const auto axis = std::move(sweep.axes.back());
    const auto text = sweep.rows.substr(axis.blocks[0]);
    sweep.axes.pop_back();
    sweep.rows.resize(axis.blocks[0]);
    sweep.open_axis(axis.names);
    Strings cells(axis.names.size());
    for (std::size_t at = 0; at < text.size();) {
        for (auto& cell : cells) at += (cell = &text[at]).size() + 1;
        for (const auto column : columns) cells[column] = with_decimal_point(cells[column]);
        sweep.add_row(cells);
    }
}

}  // namespace

Strings add_table(Sweep& sweep, const SavedFile& file, DecimalMark mark) {
    ColumnSurvey survey(file.name, {});
    const auto take_header = [&](const Strings& names) {
        sweep.open_axis(names);
        survey = ColumnSurvey(file.name, names);
    };
    // A workbook can repeat a long text at no cost, and a byte of Windows-1252 can become three.
    const auto most = sweep.rows.size() + (3 * kTableLimits.size);
    const auto take_row = [&](const TableRow& row) {
        for (const auto& cell : row.cells) check_length(cell, row.line, file.name);
        if (sweep.rows.size() > most) throw bad_input(file.name + " holds too much text", "split it");
        survey.add(row);
        sweep.add_row(row.cells);
    };
    auto reading = read_table(file, {"a header of names, then one row a task", {}, take_header, take_row});
    const auto decimals = survey.decimal_columns(mark, reading.has_semicolons, reading.notes);
    if (!decimals.empty()) write_decimal_points(sweep, decimals);
    survey.note_strays(reading.notes);
    return std::move(reading.notes);
}

Strings add_commands(Sweep& sweep, const SavedFile& file) {
    const auto text = with_unix_line_ends(decode_text(file.bytes, file.name));
    auto lines = lines_of(text);
    for (std::size_t i = 0; i < lines.size(); ++i) check_length(lines[i] = trim(lines[i]), i + 1, file.name);
    std::erase_if(lines, [](auto line) { return line.empty() || line.starts_with('#'); });
    if (lines.empty()) throw bad_input(file.name + " holds no command", "one command a line");
    const bool numbered = std::ranges::all_of(lines, [](auto line) { return behind_line_number(line).has_value(); });
    sweep.open_axis({"command"}, true);
    for (const auto line : lines) {
        sweep.add_row({std::string(numbered ? behind_line_number(line).value_or(line) : line)});
    }
    const auto doubt = doubt_about_encoding(file.bytes, file.name);
    return doubt ? Strings{*doubt} : Strings();
}

}  // namespace ferry
