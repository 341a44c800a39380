#include "model/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/row_cutter.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/workbook.hpp"

namespace ferry {
namespace {

constexpr std::string_view kOldExcelMagic = "\xd0\xcf\x11\xe0";

// A quote that is wrong ends the sample: it is reported when the table is read.
TableStart start_with(char separator, std::string_view text, const TableTaker& taker) {
    TableStart start(separator, taker.known_names);
    try {
        CsvReader reader(text, separator, "");
        for (TableRow row; reader.next(row) && start.add(row);) {}
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see above
    }
    if (!start.is_empty()) start.find_header();
    return start;
}

bool has_columns(const TableStart& start) {
    return !start.is_empty() &&
           (start.has_known_names() || (start.fits() && (start.columns() > 1 || start.has_row_names())));
}

// Where the rows suit no separator, or there is one column.
char separator_in_first_row(std::string_view text) {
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

// Whether a table that was taken for one column looks as if it had more.
bool hides_columns(const TableStart& start) {
    const auto values = start.first_values();
    if (values.empty() || start.header().cells.size() > 1 || start.header().is_quoted(0)) return false;
    const auto words = fields_of(start.header().cells[0]).size();
    return (words > 1 && fields_of(values[0]).size() >= words) || fields_of(values[0], "\t;").size() > 2;
}

bool is_separated_by_spaces(const TableStart& start) {
    if (start.is_empty() || start.has_title()) return false;
    if (start.columns() > 1 && start.header().is_quoted(0)) return true;
    const auto numbers = start.first_numeric_column();
    return has_columns(start) && (start.header().is_quoted(0) || start.has_known_names() || numbers == 0U ||
                                  (numbers && start.columns() > 2));
}

TableStart start_of_text(std::string_view& text, const TableTaker& taker) {
    // Excel's way to name the separator. Saved again, the line has quotes, or separators after it.
    if (const auto line = text.substr(0, text.find('\n'));
        line.size() > 4 && starts_with_any(line, {"sep=", "\"sep="})) {
        text.remove_prefix(line.size());
        const auto named = line.substr(line.find('=') + 1, 1);
        return start_with(named.empty() ? ',' : named[0], text, taker);
    }
    // A separator that suits every row goes before one that needs a title to be passed over.
    std::optional<TableStart> under_title;
    for (const char separator : std::string_view("\t;,|")) {
        auto start = start_with(separator, text, taker);
        if (!has_columns(start)) continue;
        if (!start.has_title()) return start;
        if (!under_title) under_title = std::move(start);
    }
    if (under_title) return *under_title;
    const char separator = separator_in_first_row(text);
    if (auto spaced = start_with(' ', text, taker); separator == ',' && is_separated_by_spaces(spaced)) return spaced;
    auto start = start_with(separator, text, taker);
    // One column of numbers with decimal commas has no semicolon to show it.
    if (start.is_empty() || start.fits() || start.header().cells.size() > 1) return start;
    if (auto lone = start_with(';', text, taker); lone.fits() && lone.first_numeric_column()) return lone;
    return start;
}

TableReading read_text(const SavedFile& file, const TableTaker& taker) {
    const auto decoded = with_unix_line_ends(decode_text(file.bytes, file.name));
    std::string_view text = decoded;
    TableReading reading;
    const auto start = start_of_text(text, taker);
    if (auto doubt = doubt_about_encoding(file.bytes, file.name)) reading.notes.push_back(std::move(*doubt));
    if (hides_columns(start))
        reading.notes.push_back(file.name + " is read as one column. If it has several, give it a header with commas.");
    reading.has_semicolons = start.separator() == ';';
    CsvReader reader(text, start.separator(), file.name);
    TableRow row;
    // What made the sample empty may be a quote, and then this throws.
    while (start.is_empty() && reader.next(row)) {}
    RowCutter cutter(start, file.name, taker, reading.notes);
    while (reader.next(row)) cutter.add(row);
    cutter.finish();
    return reading;
}

struct SheetStart {
    const Sheet* sheet;
    TableStart start;
};

// The one that is named, or else the first that looks like a table, since a cover page may come before it.
SheetStart choose_sheet(Workbook& book, const SavedFile& file, const TableTaker& taker, Strings& notes) {
    std::vector<SheetStart> filled;
    Strings names;
    for (const auto& sheet : book.sheets()) {
        if (!sheet.is_hidden) names.push_back(in_quotes(sheet.name));
        if (file.sheet.empty() ? sheet.is_hidden : lowercase(sheet.name) != lowercase(file.sheet)) continue;
        TableStart start(kNoSeparator, taker.known_names);
        book.read(sheet, [&](const TableRow& row) { return start.add(row); });
        if (!start.is_empty()) start.find_header();
        if (!file.sheet.empty()) return {&sheet, start};
        if (!start.is_empty()) filled.push_back({&sheet, start});
    }
    if (!file.sheet.empty())
        throw bad_input(file.name + " has no sheet " + in_quotes(file.sheet), "one of " + join(names, ", "));
    if (filled.empty()) throw bad_input(file.name + " is empty", taker.form);
    auto chosen = std::ranges::find_if(filled, [&](const SheetStart& one) {
        if (!taker.known_names.empty()) return one.start.has_known_names();
        const bool is_prose = contains(one.start.header().cells.back(), " ") && !one.start.first_numeric_column();
        return one.start.fits() && (one.start.columns() > 1 || !is_prose);
    });
    if (chosen == filled.end()) chosen = filled.begin();
    if (filled.size() > 1) {
        notes.push_back(fmt::format("{0} has the sheets {1}, and {2} is read. For another, write {0}:SHEET.", file.name,
                                    join(names, ", "), in_quotes(chosen->sheet->name)));
    }
    return *chosen;
}

TableReading read_workbook(const SavedFile& file, const TableTaker& taker) {
    Workbook book(file.bytes, file.name);
    TableReading reading;
    const auto [sheet, start] = choose_sheet(book, file, taker, reading.notes);
    RowCutter cutter(start, file.name, taker, reading.notes);
    const auto oddities = book.read(*sheet, [&](TableRow& row) {
        cutter.add(row);
        return true;
    });
    const auto header = start.header().line;
    if (oddities.uncalculated > header) {
        throw bad_input(cutter.place(oddities.uncalculated) + " has a formula that was never calculated",
                        "open it in a spreadsheet program, and save it");
    }
    if (oddities.merged > header) {
        throw bad_input(cutter.place(oddities.merged) + " has a cell that is merged with the one below",
                        "unmerge it, and give each row its own value");
    }
    if (oddities.hidden > header)
        reading.notes.push_back(fmt::format("Hidden rows count too, such as {}.", cutter.place(oddities.hidden)));
    cutter.finish();
    return reading;
}

}  // namespace

TableReading read_table(const SavedFile& file, const TableTaker& taker) {
    if (file.bytes.starts_with(kOldExcelMagic)) {
        throw bad_input(file.name + " is an old .xls workbook, or one with a password",
                        "save it as .xlsx with no password, or as CSV");
    }
    return file.bytes.starts_with(kZipMagic) ? read_workbook(file, taker) : read_text(file, taker);
}

}  // namespace ferry
