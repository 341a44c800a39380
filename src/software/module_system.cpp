#include "software/module_system.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr std::size_t kDeepestTree = 5;

std::string tool_of(const Environment& environment) {
    for (const auto* name : {"LMOD_CMD", "MODULES_CMD"}) {
        if (auto tool = value_of(environment, name); !tool.empty()) return tool;
    }
    const auto home = value_of(environment, "MODULESHOME");
    if (home.empty()) return {};
    return find_program("modulecmd", home + "/bin:" + value_of(environment, "PATH"), "/").value_or("");
}

Strings words_in(std::string_view line, std::string_view separators = " \t") {
    const auto words = fields_of(line, separators);
    return {words.begin(), words.end()};
}

// A terse listing has a line for each folder, each name and each module, which may be followed by marks.
void read_listing(std::string_view text,
                  const std::function<void(const std::string& folder, std::string module)>& take) {
    std::string folder;
    for (auto line : lines_of(text)) {
        line = trim(line);
        if (line.ends_with(':')) folder = line.substr(0, line.size() - 1);
        if (line.ends_with(':') || contains(line, "(E)") || contains(line, "(@")) continue;
        const auto words = words_in(line.substr(0, line.find_first_of("(<")));
        if (words.size() == 1 && !words[0].ends_with('/') && !words[0].starts_with('-')) take(folder, words[0]);
    }
}

Records modules_in(std::string_view listing) {
    Records found;
    read_listing(listing,
                 [&](const auto& /*folder*/, std::string module) { found.add("module", {std::move(module)}); });
    return found;
}

// `module spider` lists them, a way to a line, between a sentence and the next blank line.
Records parents_in(std::string_view text) {
    Records ways;
    if (contains(text, "can be loaded directly")) ways.add("parents");
    const auto start = text.find("available to load.");
    if (start == std::string_view::npos) return ways;
    bool begun = false;
    for (const auto line : lines_of(text.substr(std::min(text.find('\n', start), text.size())))) {
        const auto words = words_in(line);
        if (words.empty() && begun) break;
        if (!words.empty()) ways.add("parents", words);
        begun = !words.empty();
    }
    return ways;
}

bool may_reveal_others(const std::string& path) {
    try {
        const auto text = File::open(path).read_at(0, 64 * kKiB);
        return contains(text, "MODULEPATH") || contains(text, "module use");
    } catch (const SystemError&) {
        return false;
    }
}

}  // namespace

std::string module_name(const std::string& module) { return module.substr(0, module.rfind('/')); }

std::string module_version(const std::string& module) { return contains(module, "/") ? base_name(module) : ""; }

std::string plain_module_name(const std::string& module) { return lowercase(base_name(module_name(module))); }

Strings loaded_modules(const Environment& environment) { return words_in(value_of(environment, "LOADEDMODULES"), ":"); }

std::string loaded_as(const std::string& module, const Environment& environment) {
    for (auto& loaded : loaded_modules(environment)) {
        if (loaded == module || loaded.starts_with(module + "/")) return std::move(loaded);
    }
    return {};
}

std::string module_system_kind(const Environment& environment) {
    if (!value_of(environment, "LMOD_CMD").empty()) return "lmod";
    return tool_of(environment).empty() ? "" : "environment-modules";
}

ModuleSystem::ModuleSystem(Environment start, Memory memory, Seconds patience)
    : start_(std::move(start)),
      memory_(std::move(memory)),
      patience_(patience),
      is_lmod_(module_system_kind(start_) == "lmod"),
      tool_(tool_of(start_)) {}

std::string ModuleSystem::ask(const Strings& words, const Environment& environment) const {
    Strings line{tool_, "bash"};
    append(line, words);
    const Environment plain{{"LMOD_REDIRECT", "no"},     {"LMOD_COLORIZE", "no"},  {"LMOD_PAGER", "cat"},
                            {"LMOD_TERM_WIDTH", "1000"}, {"LMOD_SITE_LANG", "en"}, {"LMOD_LANG", "en"},
                            {"MODULES_COLOR", "never"},  {"MODULES_PAGER", ""},    {"MODULES_AVAIL_INDEPTH", "1"}};
    return Surroundings{environment}
        .run({.words = line, .environment = plain, .timeout = 5 * patience_, .most_output = 64 * kMiB})
        .errors;
}

