// Reads what Grid Engine's commands print. An array's element has the id `JOB.TASK`.
#pragma once

#include "scheduler/replies.hpp"

namespace ferry::gridengine {

// Only Univa tells `deleted_by`. A `limit` of 0 is none.
JobState ending_by_codes(unsigned failed, unsigned status, std::string_view deleted_by, Seconds limit, Seconds elapsed);
std::vector<std::uint32_t> read_indices(std::string_view text);
// Nothing unless it is a whole listing.
std::optional<std::vector<Job>> read_qstat(std::string_view xml);
// Of `qstat -j`.
std::string read_error_reason(std::string_view text);
std::vector<Job> read_qacct(std::string_view text);
Submission read_qsub(const CommandResult& result, std::uint32_t count);
// Lower-case units count in thousands.
std::optional<Bytes> read_memory(std::string_view text);

// Lines of `key value`. Each `first_key` begins another record.
using Record = std::map<std::string, std::string, std::less<>>;
std::vector<Record> read_records(std::string_view text, std::string_view first_key);

struct SiteReplies {
    std::string complexes;     // qconf -sc
    std::string config;        // qconf -sconf
    std::string queues;        // qconf -sq
    std::string open_queues;   // qselect -U
    std::string hosts;         // qhost -q -xml -F
    std::string environments;  // qconf -sp, for each
    std::string submit_hosts;  // qconf -ss
    std::string projects;      // qconf -sprjl
};
// The parallel environments that the queues offer.
Strings offered_environments(const SiteReplies& replies);
void read_site(const SiteReplies& replies, const std::string& account, const std::string& queue, Discovery& into);

}  // namespace ferry::gridengine
