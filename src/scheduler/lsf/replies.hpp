// Reads what LSF's commands print. An array's element has the id `JOB[INDEX]`.
#pragma once

#include "scheduler/replies.hpp"

namespace ferry::lsf {

// Of `bjobs -w`, or of `bjobs -p -w`, which adds why each job waits.
std::vector<Job> read_bjobs(std::string_view text);
// Of `bjobs -l` or `bhist -l`: the jobs that have ended.
std::vector<Job> read_endings(std::string_view text);
Submission read_bsub(const CommandResult& result, std::uint32_t count);
// Of LSB_MCPU_HOSTS.
std::vector<HostShare> read_hosts(std::string_view text);

struct SiteReplies {
    std::string queues;      // bqueues -l -u USER
    std::string slots;       // bhosts -w
    std::string hosts;       // lshosts -w
    std::string parameters;  // bparams
    std::string config;      // lsf.conf
    std::string user;        // busers
    std::string identity;    // lsid
};
void read_site(const SiteReplies& replies, const std::string& queue, Discovery& into);

}  // namespace ferry::lsf
