// `capacity`, `share` and `--on auto`, on the machine that is asked.
#pragma once

#include "plan/capacity.hpp"
#include "plan/prospect.hpp"
#include "plan/standing.hpp"
#include "service/submit.hpp"

namespace ferry {

// With nothing typed, no job is asked about.
Capacity capacity_here(const Setup& setup, const Choices& typed);
// Of one job, or else of the user's first few.
Standing standing_here(const Setup& setup, const std::optional<std::string>& job);
// Unless the user has named one, under the best account that the scheduler accepts.
RunProspect prospect_here(const Proposal& proposal, const Setup& setup);

struct QueueListing {
    std::string user;
    std::uint64_t total = 0;
    std::vector<QueuedJob> jobs;  // the user's first, and not all of a long queue
    void fields(auto& visit) { visit("user", user)("total", total)("jobs", jobs); }
};
QueueListing queue_here(const Setup& setup);

}  // namespace ferry
