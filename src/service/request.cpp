#include "service/request.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include "model/command_template.hpp"
#include "model/tables.hpp"
#include "service/places.hpp"
#include "service/runs.hpp"
#include "service/slips.hpp"
#include "software/launcher.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

// In a list only * makes a glob, since ? and [ are common in plain values. A backslash makes any of them plain.
bool is_glob(std::string_view value, bool alone) {
    for (std::size_t i = 0; i < value.size(); ++i) {
        const char c = value[i];
        if (c == '\\') ++i;
        if (c == '*' || (alone && (c == '?' || (c == '[' && contains(value.substr(i), "]"))))) return true;
    }
    return false;
}

std::string without_glob_escapes(std::string value) {
    for (std::size_t at = 0; (at = value.find('\\', at)) != std::string::npos; ++at) {
        if (contains("*?[", value.substr(at + 1, 1)) && at + 1 < value.size()) value.erase(at, 1);
    }
    return value;
}

Strings matches_of(const std::string& pattern) {
    glob_t found{};
    const int status = glob(with_home_expanded(pattern).c_str(), 0, nullptr, &found);
    Strings paths(found.gl_pathv, found.gl_pathv + (status == 0 ? found.gl_pathc : 0));
    globfree(&found);
    if (!paths.empty()) return paths;
    throw bad_input(fmt::format("no file matches {} in {}", in_quotes(pattern), printable(current_folder())),
                    "check the pattern; to pass *, ? or [ as text, put a backslash before it");
}

void add_each(Sweep& sweep, const std::string& text) {
    const auto equals = text.find('=');
    if (equals == std::string::npos || equals + 1 == text.size()) {
        throw bad_input("--each " + in_quotes(text) + " gives no values",
                        "NAME=VALUES, as in year=1980..2017 or model=a,b");
    }
    const auto name = text.substr(0, equals);
    const auto values = std::string_view(text).substr(equals + 1);
    if (auto axis = parse_number_range(values)) {
        axis->names = {name};
        sweep.axes.push_back(std::move(*axis));
        return;
    }
    sweep.open_axis({name});
    const auto list = split_list(values);
    for (const auto& value : list) {
        if (const auto range = parse_number_range(value); range && range->numbers) {
            for (std::uint32_t i = 0; i < range->size; ++i) sweep.add_row({number_at(*range->numbers, i)});
            continue;
        }
        for (const auto& row :
             is_glob(value, list.size() == 1) ? matches_of(value) : Strings{without_glob_escapes(value)}) {
            sweep.add_row({row});
        }
    }
}

void add_file(Sweep& sweep, const Source& source) {
    const bool piped = source.text == "-";
    const auto name = piped ? "standard input" : printable(source.text);
    std::string bytes;
    try {
        bytes = piped ? read_all(STDIN_FILENO, name) : read_file(source.text);
    } catch (const SystemError& error) {
        throw bad_input(printable(error.what()), "check the name, and the folder you are in");
    }
    (source.kind == Source::Kind::table ? add_table : add_commands)(sweep, std::move(bytes), name);
}

void inherit_tasks(const RunHandle& parent, const RunRequest& request, Sweep& sweep, std::optional<TaskId>& inherited) {
    if (!request.sources.empty()) {
        throw bad_input(fmt::format("--after-each takes its tasks from run {}", parent.spec.number),
                        "drop --each, --table and --commands, or use --after");
    }
    if (inherited && *inherited != parent.spec.tasks) {
        throw bad_input("the runs after --after-each have different numbers of tasks", "--after for all but one");
    }
    if (inherited) return;
    inherited = parent.spec.tasks;
    sweep = {parent.spec.axes, parent.directory.read_rows()};
    for (auto& axis : sweep.axes) axis.holds_commands = false;
}

void add_parents(const RunRequest& request, Draft& draft, Sweep& sweep) {
    std::optional<TaskId> inherited;
    for (const auto& [kind, reference] : request.after) {
        const auto parent = open_registered(find_run(reference));
        const auto& spec = parent->spec;
        if (spec.cluster != draft.spec.cluster && spec.scheduler != "local" && !parent->ledger().ended()) {
            throw bad_input(fmt::format("run {} is on {}, whose jobs cannot start a run on {}", spec.number,
                                        spec.cluster, draft.spec.cluster),
                            fmt::format("--on {}, or `ferry wait {}` first", spec.cluster, spec.number));
        }
        draft.spec.dependencies.push_back({kind, spec.number, parent->directory.path()});
        draft.parents_seen.push_back(parent->ledger().length);
        if (kind == After::each) inherit_tasks(*parent, request, sweep, inherited);
    }
}

std::string name_for(const RunRequest& request, const std::string& file) {
    const auto is_reserved = [](const std::string& name) { return name.empty() || all_digits(name) || name == "last"; };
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

void set_command(const RunRequest& request, const Environment& environment, Spec& spec) {
    const auto lists = std::ranges::count(request.sources, Source::Kind::commands, &Source::kind);
    if (lists > 1 || (lists == 1 && !request.words.empty())) {
        throw bad_input("--commands holds the whole of what to run",
                        "one --commands and no script, or --table with a script");
    }
    if (lists == 0 && request.words.empty()) {
        throw bad_input("there is nothing to run", "ferry run SCRIPT, or ferry run -- COMMAND");
    }
    Launch launch;
    if (lists == 1) {
        launch = plan_shell_lines(spec.workdir, environment);
        spec.words = {"bash"};  // the line's $0
        spec.name = name_for(request, std::ranges::find(request.sources, Source::Kind::commands, &Source::kind)->text);
    } else {
        spec.words = request.words;
        spec.name = name_for(request, spec.words[0]);
        const auto& program = spec.words[0];
        const auto names_it = [&](const std::string& name) { return contains(program, "{" + name + "}"); };
        const bool varies = names_it("task") || std::ranges::any_of(parameter_names(spec.axes), names_it);
        if (!varies) launch = plan_launch(program, spec.workdir, environment);
        // An interpreter would take it for an option.
        if (!launch.script.empty() && program.starts_with('-')) spec.words[0] = "./" + program;
    }
    spec.launcher = std::move(launch.launcher);
    spec.script = std::move(launch.script);
    const CommandTemplate checked(spec);
}

}  // namespace

Draft draft_run(const RunRequest& request, const std::string& cluster, const Environment& environment) {
    const auto workdir = current_folder();
    Draft draft{.spec = {.uid = to_hex(random_number()).substr(0, 10),
                         .cluster = cluster,
                         .scheduler = cluster,
                         .workdir = workdir,
                         .project = project_around(workdir),
                         .created = calendar_time()}};
    Sweep sweep;
    add_parents(request, draft, sweep);
    for (const auto& source : request.sources) {
        if (source.kind == Source::Kind::each) {
            add_each(sweep, source.text);
        } else {
            add_file(sweep, source);
        }
    }
    draft.spec.tasks = sweep.checked_size();
    draft.spec.axes = std::move(sweep.axes);
    draft.rows = std::move(sweep.rows);
    set_command(request, environment, draft.spec);
    draft.notes = likely_slips(request, draft);
    return draft;
}

}  // namespace ferry
