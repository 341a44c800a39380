#include "scheduler/scripts/lines.hpp"

#include "util/encoding.hpp"

namespace ferry::scripts {
namespace {

constexpr Syntax kSyntaxes[] = {
    {.kind = "slurm", .prefix = "#SBATCH", .read = read_sbatch, .flags = "--exclusive", .joins = true},
    {.kind = "gridengine",
     .prefix = "#$",
     .read = read_gridengine,
     .flags = "-cwd -V -soft -hard",
     .reads_on = true,
     .starts_home = true},
    {.kind = "pbs", .prefix = "#PBS", .read = read_pbs, .flags = "-V", .may_be_indented = true, .starts_home = true},
    {.kind = "lsf", .prefix = "#BSUB", .read = read_bsub, .flags = "-B -N -x", .may_be_indented = true, .joins = true}};

std::string_view after_prefix(const Line& line) { return trim(line.text.substr(line.syntax->prefix.size())); }

// Also one that is mistyped. `#$` begins many a comment, so it needs a dash, be it a word processor's.
bool is_directive(std::string_view line, const Syntax& syntax) {
    if (!line.starts_with(syntax.prefix)) return false;
    line.remove_prefix(syntax.prefix.size());
    if (starts_with_any(trim(line), {"-", "\u2013", "\u2014"})) return true;
    return syntax.prefix != "#$" && starts_with_any(line, {" ", "\t"}) && !trim(line).empty() &&
           !trim(line).starts_with('#');
}

Strings words_before_comment(const Line& line) {
    const auto text = after_prefix(line);
    for (std::size_t at = 0; (at = text.find('#', at + 1)) != std::string_view::npos;) {
        if (line.syntax->kind != "slurm" && !contains(" \t", text.substr(at - 1, 1))) continue;
        if (auto words = split_words(text.substr(0, at))) return std::move(*words);
    }
    return Asked::needed(split_words(text), "complete: it leaves a quote open");
}

}  // namespace

std::vector<Line> directive_lines(std::string_view text) {
    if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
    std::vector<Line> lines;
    std::size_t number = 0;
    bool is_late = false;
    bool writes_scripts = false;
    for (const auto line : lines_of(text)) {
        ++number;
        for (const auto& syntax : kSyntaxes) {
            if (!is_directive(trim(line), syntax)) continue;
            const bool is_in_place =
                (syntax.may_be_indented || line.starts_with('#')) && (!is_late || (syntax.reads_on && !writes_scripts));
            lines.push_back({&syntax, number, trim(line), is_late, is_in_place});
        }
        const bool is_command =
            !trim(line).empty() && !trim(line).starts_with('#') && (number > 1 || trim(line) != ":");
        is_late |= is_command;
        writes_scripts |= is_command && contains(line, "<<");
    }
    return lines;
}

const Syntax* chosen_syntax(const std::vector<Line>& lines, const std::string& target) {
    const Syntax* chosen = nullptr;
    for (const auto& line : lines) {
        const bool is_sound = line.counts && after_prefix(line).starts_with('-');
        if (is_sound && (chosen == nullptr || line.syntax->kind == target)) chosen = line.syntax;
    }
    return chosen;
}

std::vector<RawOption> options_on(const Line& line) {
    const auto kind = line.syntax->kind;
    if (starts_with_any(after_prefix(line), {"hetjob", "packjob"}))
        throw Unreadable("one kind of job, and ferry cannot mix several");
    if (!after_prefix(line).starts_with('-')) throw Unreadable("an option, which begins with a plain dash");
    auto options = group_options(words_before_comment(line), kind == "slurm" || kind == "pbs");
    // LSF has longer names too, so only some of its options can be told from a value that is joined to them.
    for (auto& [words] : options) {
        const auto first = words[0];
        const bool is_glued = first.size() > 2 && first != "-Jd" &&
                              (all_digits(first.substr(2, 1)) || contains("qJPR", first.substr(1, 1)));
        if (kind == "lsf" && is_glued && words.size() == 1) words = {first.substr(0, 2), first.substr(2)};
    }
    return options;
}

void check_words(const RawOption& option, const Syntax& syntax) {
    const auto name = option.name();
    const bool stands_alone = name != option.words[0] || std::ranges::count(fields_of(syntax.flags), name) > 0;
    const std::size_t wanted = stands_alone ? 1 : name == "-pe" ? 3 : 2;
    if (option.words.size() < wanted) throw Unreadable("complete: a value is missing");
    if (option.words.size() > wanted)
        throw Unreadable("one option and its value: a comment begins with #, and a value with spaces needs quotes");
}

}  // namespace ferry::scripts
