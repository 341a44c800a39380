#include "repair/duties.hpp"

#include <bit>

#include "plan/claims.hpp"
#include "plan/spares.hpp"
#include "plan/tunables.hpp"

namespace ferry {
namespace {

constexpr unsigned kLaunchAttempts = 4;

Seconds doubt_interval(const Site& site) { return std::min(site.poll_interval, tunable::kDoubtInterval); }

void list_and_tend(RunHandle& run, Repairer& repairer) {
    repairer.list(run.clock->now());
    repairer.tend();
}

// Tends, at lengthening intervals, until `done` or the time is up.
bool persist(RunHandle& run, Repairer& repairer, Seconds patience, const std::function<bool()>& done) {
    const auto deadline = run.clock->now() + patience;
    const auto site = run.ledger().site();
    for (auto pause = doubt_interval(site); !done(); pause = std::min(1.5 * pause, site.poll_interval)) {
        if (run.clock->now() + pause > deadline) return false;
        run.clock->sleep(pause);
        list_and_tend(run, repairer);
    }
    return true;
}

bool has_live_jobs(const RunHandle& run, const Repairer& repairer) {
    const auto& listing = repairer.listing();
    if (!listing || !listing->failure.empty()) return true;
    return std::ranges::any_of(listing->jobs, [&](const Job& job) {
        const auto past = std::ranges::find(run.ledger().past, job.id, &PastJob::job);
        const bool carries_mail = past != run.ledger().past.end() && past->is_released_mail();
        return job.run == run.spec.uid && !is_final(job.state) && job.state != JobState::unheard && !carries_mail;
    });
}

bool take_seat(RunHandle& run, SeatId seat, const JobIdentity& self) {
    return run.log.transact([&](const Ledger& ledger) {
        const auto join = claim_seat(ledger, seat, self);
        return join ? Events{*join} : Events();
    });
}

void leave_seat(RunHandle& run, SeatId seat, Seconds started) {
    run.log.transact([&](const Ledger& now) {
        const event::Leave leave{seat, JobState::completed, run.clock->now() - started};
        return now.seat(seat) != nullptr ? Events{leave} : Events();
    });
}

}  // namespace

std::optional<event::Join> claim_seat(const Ledger& ledger, SeatId seat, const JobIdentity& self) {
    const auto* found = ledger.seat(seat);
    if (found == nullptr || (!found->job.empty() && found->job != self.job)) return {};
    return event::Join{seat, self.job, self.host, slots_to_join_with(ledger, *found)};
}

std::optional<Refusal> launch(RunHandle& run, const KeepTrying& keep_trying) {
    Repairer repairer(run);
    repairer.tend();
    const auto& ledger = run.ledger();
    const auto has_job = [](const Seat& seat) { return !seat.job.empty(); };
    const auto has_taken_hold = [&] {
        const auto counts = [&](const Seat& seat) {
            return has_job(seat) && (ledger.is_worker(seat) || ledger.open.empty());
        };
        const auto& rules = ledger.site().rules;
        const bool needs_no_job = ledger.open.empty() && rules.whole_nodes_only && rules.jobs_can_submit;
        return ledger.epoch.started || !ledger.accepts_work() || needs_no_job ||
               std::ranges::any_of(ledger.seats, counts);
    };
    std::set<EntryNumber> unanswered;
    const auto is_finished = [&] {
        if (ledger.ended() ? ledger.epoch.closed : std::ranges::all_of(ledger.seats, has_job)) return true;
        for (const auto& seat : ledger.seats) {
            if (!has_job(seat) && ledger.is_worker(seat)) unanswered.insert(seat.id.batch);
        }
        const bool hopeless = repairer.refusal() || (unanswered.size() > kLaunchAttempts && !has_taken_hold());
        return hopeless || (keep_trying && !keep_trying(ledger.epoch.trouble));
    };
    const auto patience = 2 * ledger.site().command_timeout + kMinute;
    if (!persist(run, repairer, patience, is_finished) && has_taken_hold()) {
        persist(run, repairer, 2 * patience, is_finished);
    }
    if (has_taken_hold()) return {};
    return repairer.refusal().value_or(
        Refusal{Objection::other, ledger.epoch.trouble, "again, when the scheduler answers"});
}

void tend_after_leaving(RunHandle& run, bool signalled) {
    // `scancel -u` reaches the closer a moment after the workers; replacing them first would defy it.
    if (signalled && run.ledger().accepts_work()) run.clock->sleep(run.ledger().site().embedded ? 0.1 : 1);
    Repairer repairer(run);
    // If each of a thousand leavers asked the scheduler, it would be a flood. The last few find any that died.
    const auto others = run.ledger().worker_count();
    if (signalled || std::has_single_bit(others) || has_doubts(run.ledger())) {
        repairer.list(run.clock->now() - (signalled ? 1 : tunable::kDoubtInterval));
    }
    repairer.tend();
    run.errands->tend_dependants();
    // A closer, or a worker that is not in doubt, will see to the rest. With neither, nobody else may come.
    const auto& ledger = run.ledger();
    const auto will_tend = [&](const Seat& seat) {
        return !ledger.intent_of(seat).mail && !seat.job.empty() && (!ledger.is_worker(seat) || seat.doubts.empty());
    };
    persist(run, repairer, ledger.site().cache_time + 2 * ledger.site().command_timeout, [&] {
        const bool helpless = !uses_closer(ledger.terms()) && !repairer.is_unsettled();
        return ledger.epoch.closed || helpless || std::ranges::any_of(ledger.seats, will_tend);
    });
}

void tend_meanwhile(RunHandle& run, bool call_roll) {
    Repairer repairer(run);
    if (call_roll) repairer.list(run.clock->now());
    repairer.tend();
    run.errands->tend_dependants();
    const auto& ledger = run.ledger();
    if (call_roll) persist(run, repairer, ledger.site().cache_time + kMinute, [&] { return !has_doubts(ledger); });
}

void tend_neighbour(RunHandle& run, bool as_parent) {
    if (run.ledger().epoch.closed || (!as_parent && run.ledger().blocked.empty())) return;
    Repairer repairer(run);
    if (as_parent) repairer.list(run.clock->now());
    repairer.tend();
}

void serve_as_closer(RunHandle& run, SeatId seat, const JobIdentity& self) {
    const auto started = run.clock->now();
    if (!take_seat(run, seat, self)) return;
    Repairer repairer(run, seat);
    run.errands->tend_parents();
    list_and_tend(run, repairer);
    const auto& ledger = run.ledger();
    const auto job_time = ledger.seat(seat) != nullptr ? ledger.intent_of(*ledger.seat(seat)).shape.time : 0;
    const auto patience = job_time > 0 ? job_time / 2 : tunable::kCloserPatience;
    persist(run, repairer, patience, [&] { return !repairer.is_unsettled(); });
    if (const auto refusal = repairer.refusal()) {
        if (refusal->objection != Objection::too_many_jobs || !has_waiting_closer(ledger)) {
            stop_if_running(run, {StopReason::refused, refusal->message});
            repairer.tend();
        }
    }
    leave_seat(run, seat, started);
}

std::optional<SeatId> serve_as_spare(RunHandle& run, SeatId seat, const JobIdentity& self) {
    const auto started = run.clock->now();
    if (!take_seat(run, seat, self)) return {};
    std::optional<SeatId> promoted;
    const auto try_promotion = [&] {
        run.log.transact([&](const Ledger& ledger) {
            const auto shape = ledger.seat(seat) != nullptr ? promotion_for(ledger, *ledger.seat(seat)) : std::nullopt;
            promoted = shape ? std::optional(SeatId{ledger.length, 1}) : std::nullopt;
            return shape ? Events{event::Promote{seat, *shape}} : Events();
        });
        return promoted.has_value();
    };
    if (try_promotion()) return promoted;
    Repairer repairer(run, seat);
    const auto& ledger = run.ledger();
    // Its parents' jobs have ended, but one may have died with the end unlogged.
    const auto parents_settled_at = started + ledger.site().cache_time + 3 * doubt_interval(ledger.site());
    run.errands->tend_parents();
    list_and_tend(run, repairer);
    persist(run, repairer, ledger.site().cache_time + 2 * ledger.site().command_timeout, [&] {
        const bool awaits = ledger.accepts_work() && !ledger.blocked.empty() && run.clock->now() < parents_settled_at;
        if (awaits) run.errands->tend_parents();
        return try_promotion() || (!awaits && !repairer.is_unsettled());
    });
    if (!promoted) leave_seat(run, seat, started);
    return promoted;
}

void stop_if_running(RunHandle& run, const event::Stop& stop) {
    run.log.transact([&](const Ledger& ledger) { return ledger.accepts_work() ? Events{stop} : Events(); });
}

bool stop_and_wait(RunHandle& run, const event::Stop& stop, Seconds patience) {
    stop_if_running(run, stop);
    const auto& ledger = run.ledger();
    const auto working = ledger.working_jobs();
    Repairer repairer(run);
    repairer.tend();
    // If this fails, the workers still see the stop in the log.
    if (!working.empty()) run.scheduler->cancel(working);

    const auto deadline = run.clock->now() + patience;
    const auto site = ledger.site();
    const Seconds tick = site.embedded ? 0.02 : 0.1;
    auto pause = site.embedded ? tick : 0.5;
    for (auto list_at = run.clock->now(); run.clock->now() < deadline; run.clock->sleep(tick)) {
        if (run.clock->now() >= list_at) {
            list_and_tend(run, repairer);
            if (ledger.epoch.closed && !has_live_jobs(run, repairer)) return true;
            if (ledger.accepts_work()) return true;  // resumed meanwhile
            list_at = run.clock->now() + pause;
            pause = std::min(1.5 * pause, doubt_interval(site));
        }
    }
    return false;
}

}  // namespace ferry
