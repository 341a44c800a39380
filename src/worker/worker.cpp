#include "worker/worker.hpp"

#include <bit>

#include "plan/lessons.hpp"
#include "plan/tunables.hpp"
#include "repair/duties.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

unsigned working_slots(const Ledger& ledger) {
    unsigned slots = 0;
    for (const auto& seat : ledger.seats) slots += seat.slots;
    return slots;
}

}  // namespace

Worker::Worker(RunHandle& run, SeatId seat, JobIdentity self, Parts parts, Seconds born)
    : run_(run), seat_(seat), self_(std::move(self)), parts_(std::move(parts)), born_(born) {}

bool Worker::join() {
    return run_.log.transact([&](const Ledger& ledger) {
        const auto join = claim_seat(ledger, seat_, self_);
        if (!join) return Events();
        id_ = ledger.length;
        slots_ = join->slots;
        shape_ = ledger.intent_of(*ledger.seat(seat_)).shape;
        first_start_ = now() + ledger.terms().stagger * working_slots(ledger);
        auto after = ledger;
        after.apply(*join);
        const auto range = next_range(after, *after.seat(seat_), appetite());
        return range.empty() ? Events{*join} : Events{*join, event::Take{id_, range}};
    });
}

void Worker::work() {
    try {
        adopt_claims();
        journal_ = std::make_unique<JournalWriter>(run_.directory.disk().create(run_.directory.journal(id_)));
        runner_ = parts_.make_runner(id_, slots_);
        look_at_ = now() + look_interval();
        rolled_at_ = busy_at_ = now();
        roll_jitter_ = static_cast<double>(1 + run_.clock->random() % 1000) / 1000;
        sync_at_ = now() + tunable::kSyncInterval;
        if (!unstarted_.empty()) parts_.repair_soon(false);
        while (!gone_) turn();
        // The runner removes what a result outdates at the sync after that result's own.
        if (run_.ledger().terms().checkpoint) sync();
    } catch (const SystemError& error) {
        if (!error.disk_full()) throw;
        give_up_for_space();
    }
    runner_.reset();
}

Appetite Worker::appetite() const {
    Appetite appetite{.free_slots = slots_ - static_cast<unsigned>(tally_.running().size()), .finished = finished_};
    if (shape_.time > 0) {
        appetite.time_left = shape_.time - std::min(tunable::kLeaveMargin, shape_.time / 10) - (now() - born_);
    }
    return appetite;
}

bool Worker::wants_more() const { return !stopping_ && (finished_ == 0 || !runner_->told_to_yield()); }

bool Worker::lingers(const Ledger& ledger, const Seat& seat) const {
    return ledger.accepts_tasks() && now() < busy_at_ + ledger.terms().linger && ledger.open.empty() &&
           may_work(ledger, seat) && !stopping_ && !runner_->told_to_yield() && runner_->may_idle() &&
           appetite().time_left.value_or(1) > 0;
}

Seconds Worker::look_interval() const {
    const auto& ledger = run_.ledger();
    const auto crowd = std::max(1.0, static_cast<double>(ledger.seats.size()) / tunable::kWorkersPerLook);
    const bool is_local = ledger.site().embedded;
    if (ledger.terms().linger > 0) return crowd * (is_local ? tunable::kLocalAddedInterval : tunable::kAddedInterval);
    return crowd * (is_local ? tunable::kLocalLookInterval : tunable::kLookInterval);
}

// Each worker paces itself by its share of the slots, so that together they keep the average.
Seconds Worker::start_gap() const {
    const auto stagger = run_.ledger().terms().stagger;
    return stagger == 0 ? 0 : stagger * working_slots(run_.ledger()) / std::max(slots_, 1U);
}

Seconds Worker::next_start() const { return last_start_ ? *last_start_ + start_gap() : first_start_; }

void Worker::heed_signal() {
    if (stopping_ || !runner_->told_to_stop()) return;
    stopping_ = signalled_ = true;
    runner_->interrupt();
    if (!parts_.defers_to_scheduler || tally_.running().empty()) return;
    run_.log.catch_up();
    if (run_.ledger().accepts_work()) unrecorded_ = 0;
}

