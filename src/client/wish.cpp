#include "client/wish.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/history.hpp"
#include "client/runs.hpp"
#include "files/project.hpp"
#include "service/places.hpp"
#include "util/hash.hpp"
#include "util/saved_file.hpp"

namespace ferry {
namespace {

constexpr std::size_t kRunsRemembered = 200;

bool shares_machine(const Registration& run, const Link& link) {
    return link.is_remote() ? run.cluster == link.cluster() : means_this_machine(run.cluster);
}

void read_source(Source& source) {
    auto file = read_saved_table(source.text);
    if (!file.sheet.empty()) source.text.resize(source.text.size() - file.sheet.size() - 1);
    source.content.bytes = std::move(file.bytes);
    source.sheet = std::move(file.sheet);
}

// Nothing on one machine can start a run on another, so all that can be honoured is a parent that has ended.
void check_distant_parent(After kind, const Registration& run, const Link& link) {
    const auto status = Link(run.cluster, run.project).ask(op::Follow{ref_of(run)}).status;
    if (kind == After::each || !status.over) {
        throw bad_input(fmt::format("run {} is on {}, whose jobs cannot start a run on {}", run.number, run.cluster,
                                    link.cluster()),
                        fmt::format("--on {}, or `ferry wait {}` first and then --after", run.cluster, run.number));
    }
    if (kind == After::success && status.state != State::done) {
        throw bad_input(fmt::format("run {} did not succeed", run.number), fmt::format("ferry resume {}", run.number));
    }
}

std::vector<EarlierRun> earlier_runs(const Link& link) {
    const auto runs = registry();
    auto numbers = runs.newest_first();
    numbers.resize(std::min(numbers.size(), kRunsRemembered));
    std::vector<EarlierRun> earlier;
    for (const auto number : numbers) {
        const auto run = runs.peek(number);
        if (run && shares_machine(*run, link)) earlier.push_back({run->command, run->directory, run->number});
    }
    return earlier;
}

void gather_script(RunRequest& request, const Launchers& launchers) {
    const auto& word = request.words[0];
    const bool is_script = launchers.is_forced() || launchers.knows_ending(word);
    const auto path = tidy_path(absolute_path(word, request.workdir));
    auto script = read_script(path);
    if (!script) {
        const bool is_own = is_script || contains(word, "/");
        if (is_own && !request.in && !word.starts_with('/') && !contains(word, "{")) {
            throw missing_script(word, request.workdir);
        }
        return;
    }
    const bool inside = path_below(path, request.project).has_value();
    // Such as /usr/bin/env: the cluster has its own.
    if (word.starts_with('/') && !inside && script->executable && !is_script) return;
    request.carries_script = request.setup.is_remote() && (request.in || !inside);
    request.script = request.carries_script ? whole_script(std::move(*script)) : std::move(*script);
}

void gather_matches(RunRequest& request) {
    for (const auto& source : request.sources) {
        for (auto& glob : source.kind == Source::Kind::each ? globs_in(source.text) : Strings()) {
            if (starts_with_any(glob, {"/", "~/"})) continue;
            auto paths = matches_of(glob, request.workdir);
            request.matches.push_back({std::move(glob), std::move(paths)});
        }
    }
}

}  // namespace

void read_sources(std::vector<Source>& sources) {
    for (auto& source : sources) {
        if (source.kind != Source::Kind::each && source.content.bytes.empty()) read_source(source);
    }
}

std::string cluster_named(const std::string& on, const std::string& project) {
    const auto name = on.empty() ? SettingsFiles(project).for_cluster("").text("default_cluster") : on;
    return name.empty() ? scheduler_of_this_machine() : name;
}

ScriptFile whole_script(ScriptFile script) {
    script.content.bytes = read_file(script.path);
    return script;
}

RunRequest gather(const Wish& wish, Link& link, Strings& notes) {
    const auto workdir = current_folder();
    RunRequest request{.uid = new_uid(),
                       .setup = link.setup(),
                       .typed = wish.typed,
                       .words = wish.words,
                       .sources = wish.sources,
                       .name = wish.name,
                       .workdir = workdir,
                       .project = project_around(workdir),
                       .in = wish.in,
                       .session = wish.session,
                       .calls = wish.calls,
                       .trial = wish.trial,
                       .precedent = recall(history_key(wish))};
    // An R session is often in the home folder, and its calls bring what they need.
    if (wish.calls && link.is_remote() && !request.in && is_too_wide(request.project)) {
        notes.push_back("R is in no project, so no files are sent, and calls start in your home folder there.");
        request.in = "~";
    }
    const bool is_copied = link.is_remote() && !request.in;
    if (is_copied && is_too_wide(request.project)) {
        throw bad_input(fmt::format("the project would be {}, and ferry does not send a whole home folder",
                                    printable(request.project)),
                        "put the work in a folder of its own, and run `touch .here` there");
    }
    read_sources(request.sources);
    if (int waiting = 0; !wish.session && !wish.calls && isatty(STDIN_FILENO) == 0 &&
                         ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0) {
        notes.emplace_back("Tasks do not get ferry's standard input. Save it to a file for them to read.");
    }
    if (!request.words.empty() && (link.is_remote() || request.in))
        gather_script(request, launchers_for(request, link));
    if (is_copied) gather_matches(request);
    for (const auto& [kind, reference] : wish.after) {
        const auto parent = find_run(reference);
        if (shares_machine(parent, link)) {
            request.parents.push_back({kind, ref_of(parent), parent.cluster});
        } else {
            check_distant_parent(kind, parent, link);
        }
    }
    if (request.setup.scheduler != "local") request.earlier = earlier_runs(link);
    return request;
}

Launchers launchers_for(const RunRequest& request, Link& link) {
    return launchers_from(link.settings_with(request.typed));
}

bool travels(const std::string& path, const FileList& files) {
    for (auto part = path; part != "." && !part.empty(); part = parent_of(part)) {
        if (const auto* entry = find_path(files, part)) return part == path || entry->kind == FileKind::link;
    }
    return path.empty();
}

void check_matches_travel(const RunRequest& request, const FileList& files) {
    for (const auto& [pattern, paths] : request.matches) {
        for (const auto& path : paths) {
            const auto inside = path_below(tidy_path(join_path(request.workdir, path)), request.project);
            if (inside && travels(*inside, files)) continue;
            throw bad_input(
                fmt::format("{} matches {}, which is {}, and so is not sent", in_quotes(pattern), in_quotes(path),
                            inside ? "ignored" : "outside the project " + printable(request.project)),
                inside ? "change .ferryignore"
                       : "mark the folder that holds both as the project, with `touch .here` there");
        }
    }
}

}  // namespace ferry
