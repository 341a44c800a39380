// #$ lines.
#include <ranges>

#include "scheduler/gridengine/replies.hpp"
#include "scheduler/scripts/asked.hpp"

namespace ferry::scripts {
namespace {

std::string pattern_of(const std::string& path) {
    return file_pattern(path, {{"$JOB_ID", "%A"},
                               {"$JOB_NAME", "%x"},
                               {"$TASK_ID", "%a"},
                               {"$SGE_TASK_ID", "%a"},
                               {"$HOSTNAME", "%N"},
                               {"$USER", "%u"},
                               {"$HOME", "~"}});
}

// Memory counts for each slot.
bool read_resource(std::string_view request, Asked& asked) {
    const auto name = std::string(request.substr(0, request.find('=')));
    const auto value = request.substr(std::min(name.size() + 1, request.size()));
    if (lowercase(value) == "infinity") return false;
    if (name == "h_rt" || name == "s_rt") {
        (name == "h_rt" ? asked.time : asked.soft_time) = Asked::needed(read_clock(value), "a time");
    } else if (contains(" h_vmem s_vmem h_rss h_data mem_free mf m_mem_free virtual_free vf mem ", " " + name + " ")) {
        asked.named_memory[name] = Asked::needed(gridengine::read_memory(value), "a size");
        asked.memory[Each::core] = std::ranges::max(asked.named_memory | std::views::values);
    } else if ((name == "gpu" || name == "gpus" || name == "ngpus") && all_digits(value)) {
        asked.gpus = {{Each::node, Asked::count(value)}};
    } else if (name == "gpu_type") {
        asked.gpu_type = value;
    } else {
        return (name == "exclusive" || name == "excl") && !starts_with_any(lowercase(value), {"f", "0"}) &&
               asked.takes_whole_node();
    }
    return true;
}

Rest read_resources(const std::string& list, Asked& asked) {
    Strings others;
    for (const auto request : fields_of(list, ", ")) {
        if (!read_resource(request, asked)) others.emplace_back(request);
    }
    return others.empty() ? Rest() : Rest{{"-l", join(others, ",")}, contains(lowercase(list), "=infinity")};
}

// Of a range, the least that the script can do with.
void read_environment(const RawOption& option, Asked& asked) {
    if (option.words.size() != 3) throw Unreadable("a parallel environment and its slots");
    const auto ends = fields_of(option.words.back(), "-,");
    asked.slots_are_ranks = contains_any(lowercase(option.words[1]), {"mpi", "orte", "dist"});
    asked.slots = Asked::count(ends.empty() ? "" : ends[0]);
    asked.choices["parallel_environment"] = {option.words[1]};
}

}  // namespace

Rest read_gridengine(const RawOption& option, Asked& asked) {
    const auto name = option.name();
    const auto value = option.value();
    auto& script = asked.script;
    script.appends_output = script.appends_errors = true;
    if (name == "-soft" || name == "-hard") {
        asked.is_soft = name == "-soft";
        return {};
    }
    if (asked.is_soft && (name == "-l" || name == "-q")) return {{"-soft", name, value, "-hard"}};
    const std::map<std::string_view, std::string*> texts{{"-N", &script.name}, {"-wd", &script.folder},
                                                         {"-q", &asked.queue}, {"-P", &asked.account},
                                                         {"-M", &asked.mail},  {"-S", &asked.shell}};
    const std::map<std::string_view, std::string*> files{
        {"-o", &script.output}, {"-e", &script.errors}, {"-i", &script.input}};
    if (texts.contains(name)) {
        *texts.at(name) = value;
    } else if (files.contains(name)) {
        *files.at(name) = pattern_of(value);
    } else if (name == "-l") {
        return read_resources(value, asked);
    } else if (name == "-pe") {
        read_environment(option, asked);
    } else if (name == "-t") {
        asked.set_array(value);
    } else if (name == "-tc") {
        asked.throttle = Asked::count(value);
    } else if (name == "-j") {
        if (!starts_with_any(lowercase(value), {"y", "n"})) throw Unreadable("a yes or a no");
        script.joins = lowercase(value).starts_with('y');
    } else if (name == "-m") {
        asked.set_mail_letters(value, "bea");
    } else if (name == "-v") {
        asked.add_variables(value);
    } else if (name == "-cwd") {
        script.folder = ".";
    } else if (name != "-V") {
        return {option.words, contains(" -sync -verify -w -b -terse -clear -now ", " " + name + " ")};
    }
    return {};
}

}  // namespace ferry::scripts
