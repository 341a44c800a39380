#include "model/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/csv.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

bool is_blank(const Strings& cells) {
    return std::ranges::all_of(cells, [](const auto& cell) { return cell.empty(); });
}

// Spreadsheets save with semicolons where the comma is the decimal mark, and may say so on a first line.
char take_separator(std::string_view& text) {
    if (text.starts_with("sep=") && text.size() > 5 && text[5] == '\n') {
        const char named = text[4];
        text.remove_prefix(5);
        return named;
    }
    std::string header;
    bool quoted = false;
    for (const char c : text) {
        if (c == '"') quoted = !quoted;
        if (c == '\n' && !quoted && !trim(header).empty()) break;
        if (!quoted) header += c;
    }
    if (contains(trim(header), "\t")) return '\t';
    return contains(header, ";") && !contains(header, ",") ? ';' : ',';
}

// The columns that hold parameters. R's write.csv leaves its row names unnamed, and spreadsheets trail empty columns.
std::vector<std::size_t> named_columns(const Strings& header) {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < header.size(); ++i) {
        if (!header[i].empty()) columns.push_back(i);
    }
    return columns;
}

void check_row(const Strings& cells, const Strings& header, const std::string& name, std::size_t line) {
    const auto last_named = std::ranges::find_if(header.rbegin(), header.rend(), [](auto& h) { return !h.empty(); });
    const auto width = static_cast<std::size_t>(header.rend() - last_named);
    const bool spills = cells.size() > width && !is_blank(Strings(cells.begin() + width, cells.end()));
    if (cells.size() < width || spills) {
        throw bad_input(fmt::format("line {} of {} has {}, but the header names {}", line, name,
                                    counted(cells.size(), "value"), counted(width, "column")),
                        "give every row one value a column, and put quotes around a value that holds the separator\n"
                        "from R's write.table, use row.names = FALSE");
    }
    for (std::size_t i = 1; i < width; ++i) {
        if (header[i].empty() && !cells[i].empty()) {
            throw bad_input(fmt::format("column {} of {} has values but no name", i + 1, name),
                            "name it in the header");
        }
    }
}

std::optional<std::string_view> behind_line_number(std::string_view line) {
    const auto gap = line.find_first_of(" \t");
    if (gap == std::string_view::npos || !all_digits(line.substr(0, gap))) return {};
    return trim(line.substr(gap));
}

}  // namespace

void read_table(std::string bytes, const std::string& name, const std::string& form, const TakeCells& take_header,
                const TakeCells& take_row) {
    const auto decoded = with_unix_line_ends(decode_text(std::move(bytes), name));
    std::string_view text = decoded;
    const char separator = take_separator(text);
    CsvReader reader(text, separator, name);
    Strings header;
    while (is_blank(header)) {
        if (!reader.next(header)) throw bad_input(name + " is empty", form);
    }
    const auto columns = named_columns(header);
    const auto named = [&](const Strings& cells) {
        Strings kept;
        for (const auto column : columns) kept.push_back(cells[column]);
        return kept;
    };
    take_header(named(header));
    bool has_rows = false;
    for (Strings cells; reader.next(cells);) {
        if (is_blank(cells) && !reader.had_quotes()) continue;
        check_row(cells, header, name, reader.line());
        take_row(named(cells));
        has_rows = true;
    }
    if (!has_rows) throw bad_input(name + " has a header and no rows", form);
}

void add_table(Sweep& sweep, std::string bytes, const std::string& name) {
    read_table(
        std::move(bytes), name, "a header of names, then one row a task",
        [&](const Strings& names) { sweep.open_axis(names); }, [&](const Strings& cells) { sweep.add_row(cells); });
}

void add_commands(Sweep& sweep, std::string bytes, const std::string& name) {
    const auto text = with_unix_line_ends(decode_text(std::move(bytes), name));
    auto lines = lines_of(text);
    for (auto& line : lines) line = trim(line);
    std::erase_if(lines, [](auto line) { return line.empty() || line.starts_with('#'); });
    if (lines.empty()) throw bad_input(name + " holds no command", "one command a line");
    const bool numbered = std::ranges::all_of(lines, [](auto line) { return behind_line_number(line).has_value(); });
    sweep.open_axis({"command"}, true);
    for (const auto line : lines) {
        sweep.add_row({std::string(numbered ? behind_line_number(line).value_or(line) : line)});
    }
}

}  // namespace ferry
