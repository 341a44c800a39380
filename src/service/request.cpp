#include "service/request.hpp"

#include <fmt/core.h>

#include "files/run_copy.hpp"
#include "model/command_template.hpp"
#include "model/tables.hpp"
#include "service/binaries.hpp"
#include "service/places.hpp"
#include "service/slips.hpp"
#include "service/watch.hpp"
#include "software/support.hpp"
#include "store/notebook_address.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

void inherit_tasks(const RunHandle& parent, const RunRequest& request, Sweep& sweep, std::optional<TaskId>& inherited) {
    if (!request.sources.empty()) {
        throw bad_input(fmt::format("--after-each takes its tasks from run {}", parent.spec.number),
                        "drop --each, --table and --commands, or use --after");
    }
    if (parent.spec.calls) {
        throw bad_input(fmt::format("the tasks of run {} are calls from R, and have no parameters", parent.spec.number),
                        "--after");
    }
    if (inherited && *inherited != parent.spec.tasks) {
        throw bad_input("the runs after --after-each have different numbers of tasks", "--after for all but one");
    }
    if (inherited) return;
    inherited = parent.spec.tasks;
    sweep = {parent.spec.axes, parent.directory.read_rows()};
    for (auto& axis : sweep.axes) axis.holds_commands = axis.is_index = false;
}

void add_parents(const RunRequest& request, Draft& draft, Sweep& sweep) {
    std::optional<TaskId> inherited;
    for (const auto& [kind, reference, cluster] : request.parents) {
        const auto parent = open_referred(reference);
        const auto& spec = parent->spec;
        if (spec.trial)
            throw bad_input(fmt::format("run {} was only a trial", spec.number), "--after with a real run's number");
        if (cluster != draft.spec.cluster && spec.scheduler != "local" && !parent->ledger().ended()) {
            throw bad_input(fmt::format("run {} is on {}, whose jobs cannot start a run on {}", spec.number, cluster,
                                        draft.spec.cluster),
                            fmt::format("--on {}, or `ferry wait {}` first", cluster, spec.number));
        }
        if (spec.has_copy() != draft.spec.has_copy()) {
            draft.notes.push_back(
                fmt::format("Run {} works in {}. This run does not get the files that it makes there.", spec.number,
                            printable(spec.workdir)));
        }
        draft.spec.dependencies.push_back({kind, spec.number, parent->directory.path(), spec.name});
        draft.parents_seen.push_back(parent->ledger().length);
        if (kind == After::each) inherit_tasks(*parent, request, sweep, inherited);
    }
}

bool is_reserved(const std::string& name) { return name.empty() || all_digits(name) || name == "last"; }

std::string name_for(const RunRequest& request) {
    const auto list = std::ranges::find(request.sources, Source::Kind::commands, &Source::kind);
    const auto file = list != request.sources.end() ? list->text : request.words.empty() ? "" : request.words[0];
    if (!request.name) {
        auto name = base_name(file);
        if (const auto dot = name.rfind('.'); dot != std::string::npos && dot > 0) name.resize(dot);
        return is_reserved(name) || name == "-" ? "run-" + name : name;
    }
    if (is_reserved(*request.name)) {
        throw bad_input(
            in_quotes(*request.name) + " cannot name a run: digits alone are a run's number, and `last` is taken",
            "a --name with a letter in it");
    }
    return *request.name;
}

void set_places(const RunRequest& request, Draft& draft) {
    auto& spec = draft.spec;
    spec.workdir = request.workdir;
    spec.project = request.project;
    if (request.setup.is_remote()) {
        spec.origin = {request.project, path_below(request.workdir, request.project).value_or(""),
                       request.script ? request.script->path : "", !request.in};
        spec.project = RunCopy::root_in(draft.directory);
        spec.workdir = join_path(spec.project, spec.origin->folder);
    }
    if (!request.in) return;
    const auto folder = folder_named_by_in(request);
    if (request.in->empty() || !is_folder(folder)) {
        throw bad_input(
            fmt::format("--in: there is no folder {} on {}", in_quotes(folder), spec.cluster),
            "a folder that exists there; put ~ and $VARIABLES in single quotes, so that they mean the cluster's");
    }
    spec.workdir = real_path(folder).value_or(folder);
    if (spec.origin) spec.project = spec.workdir;
}

