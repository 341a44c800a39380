#include "service/copies.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "files/arrival.hpp"
#include "files/patterns.hpp"
#include "files/run_copy.hpp"
#include "files/snapshots.hpp"
#include "service/binaries.hpp"
#include "service/request.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

RunCopy copy_of(const RunHandle& run) { return {run.directory.path(), run.ledger().terms().copy}; }

FileList narrowed(FileList files, const Strings& globs, const std::string& folder) {
    if (globs.empty()) return files;
    const auto patterns = patterns_from(globs, folder);
    std::erase_if(files, [&](const FileEntry& f) { return !patterns.covers(f.path, f.kind == FileKind::folder); });
    return files;
}

// The user's own folder may be vast, so only what a pattern can reach is entered.
FileList files_named(const std::string& folder, const Strings& globs) {
    const auto patterns = patterns_from(globs, "");
    return narrowed(scan_folder(folder,
                                [&](const FileEntry& entry) {
                                    if (entry.kind != FileKind::folder) return true;
                                    return patterns.may_fit_below(entry.path) &&
                                           access(join_path(folder, entry.path).c_str(), R_OK | X_OK) == 0;
                                }),
                    globs, "");
}

}  // namespace

std::string snapshots_folder(const std::string& workspace) { return workspace + "/projects"; }

// LD_PRELOAD has no way to quote these.
bool can_share_in(const std::string& workspace) {
    return platform::can_preload() && workspace.find_first_of(" :$") == std::string::npos;
}

std::string path_as_sent(const Spec& spec, const std::string& snapshot, const std::string& path) {
    const auto inside = spec.has_copy() ? path_below(tidy_path(path), spec.project) : std::nullopt;
    if (!inside) return path;
    return snapshot.empty() ? "" : join_path(snapshot + "/files", *inside);
}

void store_script(const Spec& spec, const ScriptFile& script) {
    make_folders(parent_of(spec.script));
    script.executable ? write_program(spec.script, script.content.bytes)
                      : replace_file(spec.script, script.content.bytes);
}

void plan_copy(const std::string& directory, const Spec& spec, const Shipment& shipment,
               const std::optional<FileList>& carried, CopyTerms& terms) {
    const auto workspace = parent_of(directory);
    terms.layout = to_hex(random_number()).substr(0, 8);
    terms.snapshot = shipment.snapshot;
    if (!can_share_in(workspace)) terms.share_above = 0;
    const auto may_be_shared = [&](const FileEntry& entry) {
        return entry.is_file() && (entry.size >= terms.share_above || !entry.is_writable());
    };
    const bool shares = shipment.largest >= terms.share_above || !spec.dependencies.empty() ||
                        (carried && std::ranges::any_of(*carried, may_be_shared));
    if (terms.share_above > 0 && shares) terms.preload = install_preload(workspace);
    Snapshots::add_user(shipment.snapshot, spec.uid);
    const RunCopy copy(directory, terms);
    make_folders(copy.record(""));
    make_folders(spec.workdir);
    if (carried) write_files(copy.record("carried"), *carried);
    FileList edited;
    for (const auto& path : shipment.edited) edited.push_back({.path = path});
    if (!edited.empty()) write_files(copy.record("edited"), edited);
}

Shipment earlier_shipment(const RunHandle& run) {
    const auto& snapshot = run.ledger().terms().copy.snapshot;
    if (!Snapshots(parent_of(snapshot)).holds(base_name(snapshot))) {
        throw Error(Blame::system, fmt::format("the code of run {} has been purged", run.spec.number),
                    "the same from its project's folder on a laptop");
    }
    return {snapshot, largest_size(read_files(snapshot + "/list"))};
}

