#include "service/provision.hpp"

#include <fmt/core.h>

#include "scheduler/scheduler.hpp"
#include "service/binaries.hpp"
#include "service/copies.hpp"
#include "service/login_environment.hpp"
#include "service/places.hpp"
#include "software/container.hpp"
#include "software/python.hpp"
#include "software/r_script.hpp"
#include "software/support.hpp"
#include "software/task_variables.hpp"
#include "util/hash.hpp"
#include "util/quotation.hpp"

namespace ferry {
namespace {

ToolOrders orders_for(const Setup& setup, const Settings& settings, const Clues& clues, const SoftwareTerms* earlier) {
    auto orders = tool_orders(setup, settings);
    orders.r_version = clues.locked_r.empty() ? clues.r_version : clues.locked_r;
    if (earlier != nullptr && earlier->ordered == orders.modules && !earlier->modules.empty())
        orders.recorded = earlier->modules;
    return orders;
}

void require_usable_dmtcp(const Surroundings& surroundings) {
    const auto said = surroundings.run({.words = {"dmtcp_launch", "--version"}, .timeout = kMinute});
    const auto text = said.output + said.errors;
    if (contains(text, "(DMTCP) 4.")) return;
    throw bad_input("--checkpoint dmtcp needs DMTCP 4, and `dmtcp_launch --version` says" +
                        quotation_of(text.substr(0, text.find('\n'))),
                    "--module with a version 4, or build that in your home folder; or --checkpoint signal");
}

// What the software has changed. It gives way to --env, and to the task's own number of cores.
Environment changes_since(const Environment& before, Environment after, const Environment& assigned) {
    Environment limits;
    limit_threads(limits, 1);
    std::erase_if(after, [&](const auto& entry) {
        const auto& [name, value] = entry;
        if (limits.contains(name) || (before.contains(name) && before.at(name) == value)) return true;
        return assigned.contains(name) && (assigned.at(name).empty() || !contains(value, assigned.at(name)));
    });
    return after;
}

}  // namespace

Environment task_environment(const Settings& settings) {
    return with_assignments(current_environment(), settings.list("env"));
}

ToolOrders tool_orders(const Setup& setup, const Settings& settings) {
    ToolOrders orders{.conda = with_variables_expanded(settings.text("conda")),
                      .container = with_variables_expanded(settings.text("container")),
                      .state = state_folder(),
                      .patience = settings.amount("command_timeout").value_or(2 * kMinute) / 2};
    if (contains(orders.conda, "/"))
        orders.conda = tidy_path(absolute_path(orders.conda, setup.is_remote() ? home_folder() : current_folder()));
    for (const auto& line : settings.list("modules")) {
        for (const auto word : split(line, ' ')) {
            for (const auto name : split(word, ',')) orders.modules.emplace_back(name);
        }
    }
    std::erase(orders.modules, "");
    if (!setup.is_remote()) orders.login_environment = [] { return ask_login_shell().value_or(Environment()); };
    return orders;
}

Provision::Provision(Setup setup, Settings settings, std::string workspace, Clues clues, const SoftwareTerms* earlier)
    : setup_(std::move(setup)),
      settings_(std::move(settings)),
      workspace_(std::move(workspace)),
      clues_(std::move(clues)),
      launchers_(launchers_from(settings_)),
      before_(task_environment(settings_)),
      toolbox_(before_, orders_for(setup_, settings_, clues_, earlier)) {
    if (!toolbox_.orders().conda.empty() && !settings_.flag("conda_allowed", true)) {
        toolbox_.add_note(
            "warning: this site asks its users not to use conda\n  try: --module, a Python virtual environment, or "
            "--container");
    }
}

ProgramFinder Provision::finder(const Spec& spec) {
    auto finder = toolbox_.finder(spec.workdir);
    auto& environment = toolbox_.environment();
    if (const auto named = settings_.text("venv"); !named.empty()) {
        const auto folder = absolute_path(with_variables_expanded(named), spec.origin ? home_folder() : spec.project);
        if (!path_exists(folder + "/pyvenv.cfg")) {
            throw bad_input("the setting venv names " + in_quotes(folder) + ", which is no virtual environment",
                            "python3 -m venv " + shell_quote(folder));
        }
        activate_virtual_environment(folder, environment);
    }
    const bool is_chosen =
        environment.contains("VIRTUAL_ENV") || !toolbox_.orders().conda.empty() || !toolbox_.orders().container.empty();
    if (is_chosen) {
        clues_.requirements.reset();
        return finder;
    }
    finder.provide = [&environment, folders = Strings{spec.workdir, spec.project},
                      provide = finder.provide](const Launcher& launcher) {
        const auto own =
            launcher.language == "python" && !launcher.command.empty() ? find_virtual_environment(folders) : "";
        if (!own.empty() && !environment.contains("VIRTUAL_ENV")) activate_virtual_environment(own, environment);
        return provide(launcher);
    };
    return finder;
}

bool Provision::saves_by(std::string_view method) const {
    return settings_.text("checkpoint") == method && !spec_.calls && !spec_.trial;
}

void Provision::aim_at(const Spec& spec, Launcher launcher, std::optional<ScriptFile> carried) {
    spec_ = spec;
    launcher_ = std::move(launcher);
    carried_ = std::move(carried);
    // Quarto and littler may be there without it.
    if (launcher_.is_r()) toolbox_.provide(launchers_.for_program("Rscript"));
    if (saves_by("dmtcp") && !toolbox_.provide({.program = "dmtcp_launch", .modules = {"dmtcp", "DMTCP"}})) {
        throw bad_input(fmt::format("--checkpoint dmtcp needs DMTCP, and {} has none: dmtcp_launch is not on PATH, and "
                                    "no module of that name loads",
                                    setup_.cluster == "local" ? "this machine" : setup_.cluster),
                        "--module with its module; ask the site for it, or build it in your home folder and put it on "
                        "PATH; or --checkpoint signal");
    }
    // renv would look for a library that is not there, and hide all others.
    if (launcher_.is_r() &&
        (spec.has_copy() || (path_exists(spec.project + "/renv.lock") && !is_folder(spec.project + "/renv/library")))) {
        for (const auto* name : {"RENV_CONFIG_AUTOLOADER_ENABLED", "RENV_ACTIVATE_PROJECT"})
            toolbox_.environment().try_emplace(name, "FALSE");
    }
}

void Provision::provide_for_ranks(const Terms& terms) {
    const auto& spread = terms.spread;
    if (!spread.is_launched() || !spread.launcher.empty()) return;
    if (!make_scheduler(setup_.scheduler, {terms.site})->launcher(terms).empty()) return;
    // Which MPI a program was built with is not for ferry to guess, but an R package may yet bring its module.
    if (toolbox_.finder("/").is_there("mpiexec") || launcher_.is_r()) return;
    throw bad_input("--ranks needs MPI's mpiexec, which is not on PATH",
                    "--module with the MPI that the program was built with, or set `mpi_launcher`");
}

std::string Provision::here(const std::string& path) const { return path_as_sent(spec_, snapshot_, path); }

std::string Provision::library_root() const {
    const auto named = with_variables_expanded(settings_.text("library"));
    return named.empty() ? state_folder() + "/R" : absolute_path(named, home_folder());
}

bool Provision::enter(bool may_fetch, const Tell& tell) {
    enter_python(may_fetch, tell);
    const auto& named = toolbox_.orders().container;
    if (named.empty() || !toolbox_.surroundings().wrapper.empty()) return true;
    const auto image = is_image_address(named) ? fetched_image(named, toolbox_, may_fetch, tell)
                                               : here(absolute_path(named, spec_.workdir));
    if (image.empty()) return false;
    Strings folders{workspace_, state_folder(), library_root()};
    for (const auto& folder : folders) make_folders(folder);
    if (!spec_.has_copy()) folders.insert(folders.end(), {spec_.project, spec_.workdir});
    if (!spec_.origin && !spec_.script.empty()) folders.push_back(parent_of(spec_.script));
    enter_container(toolbox_, image, folders, launcher_.program);
    return true;
}

void Provision::enter_python(bool may_build, const Tell& tell) {
    if (!clues_.requirements || launcher_.language != "python" || toolbox_.environment().contains("VIRTUAL_ENV"))
        return;
    const BuiltEnvironment built(state_folder() + "/python", *clues_.requirements, toolbox_.surroundings());
    if (!built.is_ready() && may_build && !settings_.flag("no_install")) {
        tell("Building the project's Python environment on " + setup_.cluster);
        const auto beside = path_exists(here(spec_.workdir + "/requirements.txt")) ? spec_.workdir : spec_.project;
        if (const auto complaint = built.build(here(beside))) {
            clues_.requirements.reset();
            tell("warning: it could not be built, so the script gets the plain Python" + *complaint +
                 "\n  try: make one there, and name it with `venv` under [cluster." + setup_.cluster + "]");
        }
    }
    if (built.is_ready()) activate_virtual_environment(built.folder(), toolbox_.environment());
}

void Provision::examine() {
    if (clues_.facts || !launcher_.is_r()) return;
    const auto named = script_among(spec_.words, launcher_);
    const auto script = spec_.script.empty() && !named.empty() ? absolute_path(named, spec_.workdir) : spec_.script;
    ScriptPlace place{here(script), here(spec_.workdir), here(spec_.project), launcher_.language == "rmd"};
    if (place.workdir.empty() || script.empty()) return;
    if (carried_) {
        make_folders(toolbox_.memory().folder());
        place.script =
            join_path(toolbox_.memory().folder(), to_hex(hash_of(carried_->content.bytes)) + "-" + base_name(script));
        replace_file(place.script, carried_->content.bytes, Durability::cached);
    }
    if (!path_exists(place.script)) return;
    clues_.facts = examine_script(place, toolbox_.surroundings(), toolbox_.memory());
    if (!clues_.facts) return;
    clues_.facts->add("examined_there");
    if (carried_) clues_.facts->add("shown_as", {base_name(script)});
}

void Provision::find_library() {
    packages_.reset();
    library_.reset();
    // Most shell scripts start no R, and some R scripts load nothing. Neither should wait for a survey.
    const auto is_told = [&](const char* kind) { return clues_.facts && clues_.facts->has(kind); };
    const bool is_self_sufficient =
        (is_told("script") || spec_.calls) &&
        std::ranges::none_of(std::array{"package", "locked", "locked_r", "syntax", "needs_r"}, is_told);
    if ((!is_for_r() || is_self_sufficient) && !saves_by("signal") && list_folder(library_root()).empty()) return;
    auto survey = survey_r(toolbox_.surroundings(), toolbox_.memory(), here(spec_.workdir), true);
    if (!survey) return;
    library_.emplace(library_root(), std::move(*survey), toolbox_.surroundings(),
                     clues_.facts ? pins_in(*clues_.facts) : "");
    if (clues_.facts) packages_.emplace(toolbox_, *library_, *clues_.facts, sources());
}

ScriptFindings Provision::judge(Goal goal) const {
    if (!clues_.facts || !clues_.facts->has("script") || settings_.flag("no_check")) return {};
    const bool has_nodes = setup_.scheduler != "local";
    // A script that is only checked here is on its way to some cluster.
    const bool internet_is_likely = !has_nodes && (goal != Goal::check || setup_.is_remote());
    return judge_script(*clues_.facts, {.cluster = has_nodes || setup_.is_remote() ? setup_.cluster : "",
                                        .is_remote = setup_.is_remote() && !clues_.facts->has("examined_there"),
                                        .is_copied = spec_.has_copy(),
                                        .has_internet = settings_.flag("internet_in_jobs", internet_is_likely),
                                        .has_parents = !spec_.dependencies.empty(),
                                        .is_seeded = !settings_.text("rng_seed").empty(),
                                        .has_ranks = settings_.count("ranks") > 0 || settings_.count("nodes") > 1,
                                        .spawns = settings_.flag("spawn"),
                                        .saves_on_signal = saves_by("signal"),
                                        .cpus = settings_.count("cpus", 1) *
                                                std::max({settings_.count("ranks"), settings_.count("nodes"), 1U}),
                                        .tasks = spec_.tasks,
                                        .parameters = parameter_names(spec_.axes),
                                        .r_version = library_ ? library_->survey().value("r_version") : ""});
}

ProvisionReport Provision::provide(const ProvisionStep& step, const Tell& tell) {
    snapshot_ = step.snapshot;
    const bool entered = enter(step.goal == Goal::install, tell);
    if (entered) examine();
    if (entered && is_for_r()) find_library();
    ProvisionReport report{judge(step.goal), launcher_.is_r(), clues_.facts.has_value(), library_.has_value()};
    const bool is_hopeless = has_error(report.findings) && step.goal == Goal::install;
    if (packages_ && step.goal != Goal::script && !is_hopeless) provide_packages(step, report, tell);
    if (step.goal == Goal::rehearse && entered && !report.wanted && !has_error(report.findings))
        report.r_start = rehearse_warmth();
    for (const auto& note : toolbox_.take_notes()) tell(note);
    return report;
}

void Provision::point_at_library(Environment& environment) const {
    environment["FERRY_R_LIBS"] = library_ ? join(library_->paths(), ":") : "";
    if (library_) environment["FERRY_R_HOME"] = library_->survey().value("home");
}

void Provision::prepare(const std::string& support, const Tell& tell) {
    const auto built = support + "/built";
    toolbox_.environment()["FERRY_BUILT"] = built;
    remove_tree(built);
    make_folders(built);
    write_support(launcher_.prepare, support);
    auto words = with_support(launcher_.prepare, support);
    words.push_back(here(spec_.script));
    tell(fmt::format("Preparing {} with {}", printable(base_name(spec_.script)), printable(launcher_.name)));
    const auto result =
        toolbox_.surroundings().run({.words = words, .folder = here(spec_.workdir), .timeout = 12 * kHour});
    if (result.ok()) return;
    throw bad_input(fmt::format("the launcher {} could not prepare the script{}", printable(launcher_.name),
                                quotation_of(result.output + result.errors, 12)),
                    "mend what it says, and run this again");
}

SoftwareTerms Provision::settle(const RunDirectory& directory, const std::string& snapshot, const Tell& tell) {
    snapshot_ = snapshot;
    enter(true, tell);
    examine();
    auto& environment = toolbox_.environment();
    find_library();
    if (packages_) packages_->load_modules();
    point_at_library(environment);
    const auto support = support_folder(directory.path());
    const auto hook = support + "/task.R";
    write_support({hook}, support);
    if (saves_by("dmtcp")) {
        require_usable_dmtcp(toolbox_.surroundings());
        if (!can_share_in(workspace_)) {
            throw bad_input("--checkpoint dmtcp cannot work while the workspace's path has a space, : or $ in it",
                            "set `workspace` to another folder");
        }
        write_support({support + "/dmtcp.sh"}, support);
        install_steady_heap(support + "/steady_heap.so");
    }
    const bool may_call_r = saves_by("signal") && library_ && !library_->packages().contains("ferry");
    if (library_ && (may_call_r || (packages_ && packages_->lacks_own_package()))) {
        environment["FERRY_R_LIBS"] += ":" + library_->install_own_part(support, toolbox_.surroundings());
    }
    write_support(spec_.launcher, support);
    if (!launcher_.prepare.empty()) prepare(support, tell);
    // R stops at once if it cannot see the file, as in a container that a script starts for itself.
    const auto script = launcher_.is_r() || spec_.script.empty() ? std::nullopt : read_script(here(spec_.script));
    const auto code =
        shell_line(spec_.words) + (script ? script->content.bytes : "") + (carried_ ? carried_->content.bytes : "");
    if (launcher_.is_r() || !starts_containers(code)) environment["R_TESTS"] = hook;
    if (!launcher_.is_r() && !spec_.launcher.empty()) bind_folder(environment, support);
    for (const auto& note : toolbox_.take_notes()) tell(note);

    const auto assigned = to_environment(settings_.list("env"));
    SoftwareTerms terms{.ordered = toolbox_.orders().modules,
                        .modules = toolbox_.modules(),
                        .changes_file = directory.save_environment(changes_since(before_, environment, assigned)),
                        .wrapper = toolbox_.surroundings().wrapper,
                        .seed = to_number<std::int64_t>(settings_.text("rng_seed")),
                        .temporary = settings_.text("temporary_folder"),
                        .requirements = clues_.requirements};
    for (const auto& [name, value] : before_) {
        if (!environment.contains(name) && !assigned.contains(name)) terms.unset.push_back(name);
    }
    settle_warmth(directory.path(), terms);
    return terms;
}

}  // namespace ferry
