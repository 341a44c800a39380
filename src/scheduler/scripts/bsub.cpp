// #BSUB lines.
#include <fmt/core.h>

#include "scheduler/replies.hpp"
#include "scheduler/scripts/asked.hpp"

namespace ferry::scripts {
namespace {

constexpr Bytes kLeastLikelyMemory = 64 * kMiB;

// The units are the site's. Those of a site that is not this one can only be LSF's defaults.
Dialect dialect_for(const Asked& asked) {
    if (asked.reading->target == "lsf") return asked.reading->site().dialect;
    return {.memory = {{.name = "mem"}}, .limit_unit = kKiB, .reserve_unit = kMiB};
}

// Where the default would give too little to run anything, the script's own site had a larger unit.
Bytes memory_in(std::string_view amount, Bytes unit, Asked& asked) {
    auto size = Asked::needed(read_size(amount, unit), "a size");
    if (asked.reading->target == "lsf" || !all_digits(amount) || size == 0) return size;
    while (size < kLeastLikelyMemory) size *= kKiB;
    asked.notes.push_back(fmt::format(
        "The script's memory of {} is taken as {}, since each LSF site has its own unit. --mem sets another.", amount,
        format_size(size)));
    return size;
}

bool read_term(std::string_view section, std::string_view term, Asked& asked) {
    const auto key = fmt::format("{} {}", section, trim(term.substr(0, term.find('='))));
    const auto value = term.substr(term.find('=') + 1);
    if (key == "rusage mem") {
        const auto dialect = dialect_for(asked);
        const auto scope = value.substr(std::min(value.find('/'), value.size()));
        auto each = !dialect.memory.empty() && dialect.memory[0].per == Per::core ? Each::core : Each::node;
        if (!scope.empty()) each = scope == "/task" ? Each::core : scope == "/job" ? Each::job : Each::node;
        asked.memory[each] = memory_in(value.substr(0, value.find('/')), dialect.reserve_unit, asked);
    } else if (key.starts_with("rusage ngpus")) {
        asked.gpus = {{Each::node, Asked::count(value)}};
    } else if (key == "span hosts") {
        asked.nodes = value == "1" ? 1 : 0;
    } else if (key == "span ptile" && all_digits(value)) {
        asked.node_slots = Asked::count(value);
    } else {
        return false;
    }
    return true;
}

Rest read_requirement(const std::string& text, Asked& asked) {
    Strings others;
    for (const auto part : fields_of(text, "]")) {
        const auto open = part.find('[');
        auto section = trim(part.substr(0, open));
        if (section.starts_with("&&")) section = trim(section.substr(2));
        if (section != "rusage" && section != "span") {
            if (!section.empty())
                others.push_back(std::string(trim(part)) + (open == std::string_view::npos ? "" : "]"));
            continue;
        }
        Strings terms;
        for (const auto term : fields_of(part.substr(open + 1), ":,")) {
            if (!read_term(section, term, asked)) terms.emplace_back(term);
        }
        if (!terms.empty()) others.push_back(fmt::format("{}[{}]", section, join(terms, ":")));
    }
    const auto left = join(others, " ");
    return others.empty() ? Rest() : Rest{{"-R", left}, contains(left, "span[")};
}

Rest read_gpus(const std::string& text, Asked& asked) {
    Strings others;
    asked.gpus = {{Each::node, 1}};
    for (const auto term : fields_of(text, ":")) {
        if (term.starts_with("num=")) {
            const auto parts = split(term.substr(4), '/');
            asked.gpus = {{parts.back() == "task" ? Each::core : Each::node, Asked::count(parts[0])}};
        } else if (term.starts_with("gmodel=")) {
            asked.gpu_type = term.substr(7);
        } else if (term != "-") {
            others.emplace_back(term);
        }
    }
    return others.empty() ? Rest() : Rest{{"-gpu", join(others, ":")}};
}

// As in `name[1-10]%2`.
void read_name(const std::string& value, Asked& asked) {
    const auto open = value.find('[');
    asked.script.name = value.substr(0, open);
    if (open != std::string::npos) asked.set_array(replaced(value.substr(open + 1), "]", ""));
}

}  // namespace

Rest read_bsub(const RawOption& option, Asked& asked) {
    const auto name = option.name();
    const auto value = option.value();
    auto& script = asked.script;
    const std::map<std::string_view, std::string*> texts{
        {"-cwd", &script.folder}, {"-q", &asked.queue}, {"-P", &asked.account}, {"-u", &asked.mail}};
    const std::map<std::string_view, std::string*> files{{"-o", &script.output},
                                                         {"-oo", &script.output},
                                                         {"-e", &script.errors},
                                                         {"-eo", &script.errors},
                                                         {"-i", &script.input}};
    if (texts.contains(name)) {
        *texts.at(name) = value;
    } else if (files.contains(name)) {
        *files.at(name) = replaced(replaced(replaced(value, "%", "%%"), "%%J", "%A"), "%%I", "%a");
        if (name != "-i") (name[1] == 'o' ? script.appends_output : script.appends_errors) = name.size() == 2;
    } else if (name == "-J") {
        read_name(value, asked);
    } else if (name == "-n") {
        asked.slots = Asked::count(split(value, ',')[0]);
        asked.slots_may_spread = true;
    } else if (name == "-W") {
        const auto time = value.substr(0, value.find('/'));
        asked.time =
            kMinute * Asked::needed(std::ranges::count(time, ':') < 2 ? read_clock(time) : std::nullopt, "a time");
    } else if (name == "-M") {
        asked.memory[Each::job] = memory_in(value.substr(0, value.find('!')), dialect_for(asked).limit_unit, asked);
    } else if (name == "-wa") {
        asked.set_warning(value);
    } else if (name == "-wt") {
        script.warning_lead = kMinute * Asked::needed(read_clock(value), "a time");
    } else if (name == "-B" || name == "-N") {
        if (!asked.mail_on) asked.mail_on.emplace();
        asked.mail_on->emplace_back(name == "-B" ? "begin" : "end");
    } else if (name == "-R") {
        return read_requirement(value, asked);
    } else if (name == "-gpu") {
        return read_gpus(value, asked);
    } else if (name == "-env" && !lowercase(value).starts_with("none") && !contains(value, "~")) {
        asked.add_variables(value);
    } else if (name != "-x" || !asked.takes_whole_node()) {
        return {option.words, name == "-K" || name.starts_with("-I")};
    }
    return {};
}

}  // namespace ferry::scripts
