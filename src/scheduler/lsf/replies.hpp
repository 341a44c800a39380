// Reads what LSF's commands print. An array's element has the id `JOB[INDEX]`.
#pragma once

#include "scheduler/replies.hpp"

namespace ferry::lsf {

// Of `bjobs -w`, or of `bjobs -p -w`, which adds why each job waits.
std::vector<Job> read_bjobs(std::string_view text);
struct JobAccount {
    Job job;
    std::string events;
};
// Of `bjobs -l` or `bhist -l`: every job, or those that have ended.
std::vector<JobAccount> read_accounts(std::string_view text);
std::vector<Job> read_endings(std::string_view text);
Submission read_bsub(const CommandResult& result, std::uint32_t count);
// Of LSB_MCPU_HOSTS.
std::vector<HostShare> read_hosts(std::string_view text);

std::string_view between(std::string_view text, std::string_view before, std::string_view after);
struct Reserved {
    std::string amount;
    bool is_per_task = false;
};
// Of a resource in `rusage[mem=4096.00/task:ngpus_physical=2.00]`.
Reserved reserved_in(std::string_view request, std::string_view resource);
// What follows each line that begins with `start`, up to the next.
std::vector<std::string_view> sections_of(std::string_view text, std::string_view start);
void read_limits(std::string_view names, std::string_view values, Queue& queue);
std::map<std::string_view, std::string_view> column(std::string_view table, std::string_view heading);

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
