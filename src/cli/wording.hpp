// A run, in words.
#pragma once

#include "service/failures.hpp"

namespace ferry {

// `run 7 (climate)`
std::string title_of(const RunStatus& status);
// `12/38 done, 1 failed, 4 running, about 3m left`
std::string progress_of(const RunStatus& status);
Strings describe_run(const RunStatus& status);
Strings describe_runs(const std::vector<RunStatus>& statuses);

struct Complaint {
    std::string what;
    std::string next_step;
};
// Why tasks failed and why the run stopped, each with what to type next.
std::vector<Complaint> complaints_about(Watch& watch);

}  // namespace ferry
