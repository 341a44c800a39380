#include "util/workbook.hpp"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr Bytes kLargestSheet = kGiB;
constexpr Bytes kLargestStrings = 256 * kMiB;
constexpr Bytes kLargestIndex = 32 * kMiB;
constexpr Bytes kLongestRow = kMiB;

bool is_set(std::string_view flag) { return flag == "1" || flag == "true"; }

// From 0, for a place such as `AB12`.
std::size_t column_of(std::string_view place) {
    std::size_t column = 0;
    for (const char letter : place.substr(0, 4)) {
        if (letter >= 'A' && letter <= 'Z') column = (column * 26) + static_cast<std::size_t>(letter - 'A') + 1;
    }
    return column - 1;
}

std::size_t row_of(std::string_view place) {
    return to_number<std::size_t>(place.substr(place.find_last_not_of("0123456789") + 1)).value_or(0);
}

// What XML cannot hold is spelt as in `_x000D_`.
std::string unescaped(std::string text) {
    for (auto at = text.find("_x"); at != std::string::npos; at = text.find("_x", at + 1)) {
        std::uint32_t code = 0;
        if (at + 6 >= text.size() || text[at + 6] != '_' || !absl::SimpleHexAtoi(text.substr(at + 2, 4), &code) ||
            code == 0 || code >= 0xd800)
            continue;
        std::string character;
        utf8::append(static_cast<char32_t>(code), character);
        text.replace(at, 7, character);
    }
    return replaced(std::move(text), "\r\n", "\n");
}

// Text may come in several runs, and with a phonetic reading that is no part of it.
struct RichText {
    std::string text;
    bool is_phonetic = false;

    void open(std::string_view tag) { is_phonetic |= tag == "rPh"; }
    void close(std::string_view tag, std::string_view content) {
        if (tag == "rPh") is_phonetic = false;
        if ((tag == "t" || tag == "v") && !is_phonetic && text.size() <= kLongestRow) text += content;
    }
};

}  // namespace

Workbook::Workbook(std::string_view bytes, const std::string& name) : name_(name), archive_(bytes, name) {
    if (!archive_.size_of("xl/workbook.xml"))
        throw bad_input(name + " is a zip archive, but no .xlsx workbook", "save the table as .xlsx or CSV");
    std::map<std::string, std::string> members;  // by id, and by kind
    read_part("xl/_rels/workbook.xml.rels", kLargestIndex, [&](const XmlTag& tag) {
        const auto member = tidy_path(absolute_path(std::string(tag["Target"]), "/xl")).substr(1);
        members[std::string(tag["Id"])] = members["/" + base_name(std::string(tag["Type"]))] = member;
    });
    read_part("xl/workbook.xml", kLargestIndex, [&](const XmlTag& tag) {
        if (tag.name() == "workbookPr") counts_from_1904_ |= is_set(tag["date1904"]);
        if (tag.name() == "sheet")
            sheets_.push_back(
                {std::string(tag["name"]), members[std::string(tag["id"])], contains(tag["state"], "idden")});
    });
    if (archive_.size_of(members["/sharedStrings"])) read_strings(members["/sharedStrings"]);
    if (archive_.size_of(members["/styles"])) read_formats(members["/styles"]);
}

void Workbook::read_part(const std::string& member, Bytes limit, XmlStream::Open open, XmlStream::Close close,
                         const bool* is_done) {
    if (archive_.size_of(member) > limit) {
        throw bad_input(fmt::format("{} unpacks to more than {}, the most that ferry reads", name_, format_size(limit)),
                        "save the table as CSV, or split it");
    }
    XmlStream xml(name_, std::move(open), close ? std::move(close) : [](auto, auto) {});
    const auto goes_on = [&] { return is_done == nullptr || !*is_done; };
    archive_.read(member, [&](std::string_view portion) {
        xml.add(portion);
        return goes_on();
    });
    if (goes_on()) xml.add({}, true);
}

void Workbook::read_strings(const std::string& member) {
    RichText rich;
    read_part(
        member, kLargestStrings, [&](const XmlTag& tag) { rich.open(tag.name()); },
        [&](std::string_view tag, std::string_view text) {
            rich.close(tag, text);
            if (tag != "si") return;
            strings_ += unescaped(std::exchange(rich.text, {}));
            string_starts_.push_back(strings_.size());
        });
}

