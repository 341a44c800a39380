// #SBATCH lines.
#include "scheduler/replies.hpp"
#include "scheduler/scripts/asked.hpp"

namespace ferry::scripts {
namespace {

// Slurm takes any beginning of a long name that is no other's.
std::string full_name(const std::string& name) {
    constexpr std::string_view kNames =
        "-a --array -A --account -c --cpus-per-task -D --chdir -e --error -G --gpus -i --input -J --job-name -N "
        "--nodes "
        "-n --ntasks -o --output -p --partition -t --time -W --wait --mem-per-cpu --mem-per-gpu --mail-type "
        "--mail-user "
        "--ntasks-per-node --gpus-per-node --gpus-per-task --open-mode --mem --gres --export --signal --cpus-per-gpu";
    if (name == "--tasks-per-node") return "--ntasks-per-node";
    if (name == "--workdir") return "--chdir";
    const auto names = fields_of(kNames);
    if (const auto found = std::ranges::find(names, name); found != names.end()) {
        return std::string(name.size() == 2 ? found[1] : *found);
    }
    const auto begins = [&](std::string_view one) { return name.size() > 4 && one.starts_with(name); };
    return std::ranges::count_if(names, begins) == 1 ? std::string(*std::ranges::find_if(names, begins)) : name;
}

// A bare number is minutes, and after days the first part is hours.
Seconds read_limit(std::string_view text) {
    if (lowercase(text) == "unlimited" || lowercase(text) == "infinite" || text == "-1") return 0;
    const auto dash = text.find('-');
    const auto rest = text.substr(dash + 1);
    const auto colons = static_cast<int>(std::ranges::count(rest, ':'));
    const auto time = Asked::needed(read_clock(rest), "a time");
    if (dash == std::string_view::npos) return colons == 0 ? time * kMinute : time;
    return Asked::count(text.substr(0, dash)) * kDay + time * std::pow(60, 2 - colons);
}

void read_gpus(std::string_view text, Each each, Asked& asked) {
    const auto parts = split(text, ':');
    const bool has_count = all_digits(parts.back());
    asked.gpus = {{each, has_count ? Asked::count(parts.back()) : 1}};
    asked.gpu_type = parts.size() > 1 || !has_count ? parts[0] : "";
}

Rest read_resources(const std::string& list, Asked& asked) {
    Strings others;
    for (const auto part : fields_of(list, ",")) {
        if (part == "gpu" || part.starts_with("gpu:")) {
            read_gpus(part.substr(std::min<std::size_t>(4, part.size())), Each::node, asked);
        } else {
            others.emplace_back(part);
        }
    }
    return others.empty() ? Rest() : Rest{{"--gres=" + join(others, ",")}};
}

Rest read_mail_types(const std::string& list, Asked& asked) {
    static const std::map<std::string, const char*> letters{
        {"begin", "b"}, {"end", "e"}, {"fail", "f"}, {"all", "be"}, {"none", ""}};
    std::string given;
    Strings others;
    for (const auto type : fields_of(list, ", ")) {
        letters.contains(lowercase(type)) ? static_cast<void>(given += letters.at(lowercase(type)))
                                          : others.push_back(std::string(type));
    }
    asked.set_mail_letters(given, "bef");
    return others.empty() ? Rest() : Rest{{"--mail-type=" + join(others, ",")}, true};
}

}  // namespace

Rest read_sbatch(const RawOption& option, Asked& asked) {
    const auto name = full_name(option.name());
    const auto value = option.value();
    auto& script = asked.script;
    const std::map<std::string_view, std::string*> texts{{"--job-name", &script.name},  {"--output", &script.output},
                                                         {"--error", &script.errors},   {"--input", &script.input},
                                                         {"--chdir", &script.folder},   {"--partition", &asked.queue},
                                                         {"--account", &asked.account}, {"--mail-user", &asked.mail}};
    const std::map<std::string_view, unsigned*> counts{{"--ntasks", &asked.ranks},
                                                       {"--cpus-per-gpu", &asked.gpu_cpus},
                                                       {"--ntasks-per-node", &asked.node_ranks},
                                                       {"--cpus-per-task", &asked.rank_cpus}};
    static const std::map<std::string_view, Each> memories{
        {"--mem", Each::node}, {"--mem-per-cpu", Each::core}, {"--mem-per-gpu", Each::gpu}};
    static const std::map<std::string_view, Each> gpus{
        {"--gpus", Each::job}, {"--gpus-per-node", Each::node}, {"--gpus-per-task", Each::rank}};
    if (texts.contains(name)) {
        *texts.at(name) = value;
    } else if (counts.contains(name)) {
        *counts.at(name) = Asked::count(value);
    } else if (name == "--mem" && read_size(value) == 0) {
        asked.choices["whole_node"] = {"true"};
    } else if (memories.contains(name)) {
        asked.memory = {{memories.at(name), Asked::needed(read_size(value, kMiB), "a size")}};
    } else if (gpus.contains(name)) {
        read_gpus(value, gpus.at(name), asked);
    } else if (name == "--nodes") {
        asked.nodes = Asked::count(split(value, '-')[0]);
    } else if (name == "--time") {
        asked.time = read_limit(value);
        if (asked.time == 0) return {option.words, true};
    } else if (name == "--array") {
        asked.set_array(value);
    } else if (name == "--open-mode") {
        script.appends_output = script.appends_errors = value == "append";
    } else if (name == "--signal" && value.starts_with("B:")) {
        const auto parts = split(std::string_view(value).substr(2), '@');
        asked.set_warning(parts[0]);
        script.warning_lead = parts.size() > 1 ? Asked::count(parts[1]) : kMinute;
    } else if (name == "--gres") {
        return read_resources(value, asked);
    } else if (name == "--mail-type") {
        return read_mail_types(value, asked);
    } else if (name == "--export" && lowercase(value) != "none") {
        asked.add_variables(value);
    } else if (option.words != Strings{"--exclusive"} || !asked.takes_whole_node()) {
        return {option.words,
                contains_any(name + " ", {"--export ", "--wait ", "--wrap ", "--test-only ", "--parsable "})};
    }
    return {};
}

}  // namespace ferry::scripts
