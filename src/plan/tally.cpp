#include "plan/tally.hpp"

#include <limits>

#include "plan/tunables.hpp"

namespace ferry {
namespace {

double most_stretches(const Terms& terms) {
    if (!terms.checkpoint || terms.time.start == 0) return std::numeric_limits<double>::infinity();
    const auto within_a_limit =
        terms.checkpoint->is_dmtcp() ? std::ceil(terms.time.start / terms.checkpoint->every) : 1;
    return tunable::kMostTimeLimits * within_a_limit;
}

}  // namespace

void Tally::restart(const Ledger& ledger, const Seat& seat) {
    claims_ = seat.held;
    memory_ = ledger.terms().memory;
    time_ = ledger.terms().time;
    common_ = ledger.raised({});
    retries_ = ledger.terms().retries;
    single_slot_ = seat.slots <= 1;
    most_stretches_ = most_stretches(ledger.terms());
    uses_dmtcp_ = ledger.terms().uses_dmtcp();
    report_ = {.running = seat.running};
}

void Tally::add(const Record& record) {
    if (const auto* attempt = std::get_if<Attempt>(&record)) {
        report_.running.push_back(*attempt);
    } else if (const auto* result = std::get_if<Result>(&record)) {
        std::erase(report_.running, result->attempt);
        measure(*result);
        judge(result->attempt, result->outcome, result->outcome == Outcome::interrupted ? 1 : 0);
    } else {
        resident_ = std::get<Pulse>(record).resident;
    }
}

void Tally::lose_running(JobState how) {
    const bool blameless = how == JobState::preempted || how == JobState::node_failed || how == JobState::requeued;
    auto outcome = Outcome::lost;
    if (how == JobState::timeout) outcome = Outcome::cut_short;
    if (how == JobState::out_of_memory) outcome = single_slot_ ? Outcome::out_of_memory : Outcome::crowded_out;
    unsigned strikes = how == JobState::cancelled ? 1 : tunable::kCrashStrikes;
    if (blameless) strikes = 0;
    for (const auto& attempt : report_.running) judge(attempt, outcome, strikes);
    report_.running.clear();
}

const Needs* Tally::needs_of(const Attempt& attempt) const {
    for (const auto& claim : claims_) {
        if (claim.number == attempt.claim && claim.lane.tasks.contains(attempt.task)) return &claim.lane.needs;
    }
    return nullptr;
}

void Tally::measure(const Result& result) {
    const auto* needs = needs_of(result.attempt);
    if (needs == nullptr || result.outcome == Outcome::interrupted || result.outcome == Outcome::crowded_out) return;
    if (result.outcome == Outcome::done) {
        report_.used.add({{1, result.seconds, result.seconds}, result.cpu_seconds, result.max_rss});
    }
    // One stretch says nothing of how long a task takes.
    if (result.outcome >= Outcome::paused || needs->stretches > 0) return;
    const bool no_memory = result.outcome == Outcome::out_of_memory;
    const bool no_time = result.outcome == Outcome::timeout;
    const bool ran_its_course = result.outcome == Outcome::done || no_time || result.outcome == Outcome::cut_short;
    (ran_its_course ? report_.timing : report_.failing).add({1, result.seconds, result.seconds});
    if (result.outcome != Outcome::done && !no_memory && !no_time) return;
    if (needs->memory_doublings == common_.memory_doublings && !no_time) {
        ++(no_memory ? report_.memory.outgrew : report_.memory.fitted);
    }
    if (needs->time_doublings == common_.time_doublings && !no_memory) {
        ++(no_time ? report_.time.outgrew : report_.time.fitted);
    }
}

void Tally::judge(const Attempt& attempt, Outcome outcome, unsigned strikes) {
    const auto* before = needs_of(attempt);
    if (before == nullptr) return;
    const RangeSet task(attempt.task, attempt.task);
    Needs needs = *before;
    ++needs.attempts;
    const Needs unchanged = needs;
    bool own_fault = false;
    switch (outcome) {
        case Outcome::done:
            report_.done.insert(attempt.task);
            report_.progress = true;
            return;
        case Outcome::exit:
        case Outcome::signal: own_fault = true; break;
        case Outcome::out_of_memory:
            own_fault = !memory_.can_grow(needs.memory_doublings);
            if (!own_fault) ++needs.memory_doublings;
            break;
        case Outcome::timeout:
            own_fault = !time_.can_grow(needs.time_doublings);
            if (!own_fault) ++needs.time_doublings;
            needs.whole_time = true;
            break;
        case Outcome::cut_short: needs.whole_time = true; break;
        case Outcome::crowded_out: needs.alone = true; break;
        case Outcome::interrupted:
        case Outcome::lost:
            needs.strikes += strikes;
            needs.alone |= needs.strikes >= tunable::kStrikesToRunAlone && !single_slot_;
            break;
        case Outcome::paused: ++needs.checkpoints; [[fallthrough]];
        case Outcome::overran:
            needs.strikes = needs.stalls = 0;
            needs.whole_time = false;
            own_fault = ++needs.stretches >= most_stretches_;
            break;
        case Outcome::stalled:
            own_fault = ++needs.stalls >= (uses_dmtcp_ ? tunable::kDmtcpSlipsToFail : tunable::kStallsToFail);
            needs.whole_time |= !uses_dmtcp_;
            break;
    }
    report_.progress |= own_fault || needs != unchanged;
    if (own_fault) {
        fault(attempt.task, needs);
    } else {
        (needs.strikes >= tunable::kStrikesToFail ? report_.failed : report_.again).add(needs, task);
    }
}

void Tally::fault(TaskId task, Needs needs) {
    if (!needs.moved) report_.faulted.insert(task);
    (++needs.failures > retries_ ? report_.failed : report_.again).add(needs, RangeSet(task, task));
}

}  // namespace ferry
