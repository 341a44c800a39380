#include "model/command_template.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "model/sweep.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

bool looks_like_name(std::string_view text) {
    const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 0x80; };
    return !text.empty() && std::ranges::all_of(text, fits);
}

// What stands between the opening brace that `text` starts with and the next closing one.
std::optional<std::string_view> braced(std::string_view text) {
    const auto end = text.find_first_of("{}", 1);
    if (!text.starts_with('{') || end == std::string_view::npos || text[end] != '}') return {};
    return text.substr(1, end - 1);
}

void refuse_near_miss(std::string_view inside, Strings names) {
    if (!looks_like_name(inside)) return;
    names.emplace_back("task");
    if (const auto meant = near_miss(inside, names)) {
        throw bad_input(fmt::format("there is no parameter {{{}}}", inside),
                        fmt::format("{{{}}}, or {{{{{}}}}} for the text itself", *meant, inside));
    }
}

}  // namespace

CommandTemplate::Word CommandTemplate::parse(std::string_view word, const Strings& names) {
    Word pieces(1);
    for (std::size_t at = 0; at < word.size();) {
        const auto rest = word.substr(at);
        const bool for_shell = at > 0 && word[at - 1] == '$';
        const auto escaped = rest.starts_with("{{") ? braced(rest.substr(1)) : std::nullopt;
        if (!for_shell && escaped && rest.substr(escaped->size() + 2).starts_with("}}") &&
            (looks_like_name(*escaped) || std::ranges::count(names, *escaped) > 0)) {
            pieces.back().text += rest.substr(1, escaped->size() + 2);
            at += escaped->size() + 4;
            continue;
        }
        if (const auto inside = for_shell ? std::nullopt : braced(rest)) {
            const auto found = std::ranges::find(names, *inside);
            if (found != names.end() || *inside == "task") {
                pieces.push_back({.kind = found == names.end() ? Kind::task : Kind::value,
                                  .value = static_cast<std::size_t>(found - names.begin())});
                pieces.emplace_back();
                at += inside->size() + 2;
                continue;
            }
            refuse_near_miss(*inside, names);
        }
        pieces.back().text += word[at++];
    }
    return pieces;
}

CommandTemplate::CommandTemplate(const Spec& spec) {
    const auto names = parameter_names(spec.axes);
    for (const auto& word : spec.launcher) words_.push_back({{.text = word}});

    std::vector<Word> appended;
    std::size_t column = 0;
    for (const auto& axis : spec.axes) {
        for (std::size_t i = 0; i < axis.names.size(); ++i) {
            const Word value{{.kind = Kind::value, .value = column++}};
            if (!axis.is_index) (axis.holds_commands ? words_ : appended).push_back(value);
        }
    }
    bool names_a_parameter = false;
    for (const auto& word : spec.words) {
        words_.push_back(parse(word, names));
        names_a_parameter |= std::ranges::count(words_.back(), Kind::value, &Piece::kind) > 0;
    }
    if (!names_a_parameter) words_.insert(words_.end(), appended.begin(), appended.end());
}

Strings CommandTemplate::fill(TaskId task, const Strings& values) const {
    Strings line(words_.size());
    for (std::size_t i = 0; i < words_.size(); ++i) {
        for (const auto& piece : words_[i]) {
            switch (piece.kind) {
                case Kind::text: line[i] += piece.text; break;
                case Kind::value: line[i] += values.at(piece.value); break;
                case Kind::task: line[i] += std::to_string(task); break;
            }
        }
    }
    return line;
}

}  // namespace ferry
