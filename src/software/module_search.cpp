#include "software/module_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "software/versions.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/quotation.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMostVersions = 12;
constexpr std::size_t kMostTrials = 24;
constexpr unsigned kMostStalls = 2;
constexpr unsigned kDeepestPrerequisite = 4;
constexpr std::size_t kMostSuggestions = 6;
constexpr unsigned kLinesOfReason = 4;

bool has(const Strings& list, const std::string& one) { return std::ranges::find(list, one) != list.end(); }

bool is_called(const std::string& module, const std::string& name, bool is_typed) {
    if (module == name || module.starts_with(name + "/")) return true;
    if (is_typed) return contains(name, "/") && (module.starts_with(name + ".") || module.starts_with(name + "-"));
    return plain_module_name(module) == lowercase(name);
}

// The reason comes first. Tcl's trace may follow, or Lmod's table of the modules that it was loading.
std::string reason_in(const Change& change) {
    std::string_view said = change.complaint;
    said = said.substr(0, said.find("While processing the following"));
    said = trim(said);
    std::size_t end = 0;
    for (unsigned line = 0; line < kLinesOfReason && end < said.size(); ++line) end = said.find('\n', end + 1);
    const auto quoted = quotation_of(said.substr(0, end));
    if (change.stalled) return " (it did not end, and may be waiting for an answer)" + quoted;
    return quoted.empty() ? " (it gave no reason)" : quoted;
}

}  // namespace

ModuleSearch::ModuleSearch(const Environment& start, const Memory& memory, Seconds patience)
    : system_(start, memory, patience), memory_(memory) {}

bool ModuleSearch::extend(Trial& trial, const std::string& module, unsigned depth) {
    if (auto there = loaded_as(module, trial.environment); !there.empty()) {
        if (!has(trial.line, there)) trial.line.push_back(std::move(there));
        return true;
    }
    auto change = system_.load(module, trial.environment);
    stalls_ += change.stalled ? 1 : 0;
    if (!change.environment && !change.stalled && depth < kDeepestPrerequisite) {
        auto ready = trial;
        for (const auto& choices : system_.prerequisites(module, trial.environment)) {
            const auto is_loaded = [&](const auto& one) { return !loaded_as(one, ready.environment).empty(); };
            if (std::ranges::any_of(choices, is_loaded)) continue;
            static_cast<void>(
                std::ranges::any_of(choices, [&](const auto& one) { return extend(ready, one, depth + 1); }));
        }
        if (ready.line != trial.line) change = system_.load(module, ready.environment);
        if (change.environment) trial = std::move(ready);
    }
    if (!change.environment) {
        trial.complaint = reason_in(change);
        return false;
    }
    trial.environment = std::move(*change.environment);
    trial.complaint.clear();
    const auto full = loaded_as(module, trial.environment);
    const auto all = loaded_modules(trial.environment);
    trial.line.push_back(full.empty() && !all.empty() ? all.back() : full);  // an alias has another name
    return true;
}

ModuleSearch::Trial ModuleSearch::attempt(const Strings& line, const Environment& environment) {
    Trial trial{environment};
    static_cast<void>(std::ranges::all_of(line, [&](const auto& module) { return extend(trial, module); }));
    return trial;
}

bool ModuleSearch::settle_for(const Strings& line, const ModuleWish& wish, Environment& environment) {
    if (line.empty() || std::ranges::count(tried_, line) > 0) return false;
    if (tried_.size() >= kMostTrials || stalls_ >= kMostStalls) return false;
    tried_.push_back(line);
    auto trial = attempt(line, environment);
    for (const auto& earlier : trial.complaint.empty() ? wanted_ : Strings()) {
        if (loaded_as(earlier, trial.environment).empty()) trial.complaint = " (it would unload " + earlier + ")";
    }
    if (trial.complaint.empty() && wish.objection) trial.complaint = wish.objection(trial.environment);
    if (!trial.complaint.empty()) {
        // Without its parents it was only out of sight.
        std::erase_if(passed_over_, [&](const auto& earlier) { return earlier.line == Strings{line.back()}; });
        if (has(system_.catalogue(), line.back())) passed_over_.push_back({line.back(), line, trial.complaint});
        return false;
    }
    environment = std::move(trial.environment);
    std::erase_if(loaded_, [&](const auto& module) { return loaded_as(module, environment).empty(); });
    std::ranges::copy_if(trial.line, std::back_inserter(loaded_), [&](const auto& one) { return !has(loaded_, one); });
    wanted_.push_back(trial.line.back());
    last_line_ = trial.line;
    return true;
}

Strings ModuleSearch::versions_of(const ModuleWish& wish) {
    Strings versions;
    for (const auto& name : wish.names) {
        std::ranges::copy_if(system_.catalogue(), std::back_inserter(versions),
                             [&](const auto& module) { return is_called(module, name, wish.is_typed); });
        if (!versions.empty()) break;
    }
    std::ranges::stable_sort(versions, [](const auto& one, const auto& other) {
        return compare_versions(module_version(one), module_version(other)) > 0;
    });
    return versions;
}

// First those that change least of what is loaded, and stray least from the site's defaults.
std::vector<Strings> ModuleSearch::lines_for(const Strings& modules, const Environment& environment) {
    std::vector<Strings> lines;
    for (std::size_t i = 0; i < std::min(modules.size(), kMostVersions); ++i) {
        for (auto& parents : system_.parents_of(modules[i]))
            lines.emplace_back(std::move(parents)).push_back(modules[i]);
    }
    if (lines.size() < 2) return lines;
    const auto defaults = system_.defaults();
    const auto loaded = loaded_modules(environment);
    const auto rivals = [](const Strings& others, const std::string& module) {
        return !has(others, module) && std::ranges::count(others, module_name(module), module_name) > 0;
    };
    std::ranges::stable_sort(lines, {}, [&](const Strings& line) {
        std::pair<int, int> cost;
        for (std::size_t i = 0; i + 1 < line.size(); ++i) {
            cost.first += rivals(loaded, line[i]) ? 1 : 0;
            cost.second += !has(loaded, line[i]) && rivals(defaults, line[i]) ? 1 : 0;
        }
        return cost;
    });
    return lines;
}

