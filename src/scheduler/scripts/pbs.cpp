// #PBS lines, in the spellings of both PBS Pro and Torque.
#include "scheduler/pbs/replies.hpp"
#include "scheduler/scripts/asked.hpp"

namespace ferry::scripts {
namespace {

std::pair<std::string, std::string_view> key_and_value(std::string_view text) {
    const auto equals = std::min(text.find('='), text.size());
    return {std::string(text.substr(0, equals)), text.substr(std::min(equals + 1, text.size()))};
}

Bytes memory_in(std::string_view value) { return Asked::needed(pbs::read_memory(value), "a size"); }

// Of `select=2:ncpus=4:mem=1gb` or `nodes=2:ppn=4`. Gives what else each node must be.
std::string read_chunk(std::string_view chunk, bool is_select, Asked& asked) {
    if (contains(chunk, "+")) throw Unreadable("one kind of node, and ferry cannot mix several");
    std::string demands;
    unsigned cpus = 1;
    asked.nodes = 1;
    for (const auto part : fields_of(chunk, ":")) {
        const auto [key, value] = key_and_value(part);
        if (all_digits(part)) {
            asked.nodes = Asked::count(part);
        } else if (key == "ncpus" || key == "ppn") {
            cpus = Asked::count(value);
        } else if (key == "mpiprocs") {
            asked.node_ranks = Asked::count(value);
        } else if (key == "mem" || (key == "vmem" && !contains(chunk, ":mem="))) {
            asked.memory[Each::node] = memory_in(value);
        } else if (key == "ngpus" || key == "gpus") {
            asked.gpus = {{Each::node, Asked::count(value)}};
        } else if (key == "gpu_type") {
            asked.gpu_type = value;
        } else if (key == "ompthreads") {
            asked.choices["env"].push_back("OMP_NUM_THREADS=" + std::to_string(Asked::count(value)));
        } else if (!is_select && part == key && chunk.starts_with(key)) {
            demands.append(":host=").append(part);
        } else if (key != "vmem") {
            demands.append(":").append(part);
        }
    }
    asked.script.lists_ranks = asked.nodes_are_chunks = is_select;
    if (is_select) asked.rank_cpus = divide_up(cpus, std::max(asked.node_ranks, 1U));
    if (!is_select) asked.node_slots = cpus;
    return demands;
}

// Of `place=scatter:excl`. Gives what is left.
std::string read_place(std::string_view value, Asked& asked) {
    Strings others;
    for (const auto part : fields_of(value, ":")) {
        if (part.ends_with("scatter")) {
            asked.scatters = true;
        } else if (part.starts_with("excl") && asked.reading->target != "local") {
            asked.choices["whole_node"] = {"true"};
        } else if (part != "free" && part != "shared") {
            others.emplace_back(part);
        }
    }
    return others.empty() ? "" : "place=" + join(others, ":");
}

// Gives what is left of it.
std::string read_resource(std::string_view request, Asked& asked) {
    const auto [key, value] = key_and_value(request);
    if (key == "select" || key == "nodes") {
        const auto demands = read_chunk(value, key == "select", asked);
        return demands.empty() ? "" : key + "=1" + demands;
    }
    if (key == "place") return read_place(value, asked);
    if (key == "walltime") {
        // Torque also takes days first.
        const bool has_days = std::ranges::count(value, ':') == 3;
        const auto days = has_days ? Asked::count(value.substr(0, value.find(':'))) : 0;
        asked.time =
            days * kDay + Asked::needed(read_clock(value.substr(has_days ? value.find(':') + 1 : 0)), "a time");
    } else if (key == "mem" || key == "vmem" || key == "pmem" || key == "pvmem") {
        const auto each = key.starts_with('p') ? Each::core : Each::job;
        if (!contains(key, "v") || !asked.memory.contains(each)) asked.memory[each] = memory_in(value);
    } else if (key == "ncpus" || key == "procs") {
        asked.slots = Asked::count(value);
        asked.slots_may_spread = key == "procs";
    } else if (key == "ngpus" || key == "gpus") {
        asked.gpus = {{Each::job, Asked::count(value)}};
    } else {
        return std::string(request);
    }
    return {};
}

}  // namespace

Rest read_pbs(const RawOption& option, Asked& asked) {
    const auto name = option.name();
    const auto value = option.value();
    auto& script = asked.script;
    const std::map<std::string_view, std::string*> texts{{"-N", &script.name}, {"-d", &script.folder},
                                                         {"-q", &asked.queue}, {"-A", &asked.account},
                                                         {"-M", &asked.mail},  {"-S", &asked.shell}};
    if (texts.contains(name)) {
        *texts.at(name) = value;
    } else if (name == "-o" || name == "-e") {
        (name == "-o" ? script.output : script.errors) = file_pattern(value, {{"^array_index^", "%a"},
                                                                              {"$PBS_ARRAY_INDEX", "%a"},
                                                                              {"$PBS_ARRAYID", "%a"},
                                                                              {"$PBS_JOBID", "%j"},
                                                                              {"$PBS_JOBNAME", "%x"},
                                                                              {"$PBS_O_WORKDIR", "."},
                                                                              {"$USER", "%u"},
                                                                              {"$HOME", "~"}});
    } else if (name == "-l") {
        Rest rest;
        for (const auto request : fields_of(value, ", ")) {
            if (auto left = read_resource(request, asked); !left.empty()) append(rest.words, {"-l", left});
        }
        rest.is_moot = rest.words == Strings{"-l", "place=pack"};
        return rest;
    } else if (name == "-J" || name == "-t") {
        asked.set_array(value);
        script.numbers_files = name == "-t";
    } else if (name == "-j") {
        script.joins = value == "oe" || value == "eo";
        asked.joins_into_errors = value == "eo";
    } else if (name == "-m") {
        asked.set_mail_letters(value, "bea");
    } else if (name == "-v") {
        asked.add_variables(value);
    } else if (name == "-W" && contains(value, "max_run_subjobs=")) {
        Strings others;
        for (const auto part : fields_of(value, ",")) {
            const auto [key, count] = key_and_value(part);
            key == "max_run_subjobs" ? static_cast<void>(asked.throttle = Asked::count(count))
                                     : others.push_back(std::string(part));
        }
        return others.empty() ? Rest() : Rest{{"-W", join(others, ",")}};
    } else if (name != "-V") {
        // ferry's workers are arrays, which PBS Pro must be free to run again.
        return {option.words, contains(" -I -z -k -r ", " " + name + " ") || value.starts_with("block=")};
    }
    return {};
}

}  // namespace ferry::scripts
