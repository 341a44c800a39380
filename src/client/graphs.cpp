#include "client/graphs.hpp"

#include <fmt/core.h>

#include "client/overview.hpp"
#include "client/polling.hpp"
#include "scheduler/job_script.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

std::string key_of_run(std::uint32_t number) { return fmt::format("run{}", number); }

GraphNode node_of(const RunStatus& run) {
    using enum NodeState;
    GraphNode node{key_of_run(run.id), run.id, "", run.name, run.cluster, static_cast<NodeState>(run.state)};
    const auto& tasks = run.tasks;
    node.counts = {{waiting, tasks.waiting},
                   {running, tasks.running},
                   {done, tasks.done},
                   {failed, tasks.failed},
                   {cancelled, tasks.cancelled}};
    std::erase_if(node.counts, [](const auto& entry) { return entry.second == 0; });
    return node;
}

// ferry's own jobs go by their run, and without their tag.
void name_own_jobs(Graph& graph) {
    const auto runs = all_runs();
    for (auto& node : graph.nodes) {
        Job job;
        read_tag(node.name, job);
        const auto is_its = [&](const Registration& run) { return run.directory.ends_with("-" + job.run); };
        const auto run = job.run.empty() ? runs.end() : std::ranges::find_if(runs, is_its);
        if (run != runs.end()) std::tie(node.run, node.name) = std::pair(run->number, run->name);
    }
}

std::optional<RunStatus> status_of_parent(const Dependency& parent) {
    try {
        if (const auto run = registry().find(parent.number)) return Overview(*run).look().at(0);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is drawn as gone
    }
    return {};
}

}  // namespace

Graph graph_of_runs(const std::optional<Registration>& run, const std::string& machine,
                    std::vector<Complaint>& problems) {
    // Whatever waits for a run is newer than it.
    const auto since =
        run ? std::ranges::count_if(all_runs(), [&](const auto& other) { return other.created >= run->created; }) : 0;
    Overview overview(run ? machine_of(*run) : machine, std::max<std::size_t>(since, Overview::kRecentRuns));
    auto runs = overview.look();
    problems = overview.troubles();
    std::set<std::string> keys;
    for (const auto& status : runs) keys.insert(key_of_run(status.id));
    if (run && keys.insert(key_of_run(run->number)).second) runs.push_back(Overview(*run).look().at(0));
    Graph graph;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const auto status = runs[i];
        graph.nodes.push_back(node_of(status));
        if (status.problem) problems.push_back(*status.problem);
        for (const auto& parent : status.after) {
            const auto key = parent.number > 0 ? key_of_run(parent.number) : base_name(parent.directory);
            graph.edges.insert({key, key_of_run(status.id), static_cast<WaitKind>(parent.kind)});
            if (!keys.insert(key).second) continue;
            auto found = status_of_parent(parent);
            found ? runs.push_back(std::move(*found))
                  : graph.nodes.push_back({key, parent.number, "", parent.name, status.cluster});
        }
    }
    std::ranges::sort(graph.nodes, {}, &GraphNode::run);
    if (run) graph.narrow_to({key_of_run(run->number)});
    return graph;
}

Graph graph_of_jobs(const std::optional<Registration>& run, const std::string& cluster,
                    std::vector<Complaint>& problems) {
    const auto named = run ? run->cluster : cluster;
    const auto answers = poll<reply::Links>(named.empty() ? known_clusters() : Strings{named}, "",
                                            named.empty() ? Asking::never : Asking::if_possible,
                                            [](Link& link) { return link.ask(op::Links{link.setup()}); });
    Graph graph;
    for (const auto& [name, answer, problem] : answers) {
        if (problem && answers.size() == 1) throw Error(*problem);
        if (problem)
            problems.push_back({fmt::format("{} did not answer: {}", name, problem->what()), problem->next_step()});
        if (answer) graph.add_jobs(name, answer->jobs);
    }
    name_own_jobs(graph);
    if (!run) return graph;
    std::set<std::string> keys;
    for (const auto& node : graph.nodes) {
        if (node.run == run->number) keys.insert(node.key);
    }
    graph.narrow_to(keys);
    return graph;
}

}  // namespace ferry