Change ModuleSystem::load(const std::string& module, const Environment& environment) const {
    Strings steps{tool_};
    // Lmod replaces another version by itself.
    const auto rival = is_lmod_ || module_version(module).empty() ? "" : loaded_as(module_name(module), environment);
    if (!rival.empty() && rival != module && module_name(rival) == module_name(module)) {
        steps.insert(steps.end(), {"unload", rival});
    }
    steps.insert(steps.end(), {"load", module});
    auto change = environment_after("load_modules.sh", steps, environment, patience_);
    // Old versions report success whatever happened.
    if (change.environment && loaded_as(module, *change.environment).empty() &&
        loaded_modules(*change.environment) == loaded_modules(environment)) {
        change.environment.reset();
    }
    return change;
}

std::vector<Strings> ModuleSystem::prerequisites(const std::string& module, const Environment& environment) const {
    std::vector<Strings> all;
    const auto shown = ask({"show", module}, environment);
    for (const auto line : lines_of(shown)) {
        auto words = words_in(line, " \t(),\"'{}");
        if (words.size() < 2 || !words[0].starts_with("prereq")) continue;
        const bool needs_each = is_lmod_ ? words[0] == "prereq" : words[0] == "prereq-all";
        words.erase(words.begin());
        std::erase_if(words, [](const auto& word) { return word.starts_with('-'); });
        if (!needs_each) all.push_back(words);
        for (const auto& word : needs_each ? words : Strings()) all.push_back({word});
    }
    return all;
}

Records ModuleSystem::remembered(const std::string& topic, const std::function<Records()>& find) {
    const auto roots = value_of(start_, "MODULEPATH");
    return memory_.recall_or({"modules", topic, tool_, roots}, is_fresh_ ? -1 : kDay, [&] {
        auto found = find();
        for (const auto& root : words_in(roots, ":")) found.add("file", {root});
        return found;
    });
}

// Environment Modules keeps no record of its tree, so each module that may extend it is tried.
void ModuleSystem::explore(const Strings& parents, const Environment& environment, Strings& folders,
                           Records& into) const {
    const auto known = folders;
    Strings gates;
    read_listing(ask({"-t", "avail"}, environment), [&](const std::string& folder, const std::string& module) {
        if (std::ranges::count(known, folder) > 0) return;
        if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
        auto fields = parents;
        fields.insert(fields.begin(), module);
        into.add("module", fields);
        if (parents.size() < kDeepestTree && may_reveal_others(join_path(folder, module))) gates.push_back(module);
    });
    for (const auto& gate : gates) {
        const auto inside = load(gate, environment).environment;
        if (!inside || value_of(*inside, "MODULEPATH") == value_of(environment, "MODULEPATH")) continue;
        auto deeper = parents;
        deeper.push_back(gate);
        explore(deeper, *inside, folders, into);
    }
}

const Records& ModuleSystem::listing() {
    if (listing_) return *listing_;
    return listing_.emplace(remembered("all", [&] {
        if (is_lmod_) return modules_in(ask({"-t", "spider"}, start_));
        Records found;
        Strings folders;
        explore({}, start_, folders, found);
        return found;
    }));
}

const Strings& ModuleSystem::catalogue() {
    if (!catalogue_.empty()) return catalogue_;
    catalogue_ = listing().values("module");
    std::ranges::sort(catalogue_);
    catalogue_.erase(std::ranges::unique(catalogue_).begin(), catalogue_.end());
    return catalogue_;
}

std::vector<Strings> ModuleSystem::parents_of(const std::string& module) {
    std::vector<Strings> ways;
    if (is_lmod_) {
        const auto found = remembered("parents " + module, [&] { return parents_in(ask({"spider", module}, start_)); });
        for (const auto& way : found.all("parents")) ways.push_back(way.values);
    }
    for (const auto& way : is_lmod_ ? std::vector<Fields>() : listing().all("module")) {
        if (way[0] == module) ways.push_back(way.from(1));
    }
    if (ways.empty()) ways.emplace_back();
    return ways;
}

Strings ModuleSystem::defaults() {
    return remembered("defaults", [&] { return modules_in(ask({"-t", "-d", "avail"}, start_)); }).values("module");
}

bool ModuleSystem::look_again() {
    if (std::exchange(is_fresh_, true)) return false;
    listing_.reset();
    catalogue_.clear();
    return true;
}

}  // namespace ferry
