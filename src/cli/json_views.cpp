#include "cli/json_views.hpp"

#include <absl/strings/escaping.h>

#include "cli/json_output.hpp"
#include "cli/json_values.hpp"
#include "util/encoding.hpp"

namespace ferry {
namespace {

constexpr std::size_t kWidestTaskList = 80;

// A gap, then a length, and so on: a million scattered tasks stay a few megabytes.
Json gaps_and_lengths(const RangeSet& tasks) {
    Json flat = Json::array();
    TaskId passed = 0;
    for (const auto& [first, last] : tasks.ranges()) {
        flat.push_back(first - 1 - std::exchange(passed, last));
        flat.push_back(last - first + 1);
    }
    return flat;
}

}  // namespace

std::string to_json(const Graph& graph) {
    const auto node_of = [](const GraphNode& node) {
        Json counts = Json::object();
        for (const auto& [state, count] : node.counts) counts[std::string(name_of(state))] = count;
        return Json{{"key", node.key},   {"run", above_zero(node.run)}, {"job", or_null(node.job)},
                    {"name", node.name}, {"cluster", node.cluster},     {"state", name_of(node.state)},
                    {"counts", counts}};
    };
    const auto edge_of = [](const GraphEdge& edge) {
        return Json{{"from", edge.from}, {"to", edge.to}, {"kind", name_of(edge.kind)}};
    };
    return dump({{"nodes", array_of(graph.nodes, node_of)}, {"edges", array_of(graph.edges, edge_of)}});
}

std::string site_to_json(const Strings& machines, const Strings& clusters) {
    return dump({{"version", FERRY_VERSION}, {"machines", machines}, {"clusters", clusters}});
}

std::string to_json(const reply::TaskMap& map) {
    const auto& states = map.states;
    return dump({{"total", map.total},
                 {"rest", name_of(states.rest)},
                 {"done", gaps_and_lengths(states.done)},
                 {"failed", gaps_and_lengths(states.failed)},
                 {"running", gaps_and_lengths(states.running)}});
}

std::string to_json(const reply::Timeline& timeline) {
    const auto worker_of = [](const WorkerSpan& span) {
        return Json{{"job", span.job},
                    {"host", or_null(span.host)},
                    {"state", name_of(span.state)},
                    {"submitted", span.submitted},
                    {"started", above_zero(span.started)},
                    {"ended", above_zero(span.ended)},
                    {"slots", span.slots},
                    {"done", span.done},
                    {"failed", span.failed}};
    };
    return dump({{"now", timeline.now}, {"workers", array_of(timeline.workers, worker_of)}});
}

std::string to_json(const FailureSummaries& failures) {
    const auto group_of = [](const FailureSummary& group) {
        return Json{{"count", group.tasks.size()},
                    {"tasks", shortened(group.tasks.text(), kWidestTaskList)},
                    {"first", group.tasks.after(0).value_or(0)},
                    {"params", group.parameters},
                    {"reason", group.reason},
                    {"exit_code", group.exit_code ? Json(*group.exit_code) : Json()},
                    {"last_errors", group.last_errors}};
    };
    const auto advice_of = [](const Complaint& one) { return Json{{"what", one.what}, {"next", one.next_step}}; };
    return dump({{"groups", array_of(failures.groups, group_of)},
                 {"unexamined", failures.unexamined},
                 {"advice", array_of(failures.advice, advice_of)}});
}

// A piece may end inside a character, so it stays bytes.
std::string to_json(const reply::Tail& tail) {
    const auto piece_of = [](const LogPiece& piece) {
        return Json{{"stream", name_of(piece.stream)}, {"base64", absl::Base64Escape(piece.data.bytes)}};
    };
    return dump({{"task", Json::parse(to_json(tail.task))},
                 {"attempt", tail.log.attempt},
                 {"from", tail.log.from},
                 {"skipped", tail.log.skipped},
                 {"pieces", array_of(tail.log.pieces, piece_of)}});
}

std::string to_json(const QueueListing& queue) {
    const auto job_of = [](const QueuedJob& job) {
        const auto& ask = job.ask;
        return Json{{"id", job.id},
                    {"user", job.user},
                    {"account", or_null(ask.account)},
                    {"queue", ask.queue},
                    {"state", name_of(job.state == JobState::unheard ? JobState::running : job.state)},
                    {"count", job.count},
                    {"cpus", ask.all_cpus()},
                    {"gpus", ask.gpus * ask.nodes},
                    {"mem_bytes", above_zero(ask.memory * ask.nodes)},
                    {"time_seconds", above_zero(ask.time)},
                    {"elapsed_seconds", known(job.elapsed)},
                    {"starts_in_seconds", known(job.starts_in)},
                    {"reason", or_null(job.reason)}};
    };
    return dump({{"user", queue.user}, {"total", queue.total}, {"jobs", array_of(queue.jobs, job_of)}});
}

}  // namespace ferry
