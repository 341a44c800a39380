#include "scheduler/scripts/directives.hpp"

#include <fmt/core.h>

#include <span>

#include "scheduler/scheduler.hpp"
#include "scheduler/scripts/asked.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

using scripts::Asked;
using scripts::Each;

struct Syntax {
    const char* kind;
    std::string_view prefix;
    scripts::Rest (*read)(const RawOption&, Asked&);
    bool glues;        // a value to a letter
    bool reads_on;     // past the first command
    bool starts_home;  // unless the script says otherwise
    bool joins;        // errors and output, unless both are named
};

constexpr Syntax kSyntaxes[] = {{"slurm", "#SBATCH", scripts::read_sbatch, true, false, false, true},
                                {"gridengine", "#$", scripts::read_gridengine, false, true, true, false},
                                {"pbs", "#PBS", scripts::read_pbs, true, false, true, false},
                                {"lsf", "#BSUB", scripts::read_bsub, false, false, false, true}};

struct Line {
    const Syntax* syntax = nullptr;
    std::size_t number = 0;
    std::string_view text;
    bool is_late = false;
};

std::vector<Line> directive_lines(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::vector<Line> lines;
    std::size_t number = 0;
    bool is_late = false;
    for (const auto line : lines_of(text)) {
        ++number;
        for (const auto& syntax : kSyntaxes) {
            if (line.starts_with(syntax.prefix) && trim(line.substr(syntax.prefix.size())).starts_with('-')) {
                lines.push_back({&syntax, number, trim(line), is_late});
            }
        }
        is_late |= !trim(line).empty() && !trim(line).starts_with('#');
    }
    return lines;
}

// A script may speak to several schedulers. One whose directives are all late writes job scripts, and is none.
const Syntax* chosen_syntax(const std::vector<Line>& lines, const std::string& target) {
    const Syntax* chosen = nullptr;
    for (const auto& line : lines) {
        if (!line.is_late && (chosen == nullptr || line.syntax->kind == target)) chosen = line.syntax;
    }
    return chosen;
}

Strings words_before_comment(std::string_view text) {
    for (std::size_t at = 0; (at = text.find('#', at + 1)) != std::string_view::npos;) {
        const auto words = contains(" \t", text.substr(at - 1, 1)) ? split_words(text.substr(0, at)) : std::nullopt;
        if (words) return *words;
    }
    return Asked::needed(split_words(text), "complete: it leaves a quote open");
}

class Reader {
public:
    Reader(std::string_view text, const Syntax& syntax, const ScriptReading& reading)
        : text_(text), syntax_(syntax), reading_(reading), is_native_(reading.target == syntax.kind) {
        asked_.reading = &reading;
        asked_.script.dialect = syntax.kind;
    }

    void read(const Line& line) {
        const auto place = fmt::format("{}, line {}", printable(reading_.name), line.number);
        try {
            for (const auto& option :
                 group_options(words_before_comment(line.text.substr(syntax_.prefix.size())), syntax_.glues)) {
                pass_on(syntax_.read(option, asked_), place);
            }
        } catch (const scripts::Unreadable& error) {
            throw bad_input(fmt::format("{}: {} is not {}", place, in_quotes(line.text), error.what()),
                            fmt::format("write it as {} takes it, or remove it", product_name(syntax_.kind)));
        }
    }

    Directives conclude() {
        set_cores();
        set_amounts();
        set_names();
        set_mail();
        auto& script = asked_.script;
        if (asked_.joins_into_errors) script.output = script.errors;
        script.joins |= syntax_.joins && script.errors.empty();
        if (syntax_.starts_home && script.folder.empty() &&
            !contains_any(text_, {"_O_WORKDIR", "cd /", "cd $", "cd ~", "cd \""})) {
            asked_.notes.push_back(fmt::format("{} would start it in your home folder. ferry starts it in this one.",
                                               product_name(syntax_.kind)));
        }
        if (script.folder == ".") script.folder.clear();
        return {script, asked_.choices, asked_.array, asked_.shell, asked_.notes};
    }

private:
    [[nodiscard]] std::string there() const {
        return reading_.target == "local" ? "here" : "on " + product_name(reading_.target);
    }
    void warn(const std::string& text) { asked_.notes.push_back("warning: " + text); }
    void choose(const char* key, std::uint64_t amount, const char* unit = "") {
        if (amount > 0) asked_.choices[key] = {fmt::format("{}{}", amount, unit)};
    }
    [[nodiscard]] unsigned typed_or(const char* key, unsigned own) const {
        const auto typed = reading_.typed.find(key);
        return typed == reading_.typed.end() || typed->second.empty()
                   ? own
                   : to_number<unsigned>(typed->second.back()).value_or(own);
    }

