#include "plan/standing.hpp"

#include <fmt/core.h>

#include <map>

#include <algorithm>
#include <cmath>
#include <set>
#include "plan/capacity.hpp"

namespace ferry {
namespace {

constexpr std::size_t kGroupsShown = 5;
constexpr Seconds kSchedulingDelay = kMinute;  // until a changed request is looked at

// Jobs in other queues compete too, where those have the same nodes.
Ask rivals_of(const Ask& ask, const Load& load) {
    std::set<std::string> names;
    for (const auto& node : load.nodes) {
        if (std::ranges::none_of(node.queues, [&](const Membership& part) { return ask.may_use(part.queue); }))
            continue;
        for (const auto& part : node.queues) names.insert(part.queue);
    }
    Ask rivals;
    for (const auto& name : names) rivals.queue += name + ",";
    return rivals;
}

bool competes(const QueuedJob& other, const Ask& rivals) {
    const auto names = split(other.ask.queue, ',');
    return other.ask.queue.empty() || std::ranges::any_of(names, [&](auto name) { return rivals.may_use(name); });
}

std::string want_of_room(const Ask& ask, const Load& load) {
    auto smaller = ask;
    while (smaller.cpus > 1 && capacity_of(load, smaller).all.room == 0) {
        smaller.memory = smaller.memory / smaller.cpus * (smaller.cpus / 2);
        smaller.cpus /= 2;
    }
    smaller.time = 0;
    const bool fits = capacity_of(load, smaller).all.room > 0;
    return "A shorter time alone would not start it now: what it asks for is not free." +
           (fits ? fmt::format(" There is room for {}.", describe(smaller)) : "");
}

void judge_backfill(const QueuedJob& job, const Load& load, Seconds gap, Waiter& waiter) {
    auto untimed = job.ask;
    untimed.time = 0;
    const auto fit = capacity_of(load, untimed).all;
    auto& verdict = waiter.backfill;
    const auto usable = std::floor((gap - kSchedulingDelay) / kMinute) * kMinute;
    if (job.state == JobState::held || job.is_at_a_limit) {
        verdict = "Backfill would not start it: it does not wait for room.";
    } else if (!job.is_size_known) {
        verdict = "ferry has not looked up what it asks for, and so cannot tell if it would be backfilled.";
    } else if (fit.room == 0) {
        verdict = want_of_room(untimed, load);
    } else if (load.passing == Passing::never) {
        verdict = "A shorter time would not help: this site does not let a job pass another.";
    } else if (load.passing == Passing::always) {
        verdict = "A shorter time would not help: any job starts here as soon as it fits.";
    } else if (load.passing == Passing::untold || gap < 0) {
        verdict =
            "There is room for it now, but the scheduler does not tell for how long. A shorter time may let it in.";
    } else if (job.ask.time > 0 && job.ask.time <= gap) {
        verdict = "It is short enough to be backfilled, so it should start at the scheduler's next look.";
    } else if (usable < kMinute) {
        verdict = "A shorter time would not help: the free cores are kept for a job that is about to start.";
    } else {
        waiter.backfill_time = usable;
        verdict = fmt::format(
            "With --time {} or less it should be backfilled now: the free cores are kept for a job that starts in {}.",
            format_span(usable), format_span(gap));
    }
}

}  // namespace

std::vector<Share> best_first(std::vector<Share> shares) {
    std::ranges::stable_sort(shares, std::greater<>(),
                             [](const Share& share) { return std::pair(share.priority, share.target - share.use); });
    return shares;
}

std::vector<Group> heaviest_groups(const Shares& shares, const Load& load) {
    std::map<std::string, std::uint64_t> running;
    std::map<std::string, std::uint64_t> in_queues;  // as LSF's shares are named
    for (const auto& job : load.jobs) {
        if (job.state == JobState::running) in_queues[job.user + " in " + job.ask.queue] += job.ask.all_cpus();
        const bool by_account = !job.ask.account.empty() && (shares.are_accounts || shares.groups.empty());
        if (job.state == JobState::running)
            running[by_account ? job.ask.account : job.user] += job.count * job.ask.all_cpus();
    }
    running.erase("");
    std::vector<Group> groups;
    for (const auto& share : shares.groups) {
        const auto held = running.extract(share.name);
        groups.push_back({share, held ? held.mapped() : in_queues[share.name]});
    }
    const bool knows_others = shares.groups.size() > shares.own.size();
    for (const auto& [name, cpus] : running) {
        if (!knows_others) groups.push_back({{name}, cpus});
    }
    std::erase_if(groups, [](const Group& group) { return group.share.use <= 0 && group.running_cpus == 0; });
    std::ranges::stable_sort(groups, std::greater<>(), [&](const Group& group) {
        return std::pair(knows_others ? group.share.use : 0, group.running_cpus);
    });
    groups.resize(std::min(groups.size(), kGroupsShown));
    return groups;
}

Waiter waiter_for(const QueuedJob& job, const Load& load) {
    Waiter waiter{job.id, job.ask, job.reason, {}, job.starts_in};
    const auto cores = capacity_of({.queues = load.queues, .nodes = load.nodes}, {}).all.cpus.total();
    const auto is_too_large = [&](const QueuedJob& one) { return cores > 0 && one.ask.all_cpus() > cores; };
    if (is_too_large(job)) {
        waiter.backfill = fmt::format("It can never start: the whole cluster has {}.", counted(cores, "core"));
        return waiter;
    }
    const auto rivals = rivals_of(job.ask, load);
    std::uint64_t ahead = 0;
    Seconds gap = -1;
    for (const auto& other : load.jobs) {
        if (&other == &job || other.state != JobState::waiting || other.is_at_a_limit || is_too_large(other) ||
            !competes(other, rivals))
            continue;
        const bool is_older = std::pair(other.id.size(), other.id) < std::pair(job.id.size(), job.id);
        if (other.priority < job.priority || (other.priority == job.priority && job.priority >= 0 && !is_older))
            continue;
        ahead += other.count;
        if (other.starts_in >= 0 && (gap < 0 || other.starts_in < gap)) gap = other.starts_in;
    }
    if (job.priority >= 0 && job.state == JobState::waiting && !job.is_at_a_limit) waiter.ahead = ahead;
    judge_backfill(job, load, gap, waiter);
    return waiter;
}

}  // namespace ferry
