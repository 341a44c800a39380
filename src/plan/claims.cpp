#include "plan/claims.hpp"

#include "plan/lessons.hpp"
#include "plan/tunables.hpp"

namespace ferry {
namespace {

// Retries go first, so that long tasks do not trail the run. Those that may kill their worker go last.
int turn_of(const Needs& needs) {
    if (needs.strikes >= tunable::kCrashStrikes) return 2;
    return needs.attempts > 0 ? 0 : 1;
}

// Until a task succeeds on this node, each result may be the one that stops the run or condemns the node.
bool goes_one_by_one(const Ledger& ledger, const Seat& seat, const Needs& needs) {
    const auto* host = ledger.host(seat.host);
    const bool proven = host != nullptr && host->succeeded;
    const auto faults = host == nullptr ? 0 : host->faulted.size();
    return needs.whole_time || ledger.terms().linger > 0 || ledger.terms().checkpoint ||
           needs.strikes >= tunable::kCrashStrikes || (!proven && faults < tunable::kFaultsToStopEarly);
}

double range_size(const Ledger& ledger, const Seat& seat, const Appetite& appetite) {
    const auto each = std::max(mean_attempt_time(ledger), 1e-6);
    double all_slots = 0;
    for (const auto& other : ledger.seats) {
        if (!ledger.is_worker(other)) continue;
        all_slots += other.joined() ? other.slots : ledger.intent_of(other).shape.slots;
    }
    // Half of a fair share of what is left, so that ranges shrink toward the end and workers finish together.
    const auto share = static_cast<double>(ledger.open.size()) / (2 * all_slots);
    const auto shortest = ledger.site().embedded ? tunable::kShortestLocalRange : tunable::kShortestRange;
    auto size = std::max(share, shortest / each);
    if (appetite.time_left) size = std::min(size, *appetite.time_left / each);
    return std::min(size * seat.slots, static_cast<double>(appetite.finished * tunable::kRangeGrowth));
}

}  // namespace

unsigned slots_to_join_with(const Ledger& ledger, const Seat& seat) {
    // A requeued job starts its time again, which no budget has allowed for.
    if (!ledger.is_worker(seat) || (seat.joined() && ledger.terms().budget > 0)) return 0;
    const auto wanted = ledger.intent_of(seat).shape.slots;
    if (ledger.terms().parallel == 0) return wanted;
    unsigned taken = 0;
    for (const auto& other : ledger.seats) {
        if (other.id != seat.id) taken += other.slots;  // an earlier start of this very job has ended
    }
    return std::min(wanted, ledger.terms().parallel - std::min(taken, ledger.terms().parallel));
}

bool may_work(const Ledger& ledger, const Seat& seat) {
    return ledger.accepts_work() && seat.slots > 0 && !seat.superseded && !ledger.avoids(seat.host) &&
           !is_faltering(ledger);
}

bool gets_whole_time(const Shape& shape, const Appetite& appetite, const Fit& fit) {
    if (!appetite.time_left) return true;
    // A job exactly as long as the limit, to fit a queue, gives all but its margins.
    const bool made_for_it = appetite.finished == 0 && shape.time >= fit.time;
    const auto margins = made_for_it ? std::min(tunable::kMostTimeForgone, tunable::kShareForgone * fit.time) : 0;
    return fit.time > 0 && *appetite.time_left >= fit.time - margins;
}

bool can_start(const Ledger& ledger, const Shape& shape, const Appetite& appetite, const Fit& fit) {
    if (fit.memory > shape.fit.memory || (fit.alone && shape.slots > 1)) return false;
    if (gets_whole_time(shape, appetite, fit)) return true;
    if (fit.whole_time) return fit.time == 0 && appetite.finished == 0;
    if (appetite.finished == 0) return true;
    // The rest of a job is of use to a task that can save, if that is more than starting and saving take.
    if (const auto& saving = ledger.terms().checkpoint; saving && fit.time > 0) {
        if (appetite.time_left > std::max(std::min(fit.time / 4, kHour), 3 * saving->warning)) return true;
    }
    return appetite.time_left > time_needed(ledger, fit);
}

RangeSet next_range(const Ledger& ledger, const Seat& seat, const Appetite& appetite) {
    if (appetite.free_slots == 0 || !may_work(ledger, seat)) return {};
    const auto& shape = ledger.intent_of(seat).shape;
    // The lane that the job was sized for comes before those that any job could run.
    const auto rank = [&](const Lane& lane) {
        return std::pair(ledger.raised_fit(lane.needs) != shape.fit && shape.fit != Fit{}, turn_of(lane.needs));
    };
    const Lane* best = nullptr;
    for (const auto& lane : ledger.open.lanes()) {
        if (!can_start(ledger, shape, appetite, ledger.raised_fit(lane.needs))) continue;
        if (best == nullptr || rank(lane) < rank(*best)) best = &lane;
    }
    if (best == nullptr) return {};
    const auto size = goes_one_by_one(ledger, seat, best->needs) ? 0 : range_size(ledger, seat, appetite);
    return best->tasks.lowest(std::max<std::uint64_t>(static_cast<std::uint64_t>(size), appetite.free_slots));
}

}  // namespace ferry
