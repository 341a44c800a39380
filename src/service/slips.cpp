#include "service/slips.hpp"

#include <fmt/core.h>

#include "util/file.hpp"

namespace ferry {
namespace {

// `1980:2017` is a range in R, and `1980-2017` in Slurm.
void note_foreign_range(const std::string& each, Strings& notes) {
    const auto name = each.substr(0, each.find('='));
    const auto values = each.substr(name.size() + 1);
    for (const char mark : {':', '-'}) {
        const auto ends = split(values, mark);
        if (ends.size() != 2 || !all_digits(ends[0]) || !all_digits(ends[1])) continue;
        notes.push_back(fmt::format("{} is one value. For a range, write {}={}..{}", printable(each), printable(name),
                                    ends[0], ends[1]));
    }
}

// In R a space follows each comma. Unquoted, it also ends the list.
void note_spaced_list(const std::string& each, Strings& notes) {
    const auto values = split_list(std::string_view(each).substr(each.find('=') + 1));
    const auto is_padded = [](const std::string& value) { return trim(value) != value; };
    if (values.size() < 2 || !(values.back().empty() || std::ranges::any_of(values, is_padded))) return;
    notes.push_back(fmt::format("{} has {}. Write a list with no spaces, as in year=1980,1981", in_quotes(each),
                                values.back().empty() ? "an empty last value" : "values that keep their spaces"));
}

void note_placeholders(const Draft& draft, Strings& notes) {
    const auto& spec = draft.spec;
    const bool lines = std::ranges::any_of(spec.axes, &Axis::holds_commands);
    const auto program = base_name(spec.words[0]);
    const bool shell_line = (program == "bash" || program == "sh") && spec.words.size() > 2 && spec.words[1] == "-c";
    if (!lines && !shell_line) return;
    for (const auto& name : parameter_names(spec.axes)) {
        if (!contains(lines ? draft.rows : spec.words[2], "{" + name + "}")) continue;
        notes.push_back(fmt::format("{{{0}}} {1}. Use \"$FERRY_PARAM_{0}\".", printable(name),
                                    lines ? "is not replaced in --commands" : "will be read by the shell as code"));
    }
    if (lines && contains(draft.rows, "{task}")) {
        notes.emplace_back("{task} is not replaced in --commands. Use $FERRY_TASK.");
    }
}

}  // namespace

Strings likely_slips(const RunRequest& request, const Draft& draft) {
    Strings notes;
    for (const auto& source : request.sources) {
        if (source.kind != Source::Kind::each) continue;
        note_foreign_range(source.text, notes);
        note_spaced_list(source.text, notes);
    }
    note_placeholders(draft, notes);
    return notes;
}

}  // namespace ferry
