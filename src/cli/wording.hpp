// Runs, results and clusters, in words.
#pragma once

#include "client/fetch.hpp"
#include "client/other_jobs.hpp"

namespace ferry {

// `run 7 (climate)`
std::string title_of(const RunStatus& status);
// `12/38 done, 1 failed, 4 running, about 3m left`
std::string progress_of(const RunStatus& status);
Strings describe_run(const RunStatus& status);
Strings describe_other_jobs(const std::vector<OtherJob>& others);
Strings describe_runs(const std::vector<RunStatus>& statuses);

// As a compiler would, so that an editor can jump to it.
std::string describe(const ScriptFinding& finding, bool is_painted);
Strings describe_fetch(const Fetched& fetched, const RunStatus& status);

// As --scheduler names it.
std::string scheduler_of(const ClusterRecord& record);
Strings describe_cluster(const ClusterRecord& record, bool logged_in);

}  // namespace ferry
