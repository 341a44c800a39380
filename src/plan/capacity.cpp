#include "plan/capacity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ferry {
namespace {

template <class Amount>
Amount left_of(Amount size, Amount taken) {
    return size - std::min(size, taken);
}

// The node as one queue sees it.
struct Portion {
    Holding size;
    Holding free;
    unsigned used_cpus = 0;
    unsigned used_gpus = 0;
    bool is_open = true;
};

Portion portion_of(const NodeLoad& node, const Membership& part) {
    Portion portion{.size = {std::min(node.size.cpus, part.slots), node.size.memory, node.size.gpus},
                    .is_open = node.is_open && part.is_open};
    const auto cpus = std::min(left_of(node.size.cpus, node.taken.cpus), left_of(part.slots, part.used));
    const auto gpus = left_of(node.size.gpus, node.taken.gpus);
    portion.used_cpus = portion.size.cpus - cpus;
    portion.used_gpus = portion.size.gpus - gpus;
    if (portion.is_open) portion.free = {cpus, left_of(node.size.memory, node.taken.memory), gpus};
    return portion;
}

// How many of the job's nodes it could be.
std::uint64_t room_in(const Holding& holding, const NodeLoad& node, const Ask& ask) {
    std::uint64_t room = holding.cpus / std::max(ask.cpus, 1U);
    if (ask.memory > 0 && node.size.memory > 0) room = std::min(room, holding.memory / ask.memory);
    if (ask.gpus > 0) room = std::min<std::uint64_t>(room, holding.gpus / ask.gpus);
    const bool lacks_type =
        !ask.gpu_type.empty() && !node.gpu_types.empty() && std::ranges::count(node.gpu_types, ask.gpu_type) == 0;
    return lacks_type ? 0 : ask.nodes > 1 ? std::min<std::uint64_t>(room, 1) : room;
}

void count(const Portion& portion, Stock& stock) {
    const auto add = [](Occupancy& sum, unsigned size, unsigned used, unsigned free) {
        sum = {sum.allocated + used, sum.idle + free, sum.other + size - used - free};
    };
    add(stock.cpus, portion.size.cpus, portion.used_cpus, portion.free.cpus);
    add(stock.gpus, portion.size.gpus, portion.used_gpus, portion.free.gpus);
    ++(portion.used_cpus > 0 ? stock.nodes.allocated : portion.is_open ? stock.nodes.idle : stock.nodes.other);
    stock.largest_node = {std::max(stock.largest_node.cpus, portion.size.cpus),
                          std::max(stock.largest_node.memory, portion.size.memory)};
}

std::string obstacle_in(const Queue& queue, const Ask& ask) {
    if (!ask.may_use(queue.name)) return "not asked for";
    if (queue.is_closed) return "closed";
    if (queue.max_time > 0 && ask.time > queue.max_time) return "over its time limit";
    if (queue.max_cpus > 0 && ask.all_cpus() > queue.max_cpus) return "over its limit of cores";
    if (queue.max_memory > 0 && ask.memory * ask.nodes > queue.max_memory) return "over its limit of memory";
    if ((ask.time > 0 && ask.time < queue.min_time) || ask.all_cpus() < queue.min_cpus) return "under its minimum";
    return {};
}

void count_waiting(const Load& load, Capacity& capacity) {
    std::map<std::string_view, Stock> by_queues;
    for (const auto& job : load.jobs) {
        if (job.state != JobState::waiting) continue;
        for (auto* stock : {&capacity.all, &by_queues[job.ask.queue]}) {
            stock->waiting_jobs += job.count;
            stock->waiting_cpus += job.count * job.ask.all_cpus();
        }
    }
    for (const auto& [names, waiting] : by_queues) {
        const Ask ask{.queue = std::string(names)};
        for (auto& stock : capacity.queues) {
            if (!ask.may_use(stock.queue.name)) continue;
            stock.waiting_jobs += waiting.waiting_jobs;
            stock.waiting_cpus += waiting.waiting_cpus;
        }
    }
}

void settle_room(const Ask& ask, Capacity& capacity) {
    const auto settle = [&](Stock& stock) {
        stock.room /= ask.nodes;
        stock.room_when_empty /= ask.nodes;
        if (stock.obstacle.empty() && stock.room_when_empty == 0)
            stock.obstacle = ask.nodes > 1 ? "too few nodes are that large" : "no node is that large";
    };
    std::ranges::for_each(capacity.queues, settle);
    const auto is_possible = [](const Stock& stock) { return stock.obstacle.empty(); };
    if (std::ranges::none_of(capacity.queues, is_possible)) capacity.all.obstacle = "no queue can take it";
    settle(capacity.all);
}

}  // namespace

Capacity capacity_of(const Load& load, const std::optional<Ask>& ask) {
    Capacity capacity{.ask = ask, .unknown = load.unknown};
    std::map<std::string_view, std::size_t> places;
    for (const auto& queue : load.queues) {
        if (!places.emplace(queue.name, capacity.queues.size()).second) continue;
        capacity.queues.push_back({.queue = queue, .obstacle = ask ? obstacle_in(queue, *ask) : ""});
    }
    for (const auto& node : load.nodes) {
        bool is_listed = false;
        std::uint64_t room = 0;
        std::uint64_t room_when_empty = 0;
        for (const auto& part : node.queues) {
            const auto place = places.find(part.queue);
            if (place == places.end()) continue;
            is_listed = true;
            auto& stock = capacity.queues[place->second];
            const auto portion = portion_of(node, part);
            count(portion, stock);
            if (!ask || !stock.obstacle.empty()) continue;
            const auto now = room_in(portion.free, node, *ask);
            const auto at_most = room_in(portion.size, node, *ask);
            stock.room += now;
            stock.room_when_empty += at_most;
            room = std::max(room, now);
            room_when_empty = std::max(room_when_empty, at_most);
        }
        if (is_listed) count(portion_of(node, {}), capacity.all);
        capacity.all.room += room;
        capacity.all.room_when_empty += room_when_empty;
    }
    count_waiting(load, capacity);
    if (ask) settle_room(*ask, capacity);
    return capacity;
}

std::string describe(const Ask& ask) {
    Strings parts{counted(ask.all_cpus(), "core") + (ask.nodes > 1 ? " on " + counted(ask.nodes, "node") : "")};
    if (ask.memory > 0) parts.push_back(format_size(ask.memory * ask.nodes));
    if (ask.gpus > 0) parts.push_back(counted(std::uint64_t{ask.gpus} * ask.nodes, "GPU"));
    return join(parts, ", ") + (ask.time > 0 ? " for " + format_span(ask.time) : "");
}

}  // namespace ferry
