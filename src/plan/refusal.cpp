#include "plan/refusal.hpp"

namespace ferry {
namespace {

std::optional<Seconds> shorter_time(const Ledger& ledger, const Shape& shape) {
    auto shorter = std::ceil(shape.time / 2 / kMinute) * kMinute;
    for (const auto step : ledger.site().queue_times) {
        if (step < shape.time) shorter = std::max(shorter, step);
    }
    const auto& limit = ledger.terms().time;
    const auto least = limit.typed ? std::ceil(limit.start / kMinute) * kMinute : 5 * kMinute;
    shorter = std::max(shorter, least);
    return shorter < shape.time ? std::optional(shorter) : std::nullopt;
}

// The tasks that ran out of memory or time, and now ask for more than the site will give.
RangeSet outgrown_the_site(const Ledger& ledger, const Shape& shape) {
    RangeSet tasks;
    for (const auto& [needs, waiting] : ledger.open.lanes()) {
        const bool grown = needs.memory_doublings + needs.time_doublings > 0 && needs.attempts > 0;
        if (grown && ledger.raised_fit(needs) == shape.fit) tasks += waiting;
    }
    return tasks;
}

// A closer matters more than one worker among several, so a waiting one gives up its place.
Retreat make_room_for_helper(const Ledger& ledger, event::Refused event) {
    const auto can_go = [&](const Seat& seat) { return ledger.is_worker(seat) && !seat.joined() && !seat.job.empty(); };
    const auto last = std::find_if(ledger.seats.rbegin(), ledger.seats.rend(), can_go);
    if (last == ledger.seats.rend() || ledger.worker_count() < 2) return {{event}};
    event.worker_cap = ledger.worker_count() - 1;
    return {{event, event::Withdraw{last->id}}, true, {last->job}};
}

}  // namespace

Retreat retreat_from(const Ledger& ledger, EntryNumber batch, const Refusal& refusal) {
    const auto* refused = ledger.batch(batch);
    if (refused == nullptr) return {.asks_for_less = true};
    const auto& intent = refused->intent;
    event::Refused event{.batch = batch, .message = refusal.message};
    if (intent.mail && (ledger.ended() || refusal.objection != Objection::too_many_jobs)) {
        return {{event, event::Mailed{*intent.mail}}, true};
    }
    if (intent.role != Role::worker) {
        return refusal.objection == Objection::too_many_jobs ? make_room_for_helper(ledger, event) : Retreat{{event}};
    }

    if (refusal.objection == Objection::too_many_jobs) {
        const auto in_other_batch = [&](const Seat& seat) { return seat.id.batch != batch && ledger.is_worker(seat); };
        const auto cap = static_cast<unsigned>(std::ranges::count_if(ledger.seats, in_other_batch)) + intent.count / 2;
        event.worker_cap = std::max(cap, 1U);
        return {{event}, cap > 0};
    }
    if (refusal.objection == Objection::too_long) {
        event.time_cap = shorter_time(ledger, intent.shape);
        if (event.time_cap) return {{event}, true};
    } else if (!ledger.avoided_hosts().empty()) {
        return {{event, event::Pardon{}}, true};
    }
    const auto hopeless = refusal.objection == Objection::other ? RangeSet() : outgrown_the_site(ledger, intent.shape);
    if (!hopeless.empty()) return {{event, event::Abandon{hopeless}}, true};
    return {{event}};
}

}  // namespace ferry
