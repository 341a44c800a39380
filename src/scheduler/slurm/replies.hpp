// Reads what Slurm's commands print. Lines that make no sense, such as a site's notices, are skipped.
#pragma once

#include <functional>

#include "scheduler/replies.hpp"

namespace ferry::slurm {

// The name goes last, since it may hold the separator.
constexpr const char* kSqueueFormat = "%i|%T|%M|%r|%j";
constexpr const char* kSacctFormat = "JobID,State,Elapsed,JobName";
constexpr const char* kSinfoFormat = "%P|%l|%c|%m|%D|%G";

// `[[days-]hours:]minutes:seconds`.
std::optional<Seconds> read_time(std::string_view text);
std::string in_plain_words(std::string_view reason);
JobState read_state(std::string_view text);
// Of an id such as `27_[5,7-20:2%3]`.
std::uint64_t elements_in(std::string_view id);
std::vector<Job> read_squeue(std::string_view text);
std::vector<Job> read_sacct(std::string_view text);
Submission read_sbatch(const CommandResult& result, std::uint32_t count);
// One number for each node, from a list such as `4(x2),1`.
std::vector<unsigned> read_counts(std::string_view text);

struct SiteReplies {
    std::string config;        // scontrol show config
    std::string partitions;    // sinfo
    std::string associations;  // account|default account|max submit|default QOS|QOS list|max wall
    std::string qualities;     // QOS|max submit for each user|max wall
};
// The associations, then the qualities. `answer` runs a command, and is called from two threads.
std::pair<std::string, std::string> ask_accounting(const std::function<std::string(const Strings&)>& answer,
                                                   const std::string& user);
// The most that any QOS or partition might let a job of the account have; 0 for no limit.
Seconds longest_job_of(const std::string& account, const SiteReplies& replies);
void read_site(const SiteReplies& replies, const std::string& account, const std::string& queue, Discovery& into);

}  // namespace ferry::slurm
