#include "scheduler/scripts/directives.hpp"

#include <fmt/core.h>

#include <span>

#include "scheduler/scheduler.hpp"
#include "scheduler/scripts/lines.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

using scripts::Asked;
using scripts::Line;
using scripts::Syntax;

// Templates are full of commands that are commented out.
std::string without_comments(std::string_view text) {
    std::string commands;
    for (const auto line : lines_of(text)) {
        if (!trim(line).starts_with('#')) commands.append(line).append("\n");
    }
    return commands;
}

class DirectiveReader {
public:
    DirectiveReader(std::string_view text, const Syntax& syntax, const ScriptReading& reading)
        : text_(without_comments(text)), syntax_(syntax), reading_(reading), is_native_(reading.target == syntax.kind) {
        asked_.reading = &reading;
        asked_.script.dialect = syntax.kind;
    }

    void read(const Line& line) {
        const auto place = fmt::format("{}, line {}", printable(reading_.name), line.number);
        try {
            for (const auto& option : scripts::options_on(line)) {
                const auto rest = syntax_.read(option, asked_);
                if (rest.words != option.words) scripts::check_words(option, syntax_);
                pass_on(rest, place);
            }
        } catch (const scripts::Unreadable& error) {
            throw bad_input(fmt::format("{}: {} is not {}", place, in_quotes(line.text), error.what()),
                            fmt::format("write it as {} takes it, or remove it", product_name(asked_.script.dialect)));
        }
    }

    Directives conclude() {
        scripts::settle_amounts(text_, asked_);
        set_names();
        set_mail();
        auto& script = asked_.script;
        script.uses_id = contains_any(text_, {"JOB_ID", "JOBID"});
        if (asked_.joins_into_errors && !script.errors.empty()) script.output = script.errors;
        script.joins |= syntax_.joins && script.errors.empty();
        if (syntax_.starts_home && script.folder.empty() &&
            !contains_any(text_, {"_O_WORKDIR", "cd /", "cd $", "cd ~", "cd \""})) {
            asked_.notes.push_back(fmt::format("{} would start it in your home folder. ferry starts it in this one.",
                                               product_name(asked_.script.dialect)));
        }
        if (script.folder == ".") script.folder.clear();
        return {script, asked_.choices, asked_.array, asked_.shell, asked_.notes};
    }

private:
    [[nodiscard]] std::string there() const {
        return reading_.target == "local" ? "here" : "on " + product_name(reading_.target);
    }
    void warn(const std::string& text) { asked_.notes.push_back("warning: " + text); }

    void pass_on(const scripts::Rest& rest, const std::string& place) {
        if (rest.words.empty()) return;
        if (is_native_ && !rest.is_moot && rest.words[0].starts_with('-')) {
            asked_.choices["options"].push_back(shell_line(rest.words));
            return;
        }
        warn(fmt::format("{}: {} {} is left out, since it has no equivalent {}", place, syntax_.prefix,
                         printable(join(rest.words, " ")), rest.is_moot ? "in ferry" : there()));
    }

    // A queue's or an account's name means something only where the script was written.
    void set_names() {
        if (!is_native_ || reading_.typed.contains("nodes")) asked_.choices.erase("parallel_environment");
        if (const auto& type = asked_.gpu_type; !type.empty() && asked_.choices.contains("gpus")) {
            is_native_ ? static_cast<void>(asked_.choices["gpus"][0].insert(0, type + ":"))
                       : warn(fmt::format(
                             "the GPU type {} is left out, as another site's name; --gpus TYPE:N gives this site's",
                             printable(type)));
        }
        for (const auto& [key, name] : {std::pair{"queue", asked_.queue}, {"account", asked_.account}}) {
            if (name.empty() || reading_.typed.contains(key)) continue;
            if (is_native_ || reading_.is_known(key, name)) {
                asked_.choices[key] = {name};
            } else {
                warn(fmt::format("the script's {0} {1} is left out, since ferry finds none of that name {2}", key,
                                 printable(name), there()));
            }
        }
    }

    void set_mail() {
        // PBS tells of a failure unless it is told otherwise.
        auto events =
            asked_.mail_on.value_or(syntax_.kind == "pbs" && !asked_.mail.empty() ? Strings{"fail"} : Strings());
        // The mail at the end tells of a failure too.
        if (std::ranges::count(events, "end") > 0) std::erase(events, "fail");
        if (events.empty()) return;
        if (asked_.mail.empty() && reading_.target != "local") asked_.mail = variable("USER");
        if (asked_.mail.empty() || !reading_.can_mail) {
            return warn(fmt::format("the script's mail is left out, since there is no {} here",
                                    asked_.mail.empty() ? "address" : "sendmail"));
        }
        asked_.choices["mail"] = {asked_.mail};
        asked_.choices["mail_on"] = events;
    }

    std::string text_;
    const Syntax& syntax_;
    const ScriptReading& reading_;
    bool is_native_;
    Asked asked_;
};

// One sentence for lines that share a fate.
void note_lines(const std::vector<Line>& lines, const std::string& name, const char* fate, Strings& notes) {
    constexpr std::size_t kMostQuoted = 8;
    if (lines.empty()) return;
    auto text = fmt::format("warning: in {}, {}:", printable(name), fate);
    for (const auto& line : std::span(lines).first(std::min(lines.size(), kMostQuoted))) {
        text += fmt::format("\n  line {}: {}", line.number, printable(line.text));
    }
    if (lines.size() > kMostQuoted) text += fmt::format("\n  and {} more", lines.size() - kMostQuoted);
    notes.push_back(text);
}

}  // namespace

Directives read_directives(std::string_view text, const ScriptReading& reading) {
    const auto lines = scripts::directive_lines(text);
    const auto* syntax = scripts::chosen_syntax(lines, reading.target);
    std::optional<DirectiveReader> reader;
    if (syntax != nullptr) reader.emplace(text, *syntax, reading);
    std::vector<Line> foreign;
    std::vector<Line> skipped;
    std::vector<Line> late;
    for (const auto& line : lines) {
        const bool is_read = reader && line.syntax == syntax && line.counts;
        if (is_read) reader->read(line);
        if (is_read && line.is_late) late.push_back(line);
        if (!is_read) (line.counts && reader ? foreign : skipped).push_back(line);
    }
    auto directives = reader ? reader->conclude() : Directives();
    auto& notes = directives.notes;
    note_lines(foreign, reading.name, "the directives for another scheduler are not read", notes);
    note_lines(skipped, reading.name,
               "these directives are ignored, since each must begin its line, have an option, and stand before the "
               "first command",
               notes);
    note_lines(late, reading.name, "directives after the first command count, as they do on Grid Engine", notes);
    return directives;
}

}  // namespace ferry