// The first word, as it must be spelt where the tasks start.
std::string script_word(const RunRequest& request, const Draft& draft) {
    const auto& word = request.words[0];
    if (!request.script) return word;
    if (request.carries_script) return draft.directory + "/script/" + base_name(word);
    if (!draft.spec.origin) return request.script->path;
    const auto inside = path_below(request.script->path, request.project).value_or(word);
    return word.starts_with('/') ? join_path(draft.spec.project, inside) : word;
}

// The server that was named, or else the first that the site has.
Launch notebook_launch(const std::string& named, const ProgramFinder& finder, Draft& draft) {
    const Launcher jupyter{
        .name = "jupyter", .program = "jupyter", .modules = {"jupyterlab", "jupyter", "jupyter-notebook"}};
    const Launcher rstudio{.name = "rstudio", .program = "rserver", .modules = {"rstudio-server", "rstudio"}};
    for (auto server : {jupyter, rstudio}) {
        if ((named != "any" && named != server.name) || !finder.provide(server)) continue;
        if (named == "any" && server.name == "jupyter" && finder.is_there("rserver"))
            draft.notes.emplace_back("RStudio Server is here too: --rstudio");
        draft.spec.words = {server.name};
        server.command = {program_path_in(parent_of(draft.directory)), kNotebookCommand, draft.directory, "bash",
                          "{support}/notebook.sh"};
        return {server};
    }
    throw finder.why_missing(named == "rstudio" ? rstudio : jupyter);
}

Launch calls_launch(const Provision& provision, const ProgramFinder& finder, Draft& draft) {
    auto launcher = provision.launchers().for_program("Rscript");
    launcher.command = {"Rscript"};
    if (!finder.provide(launcher)) throw finder.why_missing(launcher);
    draft.spec.words = {calls_folder(draft.directory) + "/serve.R"};
    draft.spec.calls = true;
    return {launcher};
}

// A job script's array is a sweep, unless the command line gives another.
void add_array(const RunRequest& request, const Directives& directives, Sweep& sweep, Draft& draft) {
    if (!directives.array.empty() && sweep.axes.empty()) {
        add_each(sweep, "index=" + directives.array, request.matches, "/");
    } else if (!directives.array.empty()) {
        draft.notes.emplace_back("The command line's tasks take the place of the script's array.");
    }
    for (auto& axis : sweep.axes) axis.is_index = directives.script && axis.names == Strings{"index"};
}

// Its own directives may have it start in another folder than the one where it was named.
void start_elsewhere(const JobScript& script, const Launch& launch, Spec& spec) {
    const auto folder = absolute_path(with_variables_expanded(script.folder), spec.workdir);
    if (!is_folder(folder) && !(spec.has_copy() && path_below(tidy_path(folder), spec.project))) {
        throw bad_input(fmt::format("the script's directives have it start in {}, and there is no such folder on {}",
                                    in_quotes(folder), spec.cluster),
                        "make the folder, or change that directive");
    }
    spec.words[0] = launch.script;
}