    void pass_on(const scripts::Rest& rest, const std::string& place) {
        if (rest.words.empty()) return;
        if (is_native_ && !rest.is_moot && rest.words[0].starts_with('-')) {
            asked_.choices["options"].push_back(shell_line(rest.words));
            return;
        }
        warn(fmt::format("{}: {} {} is left out, since it has no equivalent {}", place, syntax_.prefix,
                         printable(join(rest.words, " ")), rest.is_moot ? "in ferry" : there()));
    }

    // Slots are ranks in a script that starts ranks, and otherwise one process's cores.
    void set_cores() {
        auto& a = asked_;
        if (a.slots > 0 && a.node_slots > 0 && a.nodes == 0) a.nodes = divide_up(a.slots, a.node_slots);
        const auto nodes = std::max(a.nodes, 1U);
        const auto slots = std::max(a.slots, a.node_slots * nodes);
        const bool starts_ranks = contains_any(text_, {"mpirun", "mpiexec", "aprun", "blaunch", "RMPISNOW"});
        if (slots > 0 && (starts_ranks || nodes > 1)) a.ranks = a.slots > 0 ? a.slots : slots;
        if (a.ranks == 0) a.rank_cpus = std::max(a.rank_cpus, slots);
        if (a.ranks == 0) a.ranks = nodes * std::max(a.node_ranks, 1U);
        if (a.nodes == 0 && a.node_ranks > 0) a.nodes = divide_up(a.ranks, a.node_ranks);
        a.nodes = std::min(a.nodes, typed_or("ranks", a.ranks));
        choose("cpus", a.rank_cpus);
        if (a.ranks > 1) choose("ranks", a.ranks);
        if (a.ranks > 1) choose("nodes", a.nodes);
    }

    // What counts for each core or node follows the command line's numbers too.
    void set_amounts() {
        const std::uint64_t ranks = typed_or("ranks", asked_.ranks);
        std::map<Each, std::uint64_t> times{{Each::job, 1},
                                            {Each::node, std::max(typed_or("nodes", asked_.nodes), 1U)},
                                            {Each::rank, ranks},
                                            {Each::core, ranks * std::max(typed_or("cpus", asked_.rank_cpus), 1U)}};
        for (const auto& [each, count] : asked_.gpus) times[Each::gpu] = count * times[each];
        Bytes memory = 0;
        for (const auto& [each, size] : asked_.memory)
            memory = std::max(memory, divide_up(size, kKiB) * std::max<std::uint64_t>(times[each], 1));
        choose("mem", memory, "K");
        choose("time", static_cast<std::uint64_t>(std::ceil(asked_.time)), "s");
        choose("parallel", asked_.throttle);
        choose("gpus", times[Each::gpu]);
        if (times[Each::gpu] == 0 || asked_.gpu_type.empty()) return;
        if (is_native_) return static_cast<void>(asked_.choices["gpus"][0].insert(0, asked_.gpu_type + ":"));
        warn(fmt::format("the GPU type {} is left out, as another site's name; --gpus TYPE:N gives this site's",
                         printable(asked_.gpu_type)));
    }

    // A queue's or an account's name means something only where the script was written.
    void set_names() {
        if (!is_native_) asked_.choices.erase("parallel_environment");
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
        auto& events = asked_.mail_on;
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

    std::string_view text_;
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
    const auto lines = directive_lines(text);
    const auto* syntax = chosen_syntax(lines, reading.target);
    std::optional<Reader> reader;
    if (syntax != nullptr) reader.emplace(text, *syntax, reading);
    std::vector<Line> foreign;
    std::vector<Line> skipped;
    std::vector<Line> late;
    for (const auto& line : lines) {
        const bool is_read = reader && line.syntax == syntax && (!line.is_late || syntax->reads_on);
        if (is_read) reader->read(line);
        if (line.is_late || !is_read) (!line.is_late ? foreign : is_read ? late : skipped).push_back(line);
    }
    auto directives = reader ? reader->conclude() : Directives();
    auto& notes = directives.notes;
    note_lines(foreign, reading.name, "the directives for another scheduler are not read", notes);
    note_lines(skipped, reading.name, "directives after the first command are ignored; move them up if they are meant",
               notes);
    note_lines(late, reading.name, "directives after the first command count, as they do on Grid Engine", notes);
    return directives;
}

}  // namespace ferry
