// The runs that have a number on this machine, and finding the one that a user names.
#pragma once

#include "client/link.hpp"
#include "store/registry.hpp"

namespace ferry {

Registry registry();

// By number, by name, or `last`. One that another machine started is adopted. Throws if there is none.
Registration find_run(const std::string& reference);
// Newest first, without those that only a later ferry can read.
std::vector<Registration> all_runs();
void forget_run(const Registration& run);
// A run whose project is not where it was is tied to the one around the current folder, if that is plainly it.
bool has_project(Registration& run, const Origin& origin);

inline RunRef ref_of(const Registration& run) { return {run.directory, run.number, allowed_touch()}; }
std::vector<RunRef> refs_of(const std::vector<Registration>& runs);
// `local` stands for all of this machine's schedulers.
inline std::string machine_of(const Registration& run) {
    return means_this_machine(run.cluster) ? "local" : run.cluster;
}
std::map<std::string, std::vector<Registration>> by_machine(const std::vector<Registration>& runs);

// A fresh status, under this machine's names. It is kept for when the cluster cannot be reached.
RunStatus as_seen(const Registration& run, RunStatus status);
// What was last known, when `problem` has kept the cluster from telling.
RunStatus as_last_seen(const Registration& run, const Complaint& problem, bool purged);

RunSearch search_on(const Link& link, const std::vector<Registration>& known, const std::string& name);
// Gives numbers to those that have none yet.
std::vector<Registration> adopt(const Link& link, const std::vector<FoundRun>& found);

}  // namespace ferry
