// What waits for what: runs, or a scheduler's jobs.
#pragma once

#include <map>
#include <set>

#include "model/links.hpp"

namespace ferry {

// The first five are a run's states. A node is `gone` if only those that wait for it tell of it.
enum class NodeState : std::uint8_t { waiting, running, done, failed, cancelled, held, gone };
constexpr auto names_of(NodeState /*unused*/) {
    return name_list("waiting", "running", "done", "failed", "cancelled", "held", "gone");
}

struct GraphNode {
    std::string key;
    std::uint32_t run = 0;
    std::string job;
    std::string name;
    std::string cluster;
    NodeState state = NodeState::gone;
    std::map<NodeState, std::uint64_t> counts;  // of its tasks, or of an array's elements
};

struct GraphEdge {
    std::string from;
    std::string to;
    WaitKind kind = WaitKind::success;
    auto operator<=>(const GraphEdge&) const = default;
};

struct Graph {
    std::vector<GraphNode> nodes;
    std::set<GraphEdge> edges;

    // One node for each job or array.
    void add_jobs(const std::string& cluster, const std::vector<LinkedJob>& jobs);
    // Keeps these nodes, all that they wait for, and all that waits for them.
    void narrow_to(const std::set<std::string>& keys);
};

}  // namespace ferry