bool ModuleSearch::search(const ModuleWish& wish, Environment& environment) {
    const auto works = [&](const Strings& line) { return settle_for(line, wish, environment); };
    if (wish.is_typed && wish.version.empty() && works(wish.names)) return true;
    const auto versions = versions_of(wish);
    auto preferred = versions;
    std::erase_if(preferred, [&](const auto& module) {
        return wish.version.empty() || minor_version(module_version(module)) != wish.version;
    });
    if (std::ranges::any_of(lines_for(preferred, environment), works)) return true;
    // A bare name gives the site's default among what its parents reveal.
    const bool may_take_default = !versions.empty() && (wish.is_typed ? module_name(versions[0]) == wish.names[0]
                                                                      : !has(wish.names, versions[0]));
    if (may_take_default && works({module_name(versions[0])})) return true;
    for (const auto& line : lines_for(versions, environment)) {
        auto bare = line;
        bare.back() = module_name(line.back());
        if ((may_take_default && versions.size() > 1 && works(bare)) || works(line)) return true;
    }
    return wish.is_typed && works(wish.names);
}

std::optional<std::string> ModuleSearch::load(const ModuleWish& wish, Environment& environment) {
    tried_.clear();
    passed_over_.clear();
    stalls_ = 0;
    const Strings key{"module line",
                      wish.program,
                      shell_line(wish.names),
                      wish.is_typed ? "typed" : "",
                      wish.version,
                      platform::cpu_type(),
                      value_of(environment, "MODULEPATH"),
                      value_of(environment, "LOADEDMODULES")};
    const auto known = memory_.recall(key, kDay);
    if (known && settle_for(known->values("module"), {}, environment)) return wanted_.back();
    if (!search(wish, environment) && !(wish.must_be_found && system_.look_again() && search(wish, environment)))
        return {};
    Records line;
    for (const auto& module : last_line_) line.add("module", {module});
    // What loads as it was typed needs no search, and may follow the site's default.
    if (tried_.size() > 1 || tried_[0] != wish.names) memory_.keep(key, line);
    return wanted_.back();
}

void ModuleSearch::load_again(const Strings& modules, Environment& environment) {
    auto trial = attempt(modules, environment);
    if (!trial.complaint.empty()) {
        throw Error(
            Blame::cluster,
            fmt::format("the run's modules, {}, no longer load{}", printable(join(modules, " ")), trial.complaint),
            "name others with --module; ferry modules NAME lists them");
    }
    environment = std::move(trial.environment);
    loaded_ = wanted_ = modules;
}

Error ModuleSearch::unknown(const std::string& name) {
    const auto bare = module_version(name).empty() ? name : module_name(name);
    auto meant = versions_of({.names = {base_name(bare)}});
    if (meant.empty()) {
        Strings names;
        std::ranges::transform(system_.catalogue(), std::back_inserter(names), module_name);
        names.erase(std::ranges::unique(names).begin(), names.end());
        if (const auto near = near_miss(bare, names)) meant = versions_of({.names = {*near}});
        std::ranges::copy_if(names, std::back_inserter(meant), [&](const auto& other) {
            const auto own = lowercase(base_name(other));
            const bool overlaps =
                own.size() > 2 && bare.size() > 2 && (contains(own, lowercase(bare)) || contains(lowercase(bare), own));
            return overlaps && std::ranges::count(meant, other, module_name) == 0;
        });
        if (meant.empty()) meant = versions_of({.names = {name.substr(0, name.find_first_of("0123456789-_ ."))}});
    }
    meant.resize(std::min(meant.size(), kMostSuggestions));
    return bad_input(
        "there is no module " + in_quotes(name),
        meant.empty() ? "ferry modules, for all their names" : "did you mean " + printable(join(meant, ", ")) + "?");
}

Error ModuleSearch::failure(const std::string& name) {
    if (passed_over_.empty()) return unknown(name);
    const auto& [module, line, complaint] = passed_over_.front();
    const bool asks =
        contains(complaint, "answer") || contains(complaint, "?") || contains(lowercase(complaint), "y/n");
    return bad_input(fmt::format("the module {} does not load{}", printable(module), complaint),
                     asks ? "answer its question once, on the cluster: module load " + printable(shell_line(line))
                          : "ferry modules " + shell_quote(module_name(module)));
}

std::vector<ModuleOffer> ModuleSearch::offers(const std::string& name, const Environment& environment) {
    system_.look_again();
    std::vector<ModuleOffer> offers;
    if (name.empty()) {
        for (const auto& module : system_.catalogue()) offers.push_back({module});
        return offers;
    }
    auto versions = versions_of({.names = {name}});
    if (versions.empty()) versions = versions_of({.names = {name}, .is_typed = true});
    if (versions.empty()) throw unknown(name);
    for (const auto& module : versions) {
        auto& offer = offers.emplace_back(ModuleOffer{module});
        for (const auto& line : lines_for({module}, environment)) {
            const auto trial = attempt(line, environment);
            if (offer.line.empty()) offer = {module, line, trial.complaint};
            if (!trial.complaint.empty()) continue;
            offer = {module, trial.line};
            break;
        }
    }
    return offers;
}

}  // namespace ferry
