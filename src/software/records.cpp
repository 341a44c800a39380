#include "software/records.hpp"

#include <algorithm>

namespace ferry {
namespace {

constexpr std::string_view kPlain = "\\\t\n\r";
constexpr std::string_view kEscapes = "\\tnr";

std::string unescaped(std::string_view field) {
    std::string plain;
    for (std::size_t i = 0; i < field.size(); ++i) {
        const auto escape = field[i] == '\\' && i + 1 < field.size() ? kEscapes.find(field[i + 1]) : std::string::npos;
        plain += escape == std::string::npos ? field[i] : kPlain[escape];
        if (escape != std::string::npos) ++i;
    }
    return plain;
}

}  // namespace

const std::string& Fields::operator[](std::size_t index) const {
    static const std::string nothing;
    return index < values.size() ? values[index] : nothing;
}

Strings Fields::from(std::size_t index) const {
    return {values.begin() + static_cast<std::ptrdiff_t>(std::min(index, values.size())), values.end()};
}

Records Records::parse(std::string_view output) {
    Records records;
    for (const auto line : lines_of(output)) {
        if (!line.starts_with(kMark)) continue;
        auto& row = records.rows_.emplace_back();
        for (const auto field : split(line.substr(kMark.size()), '\t')) row.push_back(unescaped(field));
    }
    return records;
}

void Records::add(std::string kind, Strings fields) {
    fields.insert(fields.begin(), std::move(kind));
    rows_.push_back(std::move(fields));
}

void Records::add(const Records& more) { rows_.insert(rows_.end(), more.rows_.begin(), more.rows_.end()); }

std::vector<Fields> Records::all(std::string_view kind) const {
    std::vector<Fields> found;
    for (const auto& row : rows_) {
        if (!row.empty() && row[0] == kind) found.push_back({{row.begin() + 1, row.end()}});
    }
    return found;
}

Strings Records::values(std::string_view kind) const {
    Strings found;
    for (const auto& fields : all(kind)) found.push_back(fields[0]);
    return found;
}

std::string Records::value(std::string_view kind) const { return Fields{values(kind)}[0]; }

bool Records::has(std::string_view kind) const {
    return std::ranges::any_of(rows_, [&](const Strings& row) { return !row.empty() && row[0] == kind; });
}

std::string Records::text(std::string_view mark) const {
    std::string text;
    for (const auto& row : rows_) {
        text += mark;
        for (const auto& field : row) {
            for (const char c : field) {
                const auto plain = kPlain.find(c);
                plain == std::string::npos ? text += c : text.append(1, '\\') += kEscapes[plain];
            }
            text += &field == &row.back() ? '\n' : '\t';
        }
    }
    return text;
}

}  // namespace ferry
