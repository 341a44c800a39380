#include "model/ledger.hpp"

#include "util/error.hpp"

namespace ferry {
namespace {

template <class Item, class Key, class Member>
const Item* find_by(const std::vector<Item>& items, const Key& key, Member member) {
    const auto found = std::ranges::find(items, key, member);
    return found == items.end() ? nullptr : &*found;
}

}  // namespace

RangeSet Seat::held_tasks() const {
    RangeSet all;
    for (const auto& claim : held) all += claim.lane.tasks;
    return all;
}

const Seat* Ledger::seat(SeatId id) const { return find_by(seats, id, &Seat::id); }

const Seat* Ledger::seat_of(EntryNumber worker) const {
    return worker == 0 ? nullptr : find_by(seats, worker, &Seat::worker);
}

const Batch* Ledger::batch(EntryNumber id) const {
    const auto found = std::ranges::lower_bound(batches, id, {}, &Batch::id);
    return found == batches.end() || found->id != id ? nullptr : &*found;
}

const event::Intent& Ledger::intent_of(const Seat& seat) const {
    const auto* found = batch(seat.id.batch);
    if (found == nullptr) throw Error(Blame::system, "the claim log is damaged: it has a job of no batch");
    return found->intent;
}

std::size_t Ledger::worker_count() const {
    return static_cast<std::size_t>(std::ranges::count_if(seats, [&](const Seat& seat) { return is_worker(seat); }));
}

Strings Ledger::working_jobs() const {
    Strings jobs;
    for (const auto& seat : seats) {
        if (is_working(seat)) jobs.push_back(seat.job);
    }
    return jobs;
}

const Seat* Ledger::carrier_of(MailEvent mail) const {
    return find_by(seats, mail, [&](const Seat& seat) { return intent_of(seat).mail; });
}

bool Ledger::awaits_tasks() const {
    const auto works = [&](const Seat& seat) { return is_working(seat); };
    return accepts_tasks() && std::ranges::any_of(seats, works);
}

const Host* Ledger::host(const std::string& name) const { return find_by(epoch.hosts, name, &Host::name); }

bool Ledger::avoids(const std::string& name) const {
    const auto* found = host(name);
    return found != nullptr && found->avoided;
}

Strings Ledger::avoided_hosts() const {
    Strings names;
    for (const auto& host : epoch.hosts) {
        if (host.avoided) names.push_back(host.name);
    }
    return names;
}

std::uint64_t Ledger::held_count() const {
    std::uint64_t count = 0;
    for (const auto& seat : seats) {
        for (const auto& claim : seat.held) count += claim.lane.tasks.size();
    }
    return count;
}

std::uint64_t Ledger::done_count() const { return tasks - open.size() - blocked.size() - failed.size() - held_count(); }

RangeSet Ledger::done() const {
    auto rest = open.tasks() + blocked.tasks() + failed.tasks();
    for (const auto& seat : seats) rest += seat.held_tasks();
    return RangeSet(1, tasks) - rest;
}

Needs Ledger::raised(Needs needs) const {
    needs.memory_doublings = std::max(needs.memory_doublings, epoch.memory_doublings);
    needs.time_doublings = std::max(needs.time_doublings, epoch.time_doublings);
    return needs;
}

Fit Ledger::raised_fit(const Needs& needs) const { return fit_of(raised(needs), terms()); }

Fit fit_of(const Needs& needs, const Terms& terms) {
    return {.memory = static_cast<Bytes>(terms.memory.after(needs.memory_doublings)),
            .time = terms.time.after(needs.time_doublings),
            .whole_time = needs.whole_time,
            .alone = needs.alone};
}

State state_of(const Ledger& ledger) {
    if (!ledger.ended()) {
        const auto works = [&](const Seat& seat) { return ledger.is_working(seat); };
        const bool finishing = ledger.epoch.started && ledger.open.empty() && ledger.blocked.empty();
        return finishing || std::ranges::any_of(ledger.seats, works) ? State::running : State::waiting;
    }
    if (ledger.succeeded()) return State::done;
    const auto& stop = ledger.epoch.stop;
    if (stop && stop->reason == StopReason::cancelled) return State::cancelled;
    return stop && stop->reason == StopReason::dependency && ledger.failed.empty() ? State::cancelled : State::failed;
}

}  // namespace ferry
