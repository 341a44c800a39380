// Whose turn it is: a user's fair shares, the heaviest groups, and why a job waits.
#pragma once

#include "model/load.hpp"

namespace ferry {

struct Group {
    Share share;
    std::uint64_t running_cpus = 0;
    void fields(auto& visit) { visit("share", share)("running_cpus", running_cpus); }
};

struct Waiter {
    std::string id;
    Ask ask;
    std::string reason;
    std::optional<std::uint64_t> ahead;  // waiting jobs of higher priority, in its queues
    Seconds starts_in = -1;
    Strings details;
    std::string backfill;       // whether a shorter request would start sooner, in a sentence
    Seconds backfill_time = 0;  // the longest that would start now, if that is shorter than its own
    void fields(auto& visit) {
        visit("id", id)("ask", ask)("reason", reason)("ahead", ahead)("starts_in", starts_in)("details", details);
        visit("backfill", backfill)("backfill_time", backfill_time);
    }
};

struct Standing {
    std::vector<Share> own;  // the best first
    bool are_accounts = false;
    Seconds half_life = 0;
    std::vector<Group> heaviest;
    std::vector<Waiter> waiters;
    std::uint64_t waiting_jobs = 0;  // the user's, of which only some are among the waiters
    Strings unknown;
    void fields(auto& visit) {
        visit("own", own)("are_accounts", are_accounts)("half_life", half_life)("heaviest", heaviest);
        visit("waiters", waiters)("waiting_jobs", waiting_jobs)("unknown", unknown);
    }
};

std::vector<Share> best_first(std::vector<Share> shares);
// By past use where the scheduler tells that, else by the cores that they hold now.
std::vector<Group> heaviest_groups(const Shares& shares, const Load& load);
Waiter waiter_for(const QueuedJob& job, const Load& load);

}  // namespace ferry
