#include "util/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "util/error.hpp"

namespace ferry {

CsvReader::CsvReader(std::string_view text, char separator, std::string name)
    : rest_(text), separator_(separator), name_(std::move(name)) {}

bool CsvReader::next(TableRow& row) {
    if (rest_.empty()) return false;
    row.cells.clear();
    row.quoted.clear();
    row.line = next_line_;
    for (bool more = true; more;) {
        if (row.cells.size() == kMostColumns) {
            throw bad_input(fmt::format("line {} of {} has over {} columns, the most that ferry reads", row.line, name_,
                                        with_commas(kMostColumns)),
                            "one task a row, and one parameter a column");
        }
        skip_spaces();
        row.quoted.push_back(rest_.starts_with('"'));
        row.cells.push_back(row.quoted.back() ? quoted_cell() : bare_cell());
        skip_spaces();
        more = !rest_.empty() && rest_[0] != '\n';
        if (!rest_.empty() && (!more || separator_ != ' ')) rest_.remove_prefix(1);
    }
    ++next_line_;
    return true;
}

void CsvReader::skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
}

std::string CsvReader::bare_cell() {
    std::size_t length = 0;
    while (length < rest_.size() && rest_[length] != separator_ && rest_[length] != '\n') ++length;
    const auto cell = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return std::string(trim(cell));
}

std::string CsvReader::quoted_cell() {
    constexpr const char* kRule = R"(put the whole value in quotes, and double each quote inside it: "a ""b"" c")"
                                  "\nfrom R, write.csv does so, and write.table does not";
    std::string cell;
    for (;;) {
        const auto close = rest_.find('"', 1);
        if (close == std::string_view::npos) {
            throw bad_input(fmt::format("{} line {}: a quote is never closed", name_, next_line_), kRule);
        }
        cell += rest_.substr(1, close - 1);
        rest_.remove_prefix(close + 1);
        if (!rest_.starts_with('"')) break;
        cell += '"';
    }
    next_line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    if (separator_ != ' ') skip_spaces();
    if (!rest_.empty() && rest_[0] != separator_ && rest_[0] != '\n') {
        throw bad_input(fmt::format("{} line {}: text follows a closing quote", name_, next_line_), kRule);
    }
    return cell;
}

std::string spreadsheet_text(const std::string& text) {
    const auto is_letter = [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; };
    const auto lower = lowercase(text);
    const auto word =
        lower.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(lower, is_letter) - lower.begin()));
    // Such as `mar1` or `sept-2`.
    const bool is_date =
        word.size() >= 3 && word.size() < lower.size() &&
        lower.find_first_not_of("0123456789 -/.", word.size()) == std::string::npos &&
        contains(" january february march april may june july august september october november december", " " + word);
    const bool is_plain_number = all_digits(text) && text.size() < 10 && (text[0] != '0' || text.size() == 1);
    const bool begins_safely = is_plain_number || !word.empty() || text.empty() ||
                               static_cast<unsigned char>(text[0]) >= 0x80 || text.starts_with("(u") || text[0] == '_';
    const auto cell = begins_safely && !is_date && lower != "true" && lower != "false" ? text : "'" + text;
    return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + replaced(cell, "\"", "\"\"") + '"';
}

}  // namespace ferry
