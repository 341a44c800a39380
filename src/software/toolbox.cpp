#include "software/toolbox.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "software/versions.hpp"
#include "util/file.hpp"
#include "util/quotation.hpp"

namespace ferry {
namespace {

bool is_r_module(const std::string& name) { return lowercase(base_name(name)) == "r"; }

// A build for a newer CPU may load well, and die at its first instruction.
std::string why_r_fails(const Environment& environment) {
    const auto result = Surroundings{environment}.run(
        {.words = {"Rscript", "--vanilla", "--default-packages=NULL", "-e", "q()"}, .timeout = 2 * kMinute});
    return result.ok() ? ""
                       : fmt::format(" (its R ends with status {}){}", result.status, quotation_of(result.errors, 3));
}

}  // namespace

Toolbox::Toolbox(Environment environment, ToolOrders orders)
    : orders_(std::move(orders)), memory_(orders_.state + "/cache"), surroundings_{std::move(environment)} {
    const auto& first = orders_.recorded ? *orders_.recorded : orders_.modules;
    if (!first.empty() && search() == nullptr) {
        throw bad_input(fmt::format("{} cannot be loaded: there is no module system here", in_quotes(first[0])),
                        "drop --module, or set `modules` under [cluster.NAME] for the clusters that have one");
    }
    if (orders_.recorded && !first.empty()) search()->load_again(first, this->environment());
    for (const auto& name : orders_.recorded ? Strings() : first) load_ordered(name);
    if (!orders_.conda.empty()) activate_conda();
    if (orders_.container.empty()) return;
    const auto tool = find_tool({"apptainer", "singularity"}, {"apptainer", "singularity", "singularityce"});
    if (!tool) throw bad_input("--container needs Apptainer, which is neither on PATH nor in a module", "install it");
    container_tool_ = *tool;
}

ModuleSearch* Toolbox::search() {
    if (std::exchange(has_looked_for_modules_, true)) return search_ ? &*search_ : nullptr;
    if (module_system_kind(environment()).empty() && orders_.login_environment) {
        const auto login = orders_.login_environment();
        for (const auto& entry : module_system_kind(login).empty() ? Environment() : login) {
            if (starts_with_any(entry.first, {"LMOD_", "MODULE", "BASH_FUNC_"})) environment().insert(entry);
        }
    }
    return module_system_kind(environment()).empty() ? nullptr
                                                     : &search_.emplace(environment(), memory_, orders_.patience);
}

std::optional<std::string> Toolbox::load(const ModuleWish& wish, const std::string& purpose) {
    auto* modules = search();
    if (modules == nullptr) return {};
    const auto before = modules->loaded();
    auto module = modules->load(wish, environment());
    if (!module) return {};
    auto added = modules->loaded();
    std::erase_if(added, [&](const auto& one) { return std::ranges::count(before, one) > 0; });
    Strings told{*module};
    for (const auto& other : modules->passed_over()) {
        if (std::ranges::count(told, other.module) > 0) continue;
        told.push_back(other.module);
        notes_.push_back(
            fmt::format("Passed over {}, which does not load{}", printable(other.module), other.complaint));
    }
    if (added != wish.names && !added.empty()) {
        notes_.push_back(
            fmt::format("Using {}{}: module load {}", printable(*module), purpose, printable(join(added, " "))));
    }
    return module;
}

void Toolbox::load_ordered(const std::string& name) {
    ModuleWish wish{.names = {name}, .is_typed = true, .must_be_found = true};
    if (is_r_module(name)) wish.version = minor_version(orders_.r_version);
    if (is_r_module(name) || is_r_module(module_name(name))) {
        wish.objection = [](const Environment& loaded) {
            return Surroundings{loaded}.has_program("Rscript") ? why_r_fails(loaded) : "";
        };
    }
    if (!load(wish, "")) throw search()->failure(name);
}

Strings Toolbox::ordered() const {
    Strings modules;
    for (const auto& name : orders_.modules) {
        const auto module = loaded_as(name, surroundings_.environment);
        if (!module.empty() && !is_r_module(module_name(module))) modules.push_back(module);
    }
    return modules;
}

std::string Toolbox::loaded_among(const Strings& names) const {
    for (auto& loaded : loaded_modules(surroundings_.environment)) {
        if (std::ranges::count(names, plain_module_name(loaded), plain_module_name) > 0) return std::move(loaded);
    }
    return {};
}

bool Toolbox::provide(const Launcher& launcher, const std::string& folder) {
    const auto& program = launcher.program;
    if (!container_tool_.empty() || surroundings_.has_program(program, folder)) return true;
    if (launcher.modules.empty() || contains(program, "/")) return false;
    const bool is_r = std::ranges::any_of(launcher.modules, is_r_module);
    const auto objection = [&](const Environment& loaded) -> std::string {
        if (!Surroundings{loaded}.has_program(program)) return " (it has no " + program + ")";
        return is_r ? why_r_fails(loaded) : "";
    };
    const auto version = is_r ? minor_version(orders_.r_version) : "";
    const auto module = load({launcher.modules, false, true, version, objection, program}, "");
    if (module && !version.empty() && minor_version(module_version(*module)) != version) {
        notes_.push_back(
            fmt::format("The script was used with R {}, and no module of that version loads here.", version));
    }
    return module && surroundings_.has_program(program);
}

Error Toolbox::why_missing(const Launcher& launcher) {
    const auto what = in_quotes(launcher.program) + ", which runs this script, is not installed or not on PATH";
    if (!search_ || launcher.modules.empty()) return bad_input(what, "install it, or name its module with --module");
    if (search_->passed_over().empty()) {
        return bad_input(what + ", and no module is called " + launcher.modules[0],
                         "find its module with `ferry modules`, and name it with --module");
    }
    const auto cause = search_->failure(launcher.modules[0]);
    return bad_input(what + ", and " + cause.what(), cause.next_step());
}

ProgramFinder Toolbox::finder(const std::string& folder) {
    return {[this, folder](const std::string& program) { return surroundings_.has_program(program, folder); },
            [this, folder](const Launcher& launcher) { return provide(launcher, folder); },
            [this](const Launcher& launcher) { return why_missing(launcher); }};
}

void Toolbox::offer(const Strings& names, const std::string& purpose) {
    if (!container_tool_.empty() || !orders_.conda.empty() || module_system_kind(environment()).empty()) return;
    if (!loaded_among(names).empty()) return;
    const auto before = value_of(environment(), "_LMFILES_");
    const auto objection = [&](const Environment& after) -> std::string {
        for (const auto file : split(before, ':')) {
            if (!contains(value_of(after, "_LMFILES_"), file)) return " (it would replace a module that is loaded)";
        }
        return {};
    };
    load({.names = names, .objection = objection}, purpose);
}

std::optional<std::string> Toolbox::find_tool(const Strings& programs, const Strings& modules) {
    const auto on_path = [&]() -> std::optional<std::string> {
        for (const auto& program : programs) {
            if (auto path = find_program(program, value_of(environment(), "PATH"), "/")) return path;
        }
        return {};
    };
    if (auto path = on_path()) return path;
    return load({.names = modules, .must_be_found = true}, "") ? on_path() : std::nullopt;
}

void Toolbox::activate_conda() {
    const auto& name = orders_.conda;
    const auto home = value_of(environment(), "HOME");
    Strings programs{value_of(environment(), "CONDA_EXE"), value_of(environment(), "MAMBA_EXE"), "conda", "micromamba",
                     "mamba"};
    for (const auto* usual : {"miniforge3", "miniconda3", "anaconda3"})
        programs.push_back(fmt::format("{}/{}/bin/conda", home, usual));
    std::erase(programs, "");
    const bool is_path = name.starts_with('/');
    if (is_path && !is_folder(name + "/conda-meta")) {
        throw bad_input("there is no conda environment in " + in_quotes(name),
                        "its path on the machine where the run is");
    }
    const auto tool = is_path ? ""
                              : find_tool(programs, {"miniforge3", "miniforge", "miniconda3", "miniconda", "anaconda3",
                                                     "anaconda", "conda", "micromamba", "mamba"});
    if (!tool)
        throw bad_input("--conda needs conda, which is neither on PATH nor in a module", "the environment's full path");
    auto change = environment_after("activate_conda.sh", {*tool, name}, environment(), orders_.patience);
    if (!change.environment) {
        throw bad_input(fmt::format("the conda environment {} cannot be activated{}", in_quotes(name),
                                    quotation_of(change.complaint)),
                        "one of those that `" + (is_path ? "conda" : base_name(*tool)) + " env list` shows there");
    }
    environment() = std::move(*change.environment);
}

}  // namespace ferry
