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

std::optional<Seconds> expected_time(const Ledger& ledger, const Fit& fit) {
    const auto& epoch = ledger.epoch;
    if (fit.whole_time && fit.time > 0) return fit.time;
    if (epoch.timing.count > 0) return epoch.timing.mean();
    if (epoch.terms.time.typed) return fit.time;
    const auto hint = std::max(epoch.terms.remembered_task_time, epoch.longest_unfinished);
    return hint > 0 ? std::optional(hint) : std::nullopt;
}

Seconds time_needed(const Ledger& ledger, const Fit& fit) {
    const auto& timing = ledger.epoch.timing;
    if (fit.whole_time || timing.count == 0) return fit.time;
    const auto likely = std::max(2 * timing.mean(), tunable::kTimeSlack * timing.longest);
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
