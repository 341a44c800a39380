#include "plan/lessons.hpp"

#include "plan/tunables.hpp"

namespace ferry {
namespace {

bool all_fail_so_far(const Ledger& ledger) {
    return !ledger.terms().keep_going && ledger.tasks > tunable::kSmallRun &&
           ledger.failed.size() >= tunable::kFaultsToStopEarly && ledger.done_count() == 0;
}

// The one node to blame, if the failures may be its doing and no other node has been blamed yet.
const Host* sole_suspect(const Ledger& ledger) {
    const auto& hosts = ledger.epoch.hosts;
    if (ledger.site().embedded || ledger.epoch.pardoned || hosts.size() != 1 || hosts[0].avoided) return nullptr;
    return hosts.data();
}

// Tasks that outgrow a limit end first, so those still running count as fitting.
bool is_the_rule(const Growth& growth, const Ledger& ledger) {
    const auto busy = std::ranges::count_if(ledger.seats, [](const Seat& seat) { return !seat.held.empty(); });
    return growth.outgrew >= tunable::kOutgrownToRaise && growth.outgrew > growth.fitted + busy;
}

}  // namespace

// Quick tasks finish first, so a few results beside many running tasks, or beside overdue ones, say little.
bool is_timed(const Ledger& ledger) {
    std::uint64_t busy = 0;
    std::uint64_t overdue = 0;
    for (const auto& seat : ledger.seats) {
        if (!seat.held.empty()) (seat.overdue ? overdue : busy) += seat.slots;
    }
    const auto enough = std::max<std::uint64_t>(busy + overdue, tunable::kTimesToTrust);
    return ledger.epoch.timing.count >= enough && (overdue == 0 || overdue < busy);
}

Seconds mean_attempt_time(const Ledger& ledger) {
    auto all = ledger.epoch.timing;
    all.add(ledger.epoch.failing);
    return all.mean();
}

std::optional<Seconds> expected_time(const Ledger& ledger, const Fit& fit) {
    const auto& epoch = ledger.epoch;
    if (fit.whole_time && fit.time > 0) return fit.time;
    if (is_timed(ledger)) return epoch.timing.mean();
    if (epoch.terms.time.typed) return fit.time;
    const auto hint = std::max({epoch.terms.remembered_task_time, epoch.longest_unfinished, epoch.timing.mean()});
    // Early results are a lower bound: good for adding workers, and not for doing without them.
    const bool calls_for_more = hint * ledger.tasks > tunable::kFirstWorkers * ledger.site().min_job_time;
    return epoch.terms.remembered_task_time > 0 || calls_for_more ? std::optional(hint) : std::nullopt;
}

Seconds time_needed(const Ledger& ledger, const Fit& fit) {
    const auto& epoch = ledger.epoch;
    if (fit.whole_time || epoch.timing.count + epoch.failing.count == 0) return fit.time;
    const auto longest = std::max({epoch.timing.longest, epoch.failing.longest, epoch.longest_unfinished});
    const auto likely = std::max(2 * epoch.timing.mean(), tunable::kTimeSlack * longest);
    return fit.time > 0 ? std::min(fit.time, likely) : likely;
}

bool is_faltering(const Ledger& ledger) { return all_fail_so_far(ledger) && sole_suspect(ledger) == nullptr; }

Events lessons(const Ledger& ledger) {
    Events events;
    const auto& epoch = ledger.epoch;
    const event::Raise raise{
        .memory = epoch.terms.memory.can_grow(epoch.memory_doublings) && is_the_rule(epoch.memory, ledger),
        .time = epoch.terms.time.can_grow(epoch.time_doublings) && is_the_rule(epoch.time, ledger)};
    if (raise.memory || raise.time) events.emplace_back(raise);

    if (const auto* host = sole_suspect(ledger); host != nullptr && all_fail_so_far(ledger) && !ledger.open.empty()) {
        events.emplace_back(event::Avoid{host->name});
    } else if (!epoch.pardoned && std::ranges::any_of(epoch.hosts, &Host::succeeded)) {
        for (const auto& other : epoch.hosts) {
            if (!other.avoided && other.faulted.size() >= tunable::kFaultsToAvoidHost) {
                events.emplace_back(event::Avoid{other.name});
            }
        }
    }
    return events;
}

}  // namespace ferry
