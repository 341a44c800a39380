// The graph of runs, and of a scheduler's jobs. What does not answer adds to `problems`.
#pragma once

#include "client/runs.hpp"
#include "plan/graph.hpp"

namespace ferry {

// The recent runs, on one machine if it is named, and those that they wait for; or else all that concerns one run.
Graph graph_of_runs(const std::optional<Registration>& run, const std::string& machine,
                    std::vector<Complaint>& problems);
// The user's jobs, on one cluster if it is named; or else those that concern one run.
Graph graph_of_jobs(const std::optional<Registration>& run, const std::string& cluster,
                    std::vector<Complaint>& problems);

}  // namespace ferry