void Workbook::read_formats(const std::string& member) {
    std::map<unsigned, CellFormat> own;
    bool is_of_cells = false;
    read_part(
        member, kLargestIndex,
        [&](const XmlTag& tag) {
            const auto id = to_number<unsigned>(tag["numFmtId"]).value_or(0);
            is_of_cells |= tag.name() == "cellXfs";
            if (tag.name() == "numFmt") own.emplace(id, CellFormat(id, tag["formatCode"].substr(0, 255)));
            if (tag.name() == "xf" && is_of_cells) formats_.push_back(own.contains(id) ? own[id] : CellFormat(id, ""));
        },
        [&](std::string_view tag, auto /*text*/) { is_of_cells &= tag != "cellXfs"; });
}

std::string Workbook::text_of(std::string_view type, std::size_t style, std::string value) const {
    if (type == "b") return is_set(value) ? "TRUE" : "FALSE";
    if (type == "s") {
        const auto index = to_number<std::size_t>(value);
        if (!index || *index >= string_starts_.size() - 1)
            throw bad_input(name_ + " is damaged: a cell's text is missing", "open it, and save it again");
        return strings_.substr(string_starts_[*index], string_starts_[*index + 1] - string_starts_[*index]);
    }
    const auto number = type.empty() || type == "n" ? to_number<double>(value) : std::nullopt;
    if (!number) return unescaped(std::move(value));
    // A long whole number is an id, which a program has written exactly.
    if (all_digits(value) && value.size() > 15) return value;
    return (style < formats_.size() ? formats_[style] : CellFormat()).text_of(*number, counts_from_1904_);
}

SheetOddities Workbook::read(const Sheet& sheet, const std::function<bool(TableRow&)>& take) {
    SheetOddities oddities;
    TableRow row;
    RichText value;
    std::string type;
    std::size_t style = 0;
    std::size_t column = 0;
    std::size_t length = 0;
    bool is_hidden = false;
    bool is_formula = false;
    bool is_done = false;
    const auto open = [&](const XmlTag& tag) {
        value.open(tag.name());
        if (tag.name() == "c") {
            if (!tag["r"].empty()) column = column_of(tag["r"]);
            type = tag["t"];
            style = to_number<std::size_t>(tag["s"]).value_or(0);
            is_formula = false;
            value = {};
        } else if (tag.name() == "f") {
            is_formula = true;
        } else if (tag.name() == "row") {
            row.cells.clear();
            row.line = to_number<std::size_t>(tag["r"]).value_or(row.line + 1);
            is_hidden = is_set(tag["hidden"]);
            column = length = 0;
        } else if (const auto range = tag["ref"]; tag.name() == "mergeCell") {
            const auto top = row_of(range.substr(0, range.find(':')));
            if (row_of(range) > top) oddities.merged = std::max(oddities.merged, top);
        }
    };
    const auto keep_cell = [&] {
        if (value.text.empty()) {
            if (is_formula && type != "str") oddities.uncalculated = row.line;
            return;
        }
        const auto text = text_of(type, style, std::move(value.text));
        length += text.size();
        if (column >= kMostColumns || length > kLongestRow) {
            throw bad_input(fmt::format("row {} of {} is longer than {} or {} columns, the most that ferry reads",
                                        row.line, name_, format_size(kLongestRow), with_commas(kMostColumns)),
                            "keep long values in files, and put their names in the table");
        }
        if (trim(text).empty()) return;
        row.cells.resize(std::max(row.cells.size(), column + 1));
        row.cells[column] = trim(text);
    };
    const auto close = [&](std::string_view tag, std::string_view text) {
        if (is_done) return;
        value.close(tag, text);
        if (tag == "c") {
            keep_cell();
            ++column;
        } else if (tag == "row" && !row.cells.empty()) {
            if (is_hidden) oddities.hidden = row.line;
            is_done = !take(row);
        }
    };
    read_part(sheet.member, kLargestSheet, open, close, &is_done);
    return oddities;
}

}  // namespace ferry