void Worker::turn() {
    heed_signal();
    if (unrecorded_) {
        gone_ = *unrecorded_ == tally_.running().size();
        return gone_ ? sync() : take_results(runner_->wait(tunable::kKillGrace));
    }
    if (!unstarted_.empty() && (!wants_more() || now() >= hand_back_at_)) return exchange(Tail::hand_back);
    start_tasks();
    const bool idle = tally_.running().empty();
    const bool hungry = has_news_ && appetite().free_slots > 0 && wants_more();
    if (gone_) return;
    const auto* seat = run_.ledger().seat_of(id_);
    const bool has_nothing_to_say = seat != nullptr && seat->held.empty() && lingers(run_.ledger(), *seat);
    if (unstarted_.empty() && (idle || hungry) && !has_nothing_to_say) return exchange(Tail::keep);

    journal_->flush();
    auto wake_at = std::min(look_at_, sync_at_);
    if (!unstarted_.empty()) wake_at = std::min(wake_at, hand_back_at_);
    if (!unstarted_.empty() && appetite().free_slots > 0) wake_at = std::min(wake_at, next_start());
    take_results(runner_->wait(wake_at - now()));
    if (!gone_ && now() >= look_at_) look_at_log();
    if (!gone_) call_roll_if_due();
    if (!gone_ && now() >= sync_at_) sync();
}

void Worker::start_tasks() {
    const auto& ledger = run_.ledger();
    while (!unstarted_.empty() && tally_.running().size() < slots_) {
        if (ledger.terms().stagger > 0 && last_start_) run_.log.catch_up();
        if (now() < next_start()) return;
        auto& claim = unstarted_.front();
        const auto fit = fit_of(claim.lane.needs, ledger.terms());
        const auto left = appetite();
        if (!can_start(ledger, shape_, left, fit)) return exchange(Tail::hand_back);

        const auto& needs = claim.lane.needs;
        Bounds bounds{
            .memory = fit.memory, .time = fit.time, .is_alone = needs.alone, .checkpoints = needs.checkpoints};
        if (left.time_left && (fit.time == 0 || *left.time_left < fit.time)) {
            bounds.time = std::max(*left.time_left, 0.001);
            if (!gets_whole_time(shape_, left, fit)) bounds.when_late = Outcome::cut_short;
        }
        const TaskId task = claim.lane.tasks.front();
        const Attempt attempt{task, claim.number, needs.attempts + 1, runner_->output_length()};
        claim.lane.tasks -= RangeSet(task, task);
        if (claim.lane.tasks.empty()) unstarted_.erase(unstarted_.begin());
        // On record before it starts, in case it takes the worker down with it.
        record(attempt);
        journal_->flush();
        runner_->start(attempt, bounds);
        last_start_ = now();
    }
}

void Worker::record(const Record& record) {
    journal_->add(record);
    tally_.add(record);
}

void Worker::take_results(const std::vector<Result>& results) {
    bool worth_telling = false;
    if (parts_.defers_to_scheduler) heed_signal();
    for (const auto& result : results) {
        if (unrecorded_ && result.outcome == Outcome::interrupted) {
            ++*unrecorded_;
            continue;
        }
        record(result);
        ++finished_;
        busy_at_ = now();
        has_news_ = true;
        const bool outgrew = result.outcome == Outcome::out_of_memory || result.outcome == Outcome::timeout;
        if (outgrew) worth_telling |= std::has_single_bit(++outgrown_);
    }
    if (const auto resident = tally_.running().empty() ? 0 : runner_->resident(); resident != reported_resident_) {
        record(Pulse{reported_resident_ = resident});
    }
    // The rest of the range may outgrow its limit too, so let the run learn first.
    if (worth_telling && !unrecorded_) exchange(Tail::hand_back);
}

bool Worker::is_overdue(const Ledger& ledger, const Seat& seat) const {
    if (ledger.site().embedded || ledger.open.empty() || appetite().free_slots > 0 || !last_start_) return false;
    const auto elapsed = now() - *last_start_;
    const auto shortest_job = ledger.site().min_job_time;
    // Said again each time the longest wait doubles, until a task is known to fill a job by itself.
    const auto known = ledger.epoch.longest_unfinished;
    if (seat.overdue) return known < shortest_job && elapsed >= 2 * known;
    const auto expected =
        ledger.epoch.timing.count > 0 ? ledger.epoch.timing.mean() : expected_time(ledger, shape_.fit);
    return elapsed >= std::max({2 * expected.value_or(0), shortest_job / 4, tunable::kLeastPatience});
}

void Worker::look_at_log() {
    look_at_ = now() + look_interval();
    has_news_ |= run_.log.catch_up();
    const auto& ledger = run_.ledger();
    const auto* seat = ledger.seat_of(id_);
    if (seat == nullptr || seat->superseded || !run_.directory.disk().exists(run_.directory.log_folder())) {
        gone_ = true;
        return;
    }
    if (!stopping_ && (!ledger.accepts_work() || run_.directory.ran_out_of_space())) {
        stopping_ = true;
        runner_->interrupt();
    }
    if (parts_.at_each_look) parts_.at_each_look();
    const auto is_outdated = [&](const Claim& claim) { return ledger.raised(claim.lane.needs) != claim.lane.needs; };
    const bool misplaced =
        !unstarted_.empty() && (!may_work(ledger, *seat) || std::ranges::any_of(unstarted_, is_outdated));
    if (misplaced || is_overdue(ledger, *seat)) exchange(Tail::hand_back);
}

