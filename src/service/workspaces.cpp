#include "service/workspaces.hpp"

#include <algorithm>
#include <set>

#include "service/places.hpp"
#include "store/run_directory.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr Seconds kRecent = 30 * kDay;

// Not under $XDG_STATE_HOME, which a login shell and a bare ssh command may set differently.
std::string notes_folder() { return home_folder() + "/.ferry/workspaces"; }

std::optional<FoundRun> look_in(const std::string& directory, const RunSearch& search) {
    // A name from a job script's directives is not in the folder's, so recent runs are always read.
    const bool has_label = !search.name.empty() && base_name(directory).starts_with(file_label(search.name));
    if (!has_label && age_of(directory) > kRecent) return {};
    const RunDirectory run(real_disk(), directory);
    const auto spec = run.read_spec();
    // One with no number is the doctor's, and one with no log is still being made.
    if (!spec || spec->number == 0 || !path_exists(run.log_folder() + "/0")) return {};
    if (!search.scheduler.empty() && spec->scheduler != search.scheduler) return {};
    if (!search.name.empty() && spec->name != search.name) return {};
    return FoundRun{directory,
                    spec->name,
                    spec->scheduler,
                    spec->origin ? spec->origin->project : spec->project,
                    spec->origin.has_value(),
                    spec->created};
}

}  // namespace

void note_workspace(const std::string& workspace) {
    try {
        const auto note = notes_folder() + "/" + to_hex(hash_of(workspace));
        if (path_exists(note)) return;
        make_folders(notes_folder());
        replace_file(note, workspace, Durability::cached);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full or read-only home must not bar the run
    }
}

std::vector<FoundRun> find_runs(const RunSearch& search) {
    if (!variable("HOME").starts_with('/')) return {};
    std::set<std::string> workspaces(search.workspaces.begin(), search.workspaces.end());
    workspaces.insert(tidy_path(default_workspace(false)));
    for (const auto& name : list_folder(notes_folder())) {
        if (auto noted = read_if_present(notes_folder() + "/" + name)) workspaces.insert(std::move(*noted));
    }
    // A folder can have two paths, but its name is the run's alone.
    std::set<std::string> seen;
    for (const auto& directory : search.known) seen.insert(base_name(directory));
    std::vector<FoundRun> found;
    for (const auto& workspace : workspaces) {
        for (const auto& name : is_folder(workspace) ? list_folder(workspace) : Strings()) {
            try {
                auto run = seen.insert(name).second ? look_in(join_path(workspace, name), search) : std::nullopt;
                if (run) found.push_back(std::move(*run));
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a later ferry's run, or a damaged one
            }
        }
    }
    std::ranges::sort(found, {}, &FoundRun::created);
    return found;
}

}  // namespace ferry
