#include "client/clues.hpp"

#include "client/wish.hpp"
#include "files/project.hpp"
#include "service/places.hpp"
#include "software/python.hpp"
#include "software/r_script.hpp"

namespace ferry {
namespace {

// Wanted before there is an R to read the file with. renv writes R's own version first.
std::string locked_r_of(const std::string& project) {
    const auto lock = read_script(project + "/renv.lock").value_or(ScriptFile()).content.bytes;
    const auto parts = split(std::string_view(lock).substr(std::min(lock.find("\"R\""), lock.size())), '"');
    return parts.size() > 5 && parts[3] == "Version" ? std::string(parts[5]) : "";
}

Clues clues_of_own_r() {
    const auto survey = survey_r({current_environment()}, own_memory(), "/", false).value_or(Records());
    return {.r_version = survey.value("r_version"),
            .repositories = survey.values("repository"),
            .bioc_mirror = survey.value("bioc_mirror")};
}

Clues clues_of_language(const Launcher& launcher, const Strings& folders) {
    if (launcher.is_r()) return clues_of_own_r();
    const auto environment = launcher.language == "python" ? find_virtual_environment(folders) : "";
    return environment.empty() ? Clues() : Clues{.requirements = requirements_of(environment)};
}

void note_ignored_inputs(Records& facts, const RunRequest& request, Upload& upload) {
    for (const auto& read : facts.all("read")) {
        const auto path = tidy_path(absolute_path(read[3], request.workdir));
        const auto inside = is_absolute_anywhere(read[3]) ? std::nullopt : path_below(path, request.project);
        if (inside && path_exists(path) && !travels(*inside, upload.files())) facts.add("ignored", {read[3]});
    }
}

Clues clues_of_script(const RunRequest& request, Link& link, Upload* upload) {
    // This machine's own server finds all this for itself, with the R that tasks will have.
    if (!link.is_remote()) return {};
    const auto is_list_for_r = [](const Source& one) {
        return one.kind == Source::Kind::commands && counts_on_r(one.content.bytes);
    };
    if (request.words.empty()) return std::ranges::any_of(request.sources, is_list_for_r) ? clues_of_own_r() : Clues();
    if (request.script && counts_on_r(request.script->content.bytes) && request.words[0].ends_with("sh"))
        return clues_of_own_r();
    const auto launchers = launchers_for(request, link);
    auto launcher = launchers.for_program(request.words[0]);
    auto script = script_among(request.words, launcher);
    if (request.script || launchers.knows_ending(request.words[0])) {
        const auto fitting = launchers.for_script(request.words[0], request.script ? plain_head(*request.script) : "");
        launcher = fitting.empty() ? Launcher() : fitting[0];
        script = request.words[0];
    }
    auto clues = clues_of_language(
        launcher, request.in || !request.script ? Strings() : Strings{request.workdir, request.project});
    script = tidy_path(absolute_path(script, request.workdir));
    if (!launcher.is_r() || request.in || !read_script(script)) return clues;
    clues.facts = examine_script({script, request.workdir, request.project, launcher.language == "rmd"},
                                 {current_environment()}, own_memory());
    if (clues.facts && upload != nullptr) note_ignored_inputs(*clues.facts, request, *upload);
    return clues;
}

bool is_package_name(std::string_view name) {
    const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; };
    return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 && std::ranges::all_of(name, fits);
}

Records facts_of_packages(const Strings& packages) {
    Records facts;
    for (const auto& word : packages) {
        const bool is_archive = word.ends_with(".tar.gz") || word.ends_with(".tgz") || word.ends_with(".tar");
        if (is_archive || contains(word, "/")) {
            if (!path_exists(word) || is_folder(word)) {
                throw bad_input("there is no file " + in_quotes(word),
                                "a package's source on this machine, as `R CMD build` makes it");
            }
            facts.add("tarball", {absolute_path(word, current_folder())});
            continue;
        }
        const auto at = word.find('@');
        const auto version = at == std::string::npos ? "0" : word.substr(at + 1);
        if (!is_package_name(word.substr(0, at)) || version.empty() ||
            version.find_first_not_of("0123456789.-") != std::string::npos) {
            throw bad_input(in_quotes(word) + " is not the name of an R package", "NAME, NAME@1.2.3 or FILE.tar.gz");
        }
        facts.add("package", {"", "0", "sure", word.substr(0, at)});
        if (at != std::string::npos) facts.add("exact", {word.substr(0, at), version});
    }
    return facts;
}

// What any of its scripts needs is wanted as if it had been named.
Records facts_of_project(const RunRequest& request, Link& link) {
    const auto& project = request.project;
    const auto launchers = launchers_for(request, link);
    Toolbox toolbox(current_environment(), {.r_version = locked_r_of(project), .state = state_folder()});
    toolbox.provide(launchers.for_program("Rscript"));
    if (is_too_wide(project))
        throw bad_input("a home folder is no project", "ferry install PACKAGE, or the same in a project's folder");
    std::vector<ScriptPlace> places{{"/dev/null", project, project}};
    for (const auto& file : list_project(project, "")) {
        const auto fitting = file.is_file() && !file.path.starts_with("renv/") ? launchers.for_script(file.path, "")
                                                                               : std::vector<Launcher>();
        if (fitting.empty() || !fitting[0].is_r()) continue;
        places.push_back({join_path(project, file.path), project, project, fitting[0].language == "rmd"});
    }
    Records facts;
    facts.add("project", {project});
    facts.add("workdir", {project});
    for (const auto& place : places) {
        const auto found = examine_script(place, toolbox.surroundings(), own_memory());
        if (!found && &place == places.data())
            throw bad_input("ferry needs R here to read the project's scripts", "ferry install PACKAGE...");
        const auto own = found.value_or(Records());
        for (auto record : own.all("package")) {
            if (record.values.size() < 4 || record[3] == own.value("own_package")) continue;
            if (certainty_of(record) == Certainty::maybe) record.values[2] = "sure";
            facts.add("package", record.values);
        }
        for (const auto* kind : {"locked", "least", "repository"}) {
            for (const auto& record : &place == places.data() ? own.all(kind) : std::vector<Fields>())
                facts.add(kind, record.values);
        }
    }
    return facts;
}

// A person may open any of the project's scripts, and a notebook's R needs its kernel.
Clues clues_of_session(const RunRequest& request, Link& link) {
    auto clues = link.is_remote() ? clues_of_own_r() : Clues();
    auto& facts = clues.facts.emplace();
    try {
        if (!request.in) facts = facts_of_project(request, link);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what is installed already is there all the same
    }
    if (request.session == SessionKind::notebook && request.words[0] != "rstudio")
        facts.add(facts_of_packages({"IRkernel"}));
    return clues;
}

// The R package has found the packages itself. Each is NAME, or NAME>=VERSION.
Clues clues_of_calls(const Strings& packages, Link& link) {
    auto clues = link.is_remote() ? clues_of_own_r() : Clues();
    auto& facts = clues.facts.emplace();
    for (const auto& package : packages) {
        const auto at = package.find(">=");
        facts.add(facts_of_packages({package.substr(0, at)}));
        if (at != std::string::npos) facts.add("least", {package.substr(0, at), package.substr(at + 2)});
    }
    return clues;
}

}  // namespace

