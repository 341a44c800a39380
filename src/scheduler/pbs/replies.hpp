// Reads what the commands of PBS Pro and Torque print. Their plain text is read, since both have it, and one job's
// variables can spoil the JSON of a whole listing. Ids are kept without the server's name, which has several spellings.
#pragma once

#include "scheduler/replies.hpp"

namespace ferry::pbs {

// A heading, then indented lines of `key = value`.
struct Record {
    std::string heading;
    Environment values;
    [[nodiscard]] std::string operator[](std::string_view key) const { return value_of(values, key); }
    [[nodiscard]] bool is_true(std::string_view key) const { return lowercase((*this)[key]) == "true"; }
};
// Only headings that begin with `prefix` count, and it is taken off.
std::vector<Record> read_records(std::string_view text, std::string_view prefix);

constexpr const char* kDateFormat = "%a %b %d %H:%M:%S %Y";

// Empty if it is no job's id.
std::string short_id(std::string_view text);
// `is_late` if it ran for all the time that it had.
JobState ending_by_status(int status, bool is_torque, bool is_late);
void set_state(const Record& record, bool is_torque, Job& job);
// Of `qstat -f -t`. An array is given as its elements.
std::vector<Job> read_qstat(std::string_view text, bool is_torque);
// The same, for all of a user's jobs, which are those in `ids`. So it can tell one that waits for a job that is gone.
std::vector<Job> read_listing(std::string_view text, const Strings& ids, bool is_torque);
Submission read_qsub(const CommandResult& result, std::uint32_t count);
// A `w` counts words of 8 bytes.
std::optional<Bytes> read_memory(std::string_view text);

// Of a record from pbsnodes, which may be one part of a host.
std::string host_of(const Record& node);
NodeFacts size_of_node(const Record& node);

struct SiteReplies {
    std::string server;  // qstat -Bf
    std::string queues;  // qstat -Qf
    std::string nodes;   // pbsnodes -a
    std::string user;
    Strings groups;
};
void read_site(const SiteReplies& replies, const std::string& queue, Discovery& into);

}  // namespace ferry::pbs