// A worker that dies says nothing, and the closer waits for all. So the living take turns to ask, each the more
// rarely the more there are.
void Worker::call_roll_if_due() {
    const auto& ledger = run_.ledger();
    const auto turn = tunable::kPollsBetweenRollCalls * ledger.site().poll_interval * ledger.seats.size();
    if (now() < rolled_at_ + turn * roll_jitter_) return;
    rolled_at_ = now();
    roll_jitter_ = 1;
    if (ledger.worker_count() > 1) parts_.repair_soon(true);
}

// Output first: a result must never point at bytes that a crash could lose.
void Worker::sync() {
    runner_->sync_output();
    journal_->sync();
    sync_at_ = now() + tunable::kSyncInterval;
}

void Worker::exchange(Tail tail) {
    sync();
    const bool logged = run_.log.transact([&](const Ledger& ledger) { return propose(ledger, tail); });
    has_news_ = false;
    if (logged || run_.ledger().seat_of(id_) == nullptr) adopt_claims();
    if (logged && !gone_) parts_.repair_soon(false);
}

Events Worker::propose(const Ledger& ledger, Tail tail) const {
    const auto* seat = ledger.seat_of(id_);
    if (seat == nullptr) return {};
    Events events;
    auto after = ledger;
    const auto add = [&](Event event) { after.apply(events.emplace_back(std::move(event))); };

    event::Settle settle{id_, tally_.report()};
    settle.report.journal_length = journal_->synced_length();
    if (tail == Tail::hand_back) {
        for (const auto& claim : unstarted_) settle.report.again.add(claim.lane.needs, claim.lane.tasks);
    }
    const auto& report = settle.report;
    const bool idle = report.running.empty();
    const bool has_results = !report.done.empty() || !report.failed.empty() || !report.again.empty();
    add(settle);
    if (after.accepts_work()) {
        for (auto& lesson : lessons(after)) add(std::move(lesson));
    }
    const auto range = wants_more() ? next_range(after, *after.seat_of(id_), appetite()) : RangeSet();
    if (!range.empty()) {
        add(event::Take{id_, range});
    } else if (idle && !lingers(after, *after.seat_of(id_))) {
        add(event::Leave{seat->id, signalled_ ? JobState::cancelled : JobState::completed, now() - born_});
    } else if (is_overdue(after, *after.seat_of(id_))) {
        add(event::Overdue{id_, now() - last_start_.value_or(0)});
    }
    // A settlement goes with every entry, so that the tally can start afresh after it.
    return has_results || events.size() > 1 ? events : Events();
}

void Worker::adopt_claims() {
    const auto& ledger = run_.ledger();
    const auto* seat = ledger.seat_of(id_);
    gone_ = seat == nullptr;
    if (gone_) return;
    tally_.restart(ledger, *seat);
    RangeSet running;
    for (const auto& attempt : tally_.running()) running.insert(attempt.task);
    unstarted_ = seat->held;
    std::uint64_t count = 0;
    for (auto& claim : unstarted_) count += (claim.lane.tasks -= running).size();
    std::erase_if(unstarted_, [](const Claim& claim) { return claim.lane.tasks.empty(); });
    if (parts_.bring_inputs && count > 0) parts_.bring_inputs(seat->held_tasks());
    const auto pace = std::max(mean_attempt_time(ledger) / std::max(slots_, 1U), start_gap());
    hand_back_at_ = std::max(now(), next_start()) + std::max(2 * pace * count, tunable::kLeastPatience);
}

// Only what was synced is sure to be whole, so settle from the journal, as for a dead worker.
void Worker::give_up_for_space() {
    runner_.reset();
    run_.directory.give_up_spare();
    const auto synced = journal_ ? journal_->synced_length() : 0;
    run_.log.transact([&](const Ledger& ledger) {
        const auto* seat = ledger.seat_of(id_);
        if (seat == nullptr) return Events();
        const auto settle = settle_from_journal(run_.directory, ledger, *seat, synced, JobState::preempted);
        return Events{settle, event::Stop{StopReason::disk_full},
                      event::Leave{seat->id, JobState::failed, now() - born_}};
    });
}

}  // namespace ferry