Launch set_command(const RunRequest& request, const Directives& directives, Provision& provision, Draft& draft) {
    auto& spec = draft.spec;
    const auto finder = provision.finder(spec);
    const auto lists = std::ranges::count(request.sources, Source::Kind::commands, &Source::kind);
    if (lists > 1 || (lists == 1 && !request.words.empty())) {
        throw bad_input("--commands holds the whole of what to run",
                        "one --commands and no script, or --table with a script");
    }
    if (lists == 0 && request.words.empty() && !request.calls) {
        throw bad_input("there is nothing to run", "ferry run SCRIPT, or ferry run -- COMMAND");
    }
    Launch launch;
    if (request.session == SessionKind::notebook) {
        launch = notebook_launch(request.words[0], finder, draft);
    } else if (request.calls) {
        launch = calls_launch(provision, finder, draft);
    } else if (lists == 1) {
        launch.launcher = {.command = {"bash", "-c", "--"}, .program = "bash"};
        if (!finder.provide(launch.launcher)) throw finder.why_missing(launch.launcher);
        spec.words = {"bash"};  // the line's $0
    } else {
        spec.words = request.words;
        spec.words[0] = script_word(request, draft);
        const auto& program = spec.words[0];
        const auto names_it = [&](const std::string& name) { return contains(program, "{" + name + "}"); };
        const bool varies = names_it("task") || std::ranges::any_of(parameter_names(spec.axes), names_it);
        if (!varies)
            launch = plan_launch(program, spec.workdir, provision.launchers(), finder, request.script,
                                 directives.script ? std::optional(directives.shell) : std::nullopt);
        // An interpreter would take it for an option.
        if (!launch.script.empty() && program.starts_with('-')) spec.words[0] = "./" + program;
    }
    if (directives.script && !directives.script->folder.empty()) start_elsewhere(*directives.script, launch, spec);
    if (contains(join(launch.launcher.command, " "), "unix_lines.sh")) {
        draft.notes.push_back(
            fmt::format("{} has CRLF or CR line ends or a byte-order mark, so each task runs a copy without them.",
                        printable(request.words[0])));
    }
    if (request.session || counts_on_r(lists == 1 ? draft.rows : launch.head))
        finder.provide(provision.launchers().for_program("Rscript"));
    spec.launcher = with_support(launch.launcher.command, support_folder(draft.directory));
    spec.launcher_name = launch.launcher.name;
    spec.script = launch.script;
    const CommandTemplate checked(spec);
    return launch;
}

}  // namespace

Parameters Draft::parameters() const {
    return {spec.axes, [this](auto offset, auto length) { return rows.substr(offset, length); }};
}

std::string folder_named_by_in(const RunRequest& request) {
    const auto named = request.in.value_or("");
    return absolute_path(named == "~" ? home_folder() : with_variables_expanded(named),
                         request.setup.is_remote() ? home_folder() : request.workdir);
}

std::string new_uid() { return to_hex(random_number()).substr(0, 10); }

std::string uid_in(const std::string& run_directory) { return run_directory.substr(run_directory.rfind('-') + 1); }

std::string run_directory_for(const RunRequest& request, const std::string& workspace) {
    return fmt::format("{}/{}-{}", workspace, file_label(name_for(request)), request.uid);
}

Draft draft_run(const RunRequest& request, const Directives& directives, const std::string& workspace,
                Provision& provision) {
    Draft draft{.spec = {.uid = request.uid,
                         .name = name_for(request),
                         .cluster = request.setup.cluster,
                         .scheduler = request.setup.scheduler,
                         .created = calendar_time()},
                .directory = run_directory_for(request, workspace)};
    draft.notes = directives.notes;
    if (const auto name = directives.script.value_or(JobScript()).name; !request.name && !is_reserved(name))
        draft.spec.name = name;
    set_places(request, draft);
    Sweep sweep;
    add_parents(request, draft, sweep);
    for (const auto& source : request.sources) {
        if (source.kind == Source::Kind::each) {
            add_each(sweep, source.text, request.matches, draft.spec.workdir);
            continue;
        }
        const SavedFile file{source.content.bytes, saved_name(source.text), source.sheet};
        append(draft.notes,
               source.kind == Source::Kind::table ? add_table(sweep, file, source.decimal) : add_commands(sweep, file));
    }
    add_array(request, directives, sweep, draft);
    draft.spec.tasks = request.calls ? request.calls->tasks : sweep.checked_size();
    draft.spec.axes = std::move(sweep.axes);
    draft.rows = std::move(sweep.rows);
    if (request.trial) draft.spec.trial = Trial();
    const auto launch = set_command(request, directives, provision, draft);
    provision.aim_at(draft.spec, launch.launcher, request.carries_script ? request.script : std::nullopt);
    append(draft.notes, likely_slips(request, draft));
    return draft;
}

}  // namespace ferry
