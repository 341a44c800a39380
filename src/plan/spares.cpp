#include "plan/spares.hpp"

#include <set>
#include <utility>

#include "plan/lessons.hpp"
#include "plan/packing.hpp"
#include "plan/tunables.hpp"

namespace ferry {
namespace {

bool is_waiting_spare(const Ledger& ledger, const Seat& seat) {
    return ledger.intent_of(seat).is_spare() && !seat.joined();
}

// As it would be if every job had died, and every parent succeeded.
Ledger with_all_work_open(Ledger ledger) {
    ledger.open.add(std::exchange(ledger.blocked, {}));
    for (const auto& seat : std::exchange(ledger.seats, {})) {
        for (const auto& claim : seat.held) ledger.open.add(claim.lane.needs, claim.lane.tasks);
    }
    return ledger;
}

}  // namespace

EntryNumber newest_jobs(const Ledger& ledger, bool workers_only) {
    EntryNumber newest = 0;
    for (const auto& seat : ledger.seats) {
        const auto& intent = ledger.intent_of(seat);
        const bool counts = workers_only ? intent.role == Role::worker : !intent.mail;
        if (counts && !seat.job.empty() && !ledger.batch(seat.id.batch)->promoted) {
            newest = std::max(newest, seat.id.batch);
        }
    }
    return newest;
}

std::vector<SeatId> spares_out_of_turn(const Ledger& ledger, EntryNumber parents_mark) {
    const auto workers = newest_jobs(ledger, true);
    std::vector<SeatId> early;
    for (const auto& seat : ledger.seats) {
        if (!is_waiting_spare(ledger, seat)) continue;
        if (seat.id.batch < workers || ledger.intent_of(seat).parents_mark < parents_mark) early.push_back(seat.id);
    }
    return early;
}

std::optional<event::Intent> next_spares(const Ledger& ledger, unsigned other_jobs, EntryNumber parents_mark) {
    std::set<EntryNumber> rounds;
    for (const auto& seat : ledger.seats) {
        if (seat.job.empty()) return {};  // a spare could not wait behind a job that has no name yet
        if (is_waiting_spare(ledger, seat)) rounds.insert(seat.id.batch);
    }
    if (rounds.size() >= tunable::kSpareRounds) return {};
    const auto orders = pack(with_all_work_open(ledger), other_jobs).orders;
    if (orders.empty()) return {};
    return event::Intent{
        .role = Role::closer, .shape = orders[0].shape, .count = orders[0].count, .parents_mark = parents_mark};
}

std::optional<Shape> promotion_for(const Ledger& ledger, const Seat& spare) {
    if (!ledger.accepts_work() || is_faltering(ledger) || ledger.epoch.barren_rounds > tunable::kBarrenRounds) {
        return {};
    }
    if (ledger.avoids(spare.host)) return {};
    const auto& own = ledger.intent_of(spare).shape;
    const auto memory = std::max(own.slots * own.fit.memory, own.whole_node ? ledger.site().common_node.memory : 0);
    for (const auto& order : pack(ledger, 0).orders) {
        const auto& fit = order.shape.fit;
        auto shape = own;
        shape.fit = fit;
        shape.slots = std::min(own.slots, order.shape.slots);
        if (fit.memory > 0) shape.slots = static_cast<unsigned>(std::min<Bytes>(shape.slots, memory / fit.memory));
        if (ledger.terms().budget > 0) shape.time = std::min(own.time, order.shape.time * order.shape.cpus / own.cpus);
        if (shape.slots > 0 && (!fit.whole_time || fit.time <= shape.time)) return shape;
    }
    return {};
}

}  // namespace ferry
