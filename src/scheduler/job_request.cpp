#include "scheduler/job_request.hpp"

#include <fmt/core.h>

#include "plan/tunables.hpp"

namespace ferry {
namespace {

bool within(double amount, double most) { return most == 0 || amount <= most; }

bool fits(const Queue& queue, const JobRequest& request) {
    const auto geometry = request.geometry();
    const auto cpus = geometry.nodes * geometry.cpus;
    return within(request.time(), queue.max_time) && request.time() >= queue.min_time && within(cpus, queue.max_cpus) &&
           cpus >= queue.min_cpus && within(geometry.nodes * geometry.memory, queue.max_memory) &&
           (geometry.gpus > 0 || !queue.is_for_gpus);
}

// The default if it will do, else the one with the shortest limit, whose jobs tend to start soonest.
const Queue* fitting_queue(const JobRequest& request) {
    const bool wants_gpus = request.geometry().gpus > 0;
    const auto rank = [&](const Queue& queue) {
        return std::tuple(queue.is_for_gpus != wants_gpus, !queue.is_default, queue.max_time == 0, queue.max_time);
    };
    const Queue* best = nullptr;
    for (const auto& queue : request.terms->site.queues) {
        if (queue.is_closed || (queue.is_interactive() && !queue.is_default) || !fits(queue, request)) continue;
        if (best == nullptr || rank(queue) < rank(*best)) best = &queue;
    }
    return best;
}

}  // namespace

std::uint64_t Geometry::share(std::uint64_t each_node, Per per) const {
    if (per == Per::core) return divide_up<std::uint64_t>(each_node, cpus);
    return per == Per::job ? each_node * nodes : each_node;
}

Bytes Geometry::memory_as(const Resource& resource) const {
    const auto resident = share(memory, resource.per);
    if (!resource.is_virtual) return resident;
    const auto mapped = static_cast<Bytes>(static_cast<double>(memory) * tunable::kVirtualFactor);
    const auto ample = share(mapped + cpus * tunable::kVirtualPerCore + tunable::kVirtualPerWorker, resource.per);
    // The allowance must not push a job out of the queues that its tasks fit.
    const bool is_capped = resource.most > 0 && resident <= resource.most + tunable::kWorkerHeadroom;
    return is_capped ? std::min(ample, resource.most) : ample;
}

Seconds JobRequest::time() const { return std::max(intent.shape.time, terms->site.rules.shortest_job); }

std::string JobRequest::queue() const {
    if (!terms->queue.empty()) return terms->queue;
    if (const auto& queues = terms->site.rules.queues_by_time; !queues.empty()) {
        const auto found = std::ranges::find_if(queues, [&](const Queue& one) { return within(time(), one.max_time); });
        return (found == queues.end() ? queues.back() : *found).name;
    }
    const auto* best = fitting_queue(*this);
    return best == nullptr || best->is_default ? "" : best->name;
}

Geometry JobRequest::geometry() const {
    const auto& shape = intent.shape;
    if (!runs_tasks()) {
        return {
            .cpus = std::max(shape.cpus, 1U), .memory = shape.memory, .gpus = terms->gpus > 0 && !is_modest ? 1U : 0};
    }
    const auto nodes = terms->task_nodes();
    const auto& spread = terms->spread;
    Geometry geometry{.nodes = nodes,
                      .ranks = std::max(spread.ranks, 1U),
                      .node_ranks = spread.ranks_per_node(),
                      .cpus = std::max(shape.cpus / nodes, spread.ranks_per_node() * terms->cpus),
                      .memory = divide_up<Bytes>(shape.memory, nodes),
                      .gpus = divide_up(shape.slots * terms->gpus, nodes)};
    // Where the ranks do not divide evenly, the fullest node sets the size of all.
    if (geometry.ranks % nodes != 0)
        geometry.memory = divide_up<Bytes>(shape.memory, geometry.ranks) * geometry.node_ranks;
    return geometry;
}

std::vector<Resource> JobRequest::memory_resources() const {
    return terms->site.rules.memory_option ? terms->site.dialect.memory : std::vector<Resource>();
}

std::optional<Refusal> JobRequest::misfit() const {
    const auto& site = terms->site;
    const auto& node = site.largest_node;
    const auto size = geometry();
    if (!within(size.cpus, node.cpus) || !within(size.memory, node.memory)) {
        return Refusal{Objection::too_large,
                       fmt::format("no node has {} and {}: the largest have {} and {}", counted(size.cpus, "core"),
                                   format_size(size.memory), counted(node.cpus, "core"), format_size(node.memory)),
                       "less --mem or --cpus, or more --nodes"};
    }
    if (!within(size.gpus, site.node_gpus)) {
        return Refusal{Objection::too_large,
                       fmt::format("no node has {}: the most is {}", counted(size.gpus, "GPU"), site.node_gpus),
                       "fewer --gpus"};
    }
    return {};
}

}  // namespace ferry
