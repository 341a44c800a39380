// The user's jobs that are not ferry's, on every cluster.
#pragma once

#include "client/link.hpp"

namespace ferry {

struct OtherJob {
    std::string cluster;
    Job job;
};

// Asks for no password or code. A cluster that does not answer adds to `problems`.
std::vector<OtherJob> other_jobs_everywhere(std::vector<Complaint>& problems);
// With no cluster named, the id must be of a job on exactly one. Gives what was cancelled.
std::vector<OtherJob> cancel_job(const std::string& id, std::string cluster);
// Throws for text that a scheduler could take for anything else.
void check_job_id(const std::string& id);

}  // namespace ferry