Memory own_memory() { return Memory(state_folder() + "/cache"); }

Clues clues_for(const RunRequest& request, Link& link, Upload* upload) {
    auto clues = request.calls     ? clues_of_calls(request.calls->packages, link)
                 : request.session ? clues_of_session(request, link)
                                   : clues_of_script(request, link, upload);
    if (!request.in) clues.locked_r = locked_r_of(request.project);
    return clues;
}

Clues clues_for_resume(const std::string& script, const std::string& workdir, const std::string& project, Link& link) {
    const auto fitting = launchers_from(link.settings()).for_script(script, "");
    return fitting.empty() ? clues_of_own_r() : clues_of_language(fitting[0], {workdir, project});
}

Clues clues_for_install(const RunRequest& request, const Strings& packages, Link& link) {
    const auto facts = packages.empty() ? facts_of_project(request, link) : facts_of_packages(packages);
    auto clues = link.is_remote() ? clues_of_own_r() : Clues();
    if (link.is_remote() && facts.has("tarball") && clues.r_version.empty()) {
        throw bad_input("ferry needs R here to read a package's file",
                        "copy it to the cluster, and run ferry install there");
    }
    clues.facts = facts;
    clues.locked_r = locked_r_of(request.project);
    return clues;
}

}  // namespace ferry
