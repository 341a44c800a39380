#include "software/r_script.hpp"

#include <unistd.h>

#include "util/file.hpp"

namespace ferry {
namespace {

// Goes by the folders' lists, since a laptop's file system may find a file under any case.
std::string as_spelt_on_disk(const std::string& path, std::string folder) {
    std::string spelt;
    for (const auto part : split(path, '/')) {
        std::string name(part);
        if (!name.empty() && !name.starts_with('.')) {
            if (!is_folder(folder) || access(folder.c_str(), R_OK) != 0) return path;
            const auto names = list_folder(folder);
            const auto found = std::ranges::find(names, lowercase(name), lowercase);
            if (found == names.end()) return path;
            if (!std::ranges::binary_search(names, name)) name = *found;
        }
        folder = join_path(folder, name);
        spelt += (part.data() == path.data() ? "" : "/") + name;
    }
    return spelt;
}

void look_at_paths(Records& facts, const ScriptPlace& place) {
    Strings written;
    for (const auto& record : facts.all("write")) written.push_back(record[3]);
    for (const auto* kind : {"read", "write", "path"}) {
        for (const auto& record : facts.all(kind)) {
            const auto& path = record[3];
            if (is_absolute_anywhere(path)) {
                if (path.starts_with('/') && path_exists(path)) facts.add("exists", {path});
            } else if (!path_below(tidy_path(join_path(place.workdir, path)), place.project)) {
                facts.add("outside", {path});
            } else if (std::ranges::count(written, path) == 0) {
                if (auto spelt = as_spelt_on_disk(path, place.workdir); spelt != path) {
                    facts.add("spelt", {path, spelt});
                } else if (!path_exists(join_path(place.workdir, path))) {
                    facts.add("absent", {path});
                }
            }
        }
    }
}

std::optional<Records> facts_of(const ScriptPlace& place, const Surroundings& surroundings, const Memory& memory) {
    const auto r = surroundings.source_of_r();
    if (!r) return {};
    RProgram program{.name = "examine", .folder = "/"};
    program.request.add("script", {place.script});
    program.request.add("workdir", {place.workdir});
    program.request.add("project", {place.project});
    if (place.is_document) program.request.add("kind", {"rmd"});
    auto facts = memory.recall_or({program.text(), program.request.text(), *r}, 30 * kDay, [&] {
        auto answer = run_r(program, surroundings, memory);
        for (const auto& path : {*r, place.script}) answer.add("file", {path});
        return answer.has("failure") ? Records() : answer;
    });
    if (facts.empty()) return {};
    facts.add(program.request);
    return facts;
}

}  // namespace

bool is_absolute_anywhere(std::string_view path) {
    const bool has_drive = path.size() > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
    return has_drive || path == "~" || starts_with_any(path, {"/", "~/", "~\\", "\\\\"});
}

std::optional<Records> examine_script(const ScriptPlace& place, const Surroundings& surroundings,
                                      const Memory& memory) {
    auto facts = facts_of(place, surroundings, memory);
    if (!facts) return {};
    const auto profile = place.workdir + "/.Rprofile";
    const auto own =
        path_exists(profile) ? facts_of({profile, place.workdir, place.project}, surroundings, memory) : std::nullopt;
    for (const auto* kind : {"package", "read"}) {
        for (auto record : own.value_or(Records()).all(kind)) {
            // It is never sure that R reads the profile, and what it sources is mostly renv's.
            if (record[0] != profile || certainty_of(record) != Certainty::sure) continue;
            record.values[2] = "maybe";
            facts->add(kind, record.values);
        }
    }
    look_at_paths(*facts, place);
    return facts;
}

Certainty certainty_of(const Fields& record) { return enum_named<Certainty>(record[2]).value_or(Certainty::maybe); }

ScriptFinding finding_at(const Fields& record, const Records& facts) {
    auto file = record[0];
    std::string up;
    const auto project = facts.value("project");
    for (auto folder = facts.value("workdir"); !project.empty() && path_below(folder, project);
         folder = parent_of(folder)) {
        if (const auto below = path_below(record[0], folder)) {
            file = up + *below;
            break;
        }
        if (folder == "/") break;
        up += "../";
    }
    if (record[0] == facts.value("script") && facts.has("shown_as")) file = facts.value("shown_as");
    return {.file = file, .line = to_number<unsigned>(record[1]).value_or(0)};
}

}  // namespace ferry
