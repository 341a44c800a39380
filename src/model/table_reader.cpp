#include "model/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/table_layout.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/workbook.hpp"

namespace ferry {
namespace {

constexpr std::string_view kOldExcelMagic = "\xd0\xcf\x11\xe0";

// Checks each row under the header, and hands on its named cells.
class RowCutter {
public:
    RowCutter(const TableStart& start, std::string name, const TableTaker& taker, Strings& notes)
        : name_(std::move(name)), taker_(taker), is_sheet_(start.separator() == kNoSeparator) {
        if (start.is_empty()) throw bad_input(name_ + " is empty", taker.form);
        header_ = start.header().cells;
        header_line_ = start.header().line;
        if (start.has_row_names()) header_.emplace(header_.begin());
        Strings names;
        for (std::size_t i = 0; i < header_.size(); ++i) {
            if (header_[i].empty()) continue;
            columns_.push_back(i);
            names.push_back(header_[i]);
        }
        if (std::ranges::all_of(names, looks_numeric))
            throw bad_input(fmt::format("{} has only numbers, so the table has no header", place(header_line_)),
                            taker.form);
        const auto listed = shortened(join(names, ", "), 100);
        if (start.has_title())
            notes.push_back(
                fmt::format("The header is {} ({}); what is above it is left out.", place(header_line_), listed));
        if (start.separator() == ' ')
            notes.push_back(fmt::format("Spaces separate the columns of {}: {}.", name_, listed));
        if (start.has_row_names() && !start.header().is_quoted(0))
            notes.push_back(
                fmt::format("The first column of {} has no name, and is left out as R's row names.", name_));
        taker.take_header(names);
        named_.cells.resize(columns_.size());
        named_.quoted.resize(columns_.size());
    }

    void add(TableRow& row) {
        if (row.line <= header_line_ || is_blank(row)) return;
        check(row);
        row.cells.resize(std::max(row.cells.size(), columns_.back() + 1));
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            named_.cells[i].swap(row.cells[columns_[i]]);
            named_.quoted[i] = row.is_quoted(columns_[i]);
        }
        named_.line = row.line;
        taker_.take_row(named_);
    }

    void finish() const {
        if (named_.line == 0) throw bad_input(name_ + " has a header and no rows", taker_.form);
    }

    [[nodiscard]] std::string place(std::size_t line) const {
        return fmt::format("{} {} of {}", is_sheet_ ? "row" : "line", line, name_);
    }

private:
    void check(const TableRow& row) const {
        const auto misfit = misfit_of(row.cells, header_, is_sheet_);
        if (misfit == Misfit::none) return;
        if (misfit == Misfit::unnamed) {
            throw bad_input(place(row.line) + " has a value in a column that has no name",
                            fmt::format("name each column in the header, {}", place(header_line_)));
        }
        auto advice = std::string("give every row one value a column");
        if (!is_sheet_) advice += ", and put quotes around a value that holds the separator";
        if (named_.line == 0) advice += "\nif the header is not the first row, put an empty one above it";
        throw bad_input(fmt::format("{} has {}, but the header names {}", place(row.line),
                                    counted(row.cells.size(), "value"), counted(width_of_header(header_), "column")),
                        advice);
    }

    std::string name_;
    const TableTaker& taker_;
    bool is_sheet_;
    Strings header_;
    std::size_t header_line_ = 0;
    std::vector<std::size_t> columns_;
    TableRow named_;
};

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

TableStart start_of_text(std::string_view& text, const std::string& name, const TableTaker& taker, Strings& notes) {
    // Excel's way to name the separator. Saved again, the line has quotes, or separators after it.
    if (const auto line = text.substr(0, text.find('\n'));
        line.size() > 4 && starts_with_any(line, {"sep=", "\"sep="})) {
        text.remove_prefix(line.size());
        const auto named = line.substr(line.find('=') + 1, 1);
        return start_with(named.empty() ? ',' : named[0], text, taker);
    }
    for (const char separator : std::string_view("\t;,|")) {
        if (auto start = start_with(separator, text, taker); has_columns(start)) return start;
    }
    const char separator = separator_in_first_row(text);
    if (auto spaced = start_with(' ', text, taker); separator == ',' && has_columns(spaced) && !spaced.has_title()) {
        const auto numbers = spaced.first_numeric_column();
        if (spaced.header().is_quoted(0) || spaced.has_known_names() || numbers == 0U ||
            (numbers && spaced.columns() > 2))
            return spaced;
        notes.push_back(fmt::format("{} is read as one column. If it has several, separate them with commas.", name));
    }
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
    const auto start = start_of_text(text, file.name, taker, reading.notes);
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
