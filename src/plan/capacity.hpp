// What is free on a cluster, and where a job fits.
#pragma once

#include "model/load.hpp"

namespace ferry {

struct Occupancy {
    std::uint64_t allocated = 0;
    std::uint64_t idle = 0;
    std::uint64_t other = 0;  // drained, reserved, down or silent
    [[nodiscard]] std::uint64_t total() const { return allocated + idle + other; }
    void fields(auto& visit) { visit("allocated", allocated)("idle", idle)("other", other); }
};

// Of one queue, or of the whole cluster.
struct Stock {
    Queue queue;
    Occupancy cpus;
    Occupancy gpus;
    Occupancy nodes;
    NodeSize largest_node;
    std::uint64_t waiting_jobs = 0;  // but for those that are held, or wait for another
    std::uint64_t waiting_cpus = 0;
    // The rest are for the job that was asked about.
    std::uint64_t room = 0;  // how many such jobs the idle cores would hold
    std::uint64_t room_when_empty = 0;
    std::string obstacle;  // why it can never run here
    Seconds starts_in = -1;

    void fields(auto& visit) {
        visit("queue", queue)("cpus", cpus)("gpus", gpus)("nodes", nodes)("largest_node", largest_node);
        visit("waiting_jobs", waiting_jobs)("waiting_cpus", waiting_cpus)("room", room);
        visit("room_when_empty", room_when_empty)("obstacle", obstacle)("starts_in", starts_in);
    }
};

struct Capacity {
    Stock all;  // a node counts once. Its queue is the one that the scheduler would choose, if it tells.
    std::vector<Stock> queues;
    std::optional<Ask> ask;
    Strings unknown;
    void fields(auto& visit) { visit("all", all)("queues", queues)("ask", ask)("unknown", unknown); }
};

Capacity capacity_of(const Load& load, const std::optional<Ask>& ask);
// As in `4 cores, 8G and 2h`.
std::string describe(const Ask& ask);

}  // namespace ferry
