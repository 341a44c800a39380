#include "plan/graph.hpp"

#include <utility>

#include "util/text.hpp"

namespace ferry {
namespace {

NodeState node_state_of(JobState state) {
    switch (state) {
        case JobState::waiting: return NodeState::waiting;
        case JobState::held: return NodeState::held;
        case JobState::running:
        case JobState::unheard: return NodeState::running;
        case JobState::completed: return NodeState::done;
        case JobState::cancelled: return NodeState::cancelled;
        default: return NodeState::failed;
    }
}

// What is still to come outranks what has ended.
NodeState summary_of(const std::map<NodeState, std::uint64_t>& counts) {
    using enum NodeState;
    for (const auto state : {running, waiting, held, failed, cancelled, done}) {
        if (counts.contains(state)) return state;
    }
    return waiting;
}

bool is_called(const GraphNode& node, std::string_view name) {
    return name.ends_with('*') ? node.name.starts_with(name.substr(0, name.size() - 1)) : node.name == name;
}

}  // namespace

void Graph::add_jobs(const std::string& cluster, const std::vector<LinkedJob>& jobs) {
    std::map<std::string, std::size_t> places;
    const auto node_of = [&](const std::string& id) -> GraphNode& {
        if (places.emplace(id, nodes.size()).second)
            nodes.push_back({.key = cluster + ":" + id, .job = id, .cluster = cluster});
        return nodes[places[id]];
    };
    for (const auto& job : jobs) {
        auto& node = node_of(job.id);
        if (node.name.empty()) node.name = job.name;
        if (job.count > 0) node.counts[node_state_of(job.state)] += job.count;
        node.state = summary_of(node.counts);
    }
    std::set<std::tuple<std::string, std::string, WaitKind>> seen;
    for (const auto& job : jobs) {
        for (const auto& [parent, kind] : job.after) {
            if (parent.empty() || !seen.emplace(job.id, parent, kind).second) continue;
            Strings ids;
            for (auto place = places.begin(); !all_digits(parent) && place != places.end(); ++place) {
                if (place->first != job.id && is_called(nodes[place->second], parent)) ids.push_back(place->first);
            }
            if (ids.empty()) ids.push_back(parent);
            const auto child = node_of(job.id).key;
            for (const auto& id : ids) edges.insert({node_of(id).key, child, kind});
        }
    }
}

void Graph::narrow_to(const std::set<std::string>& keys) {
    auto kept = keys;
    for (const auto& [near, far] :
         {std::pair(&GraphEdge::from, &GraphEdge::to), std::pair(&GraphEdge::to, &GraphEdge::from)}) {
        auto reached = keys;
        for (bool grew = true; std::exchange(grew, false);) {
            for (const auto& edge : edges) grew |= reached.contains(edge.*near) && reached.insert(edge.*far).second;
        }
        kept.merge(reached);
    }
    std::erase_if(nodes, [&](const GraphNode& node) { return !kept.contains(node.key); });
    std::erase_if(edges, [&](const GraphEdge& edge) { return !kept.contains(edge.from) || !kept.contains(edge.to); });
}

}  // namespace ferry