void renew_copy(const RunHandle& run, Shipment shipment, CopyTerms& terms) {
    const auto old = copy_of(run);
    const auto& snapshot = old.terms().snapshot;
    const auto gives_way = shipment.edited;
    if (shipment.snapshot.empty()) shipment = earlier_shipment(run);
    for (const auto& entry : read_files(old.record("edited"))) {
        if (!std::ranges::binary_search(gives_way, entry.path)) shipment.edited.push_back(entry.path);
    }
    std::ranges::sort(shipment.edited);
    const auto carried = old.clear_for_resume(gives_way, fmt::format("run{}", run.spec.number));
    plan_copy(run.directory.path(), run.spec, shipment, carried, terms);
    if (shipment.snapshot != snapshot && parent_of(shipment.snapshot) == parent_of(snapshot)) {
        Snapshots::take_back_user(snapshot, run.spec.uid);
    }
}

void release_snapshots(const std::string& directory) {
    const auto folder = snapshots_folder(parent_of(directory));
    const auto uid = uid_in(directory);
    for (const auto& project : list_folder(folder)) Snapshots(join_path(folder, project)).remove_user(uid);
}

File hold_copy_still(RunHandle& run) {
    auto lock = run.spec.has_copy() ? lock_on_this_host(run.directory.path() + "/layouts/lock") : File();
    run.log.catch_up();
    return lock;
}

Results results_of(const RunHandle& run, const Strings& globs, bool on_request) {
    const auto& spec = run.spec;
    const auto& terms = run.ledger().terms();
    if (spec.trial && on_request) {
        throw bad_input(
            fmt::format("run {} was a trial, whose files would take the place of real results", spec.number),
            fmt::format("ferry logs {}", spec.number));
    }
    const bool declined = terms.no_fetch && !on_request;
    const auto& wanted = globs.empty() ? terms.fetch : globs;
    if (!spec.has_copy()) {
        return {spec.workdir, spec.origin ? spec.origin->folder : "",
                declined || wanted.empty() ? FileList() : files_named(spec.workdir, wanted)};
    }
    const auto copy = copy_of(run);
    if (declined) return {.passed_over = spec.trial ? 0 : copy.unfetched_outputs().size()};
    if (!is_folder(copy.root()) || !is_folder(copy.record(""))) {
        throw Error(Blame::system,
                    fmt::format("the files of run {} are missing from {}; scratch space may have been purged",
                                spec.number, printable(copy.root())),
                    fmt::format("run it again, and: ferry clean {}", spec.number));
    }
    Results results{copy.root(), "", narrowed(copy.outputs(), wanted, spec.origin.value_or(Origin()).folder)};
    for (const auto& file : wanted.empty() ? FileList() : copy.unfetched_outputs()) {
        results.passed_over += find_path(results.files, file.path) == nullptr ? 1 : 0;
    }
    if (!spec.dependencies.empty()) results.inherited = copy.inherited_among(results.files);
    return results;
}

FileList unfetched_results(const RunHandle& run) {
    if (!run.spec.has_copy() || run.spec.trial) return {};
    const auto copy = copy_of(run);
    const auto& globs = run.ledger().terms().fetch;
    const auto folder = run.spec.origin.value_or(Origin()).folder;
    // A pattern that fits nothing was mistyped, and has not chosen what may be lost.
    const bool chooses =
        !globs.empty() && std::ranges::any_of(narrowed(copy.outputs(), globs, folder), &FileEntry::is_file);
    auto files = narrowed(copy.unfetched_outputs(), chooses ? globs : Strings(), folder);
    std::erase_if(files, [](const FileEntry& entry) { return Arrival::is_barred(entry.path); });
    return files;
}

void note_fetched(RunHandle& run, const FileList& files) {
    if (!run.spec.has_copy()) return;
    const auto lock = hold_copy_still(run);
    const auto copy = copy_of(run);
    copy.note_fetched(files);
    if (run.ledger().epoch.closed) copy.drop_inputs();
}

Strings ancestors_of(const Spec& spec) {
    Strings folders;
    auto ahead = spec.dependencies;
    while (!ahead.empty()) {
        const auto folder = std::move(ahead.back().directory);
        ahead.pop_back();
        if (std::ranges::count(folders, folder) > 0) continue;
        folders.push_back(folder);
        const auto parent = RunDirectory(real_disk(), folder).read_spec().value_or(Spec());
        ahead.insert(ahead.end(), parent.dependencies.begin(), parent.dependencies.end());
    }
    return folders;
}

}  // namespace ferry
