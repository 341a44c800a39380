// What a scheduler tells of its whole cluster: nodes, everyone's jobs and fair shares. Below 0 is not known.
#pragma once

#include <algorithm>
#include <map>

#include "model/job.hpp"
#include "model/site.hpp"

namespace ferry {

// What one job needs. The amounts are for each node, and 0 is not said.
struct Ask {
    unsigned cpus = 1;
    Bytes memory = 0;
    unsigned gpus = 0;
    std::string gpu_type;
    unsigned nodes = 1;
    Seconds time = 0;
    std::string queue;  // or several, between commas; empty for any
    std::string account;

    [[nodiscard]] unsigned all_cpus() const { return cpus * nodes; }
    [[nodiscard]] bool may_use(std::string_view name) const {
        return queue.empty() || std::ranges::count(split(queue, ','), name) > 0;
    }
    void fields(auto& visit) {
        visit("cpus", cpus)("memory", memory)("gpus", gpus)("gpu_type", gpu_type)("nodes", nodes)("time", time);
        visit("queue", queue)("account", account);
    }
};

struct Holding {
    unsigned cpus = 0;
    Bytes memory = 0;
    unsigned gpus = 0;
};

// A node's part in one queue. Only Grid Engine gives a queue less than the whole of it.
struct Membership {
    std::string queue;
    unsigned slots = UINT32_MAX;
    unsigned used = 0;
    bool is_open = true;
};

struct NodeLoad {
    Holding size;  // with 0 for a memory that is not known
    Holding taken;
    Strings gpu_types;
    bool is_open = true;  // to new jobs: not drained, reserved, down or silent
    std::vector<Membership> queues;
};

// Or several that are alike: the waiting part of an array.
struct QueuedJob {
    std::string id;
    std::string user;
    JobState state = JobState::waiting;  // `held` also for one that waits for a job or a date
    std::uint64_t count = 1;
    Ask ask;
    double priority = -1;
    Seconds starts_in = -1;
    Seconds elapsed = -1;
    std::string reason;
    bool is_at_a_limit = false;  // free cores would not start it
    bool is_size_known = true;
    void fields(auto& visit) {
        visit("id", id)("user", user)("state", state)("count", count)("ask", ask)("starts_in", starts_in);
        visit("elapsed", elapsed)("reason", reason);
    }
};

// Whether a job may pass those ahead of it, where it fits.
enum class Passing : std::uint8_t { untold, never, if_it_ends_in_time, always };

struct Load {
    std::vector<Queue> queues;
    std::vector<NodeLoad> nodes;
    std::vector<QueuedJob> jobs;
    std::string user;  // who asked
    Passing passing = Passing::untold;
    Strings unknown;                            // what this scheduler cannot tell, in sentences
    std::map<std::string, std::string> routes;  // the queues, between commas, that a routing queue leads to
};

struct Share {
    std::string name;
    double target = -1;    // of the cluster, from 0 to 1
    double use = -1;       // likewise, of what was used lately
    double priority = -1;  // 1 is the best
    void fields(auto& visit) { visit("name", name)("target", target)("use", use)("priority", priority); }
};

struct Shares {
    std::vector<Share> own;
    std::vector<Share> groups;
    bool are_accounts = false;  // the names of `own` are for --account
    Seconds half_life = 0;
    Strings unknown;
};

}  // namespace ferry
