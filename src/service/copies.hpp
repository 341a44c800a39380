// The cluster's side of a run from a laptop: giving it its code, and naming its results.
#pragma once

#include "files/file_list.hpp"
#include "repair/repairer.hpp"
#include "software/launcher.hpp"
#include "util/file.hpp"

namespace ferry {

// The project, once it is on the cluster.
struct Shipment {
    std::string snapshot;  // its folder; empty if nothing was sent
    Bytes largest = 0;
    Strings edited;  // sorted paths whose version in the snapshot outranks a parent's output, or the run's own
    void fields(auto& visit) { visit("snapshot", snapshot)("largest", largest)("edited", edited); }
};

std::string snapshots_folder(const std::string& workspace);
bool can_share_in(const std::string& workspace);

// Where a path of the run's is before the run has its copy. Empty if that needs a snapshot, and there is none.
std::string path_as_sent(const Spec& spec, const std::string& snapshot, const std::string& path);
void store_script(const Spec& spec, const ScriptFile& script);
// Leaves the work itself to the workers, so that submitting stays quick. `carried` is given for a `resume`.
void plan_copy(const std::string& directory, const Spec& spec, const Shipment& shipment,
               const std::optional<FileList>& carried, CopyTerms& terms);
// The code that the run has now. Throws if that has been purged.
Shipment earlier_shipment(const RunHandle& run);
void renew_copy(const RunHandle& run, Shipment shipment, CopyTerms& terms);
void release_snapshots(const std::string& directory);

// Keeps a `resume` and a fetch on this host from clearing the copy at once. Brings the ledger up to date.
File hold_copy_still(RunHandle& run);

struct Results {
    std::string folder;    // what the paths are relative to
    std::string typed_in;  // the same, on the laptop: below its project
    FileList files;
    std::uint64_t passed_over = 0;  // files that it made, and that were not asked for
    Strings inherited;              // sorted paths of those that began as a parent's output
};

// With no globs, those of the run's own terms. `on_request` overrides its --no-fetch.
Results results_of(const RunHandle& run, const Strings& globs, bool on_request);
FileList unfetched_results(const RunHandle& run);
// Once a run has ended and been fetched, its copy keeps only what it made.
void note_fetched(RunHandle& run, const FileList& files);
// The folders of the runs that it came after, and of theirs.
Strings ancestors_of(const Spec& spec);

}  // namespace ferry
