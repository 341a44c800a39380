#include "plan/reconcile.hpp"

#include <fmt/core.h>

#include "plan/lessons.hpp"
#include "plan/packing.hpp"
#include "plan/roll_call.hpp"
#include "plan/spares.hpp"
#include "plan/tunables.hpp"

namespace ferry {
namespace {

bool is_waiting_closer(const Ledger& ledger, const Seat& seat) {
    return ledger.intent_of(seat).role == Role::closer && !seat.joined();
}

Step logging(Event event) { return {.events = {std::move(event)}}; }
Step stopping(StopReason reason, std::string detail = {}) { return logging(event::Stop{reason, std::move(detail)}); }

Step withdrawing(const Ledger& ledger, const std::vector<SeatId>& seats) {
    Step step;
    for (const auto id : seats) {
        step.events.emplace_back(event::Withdraw{id});
        if (const auto& job = ledger.seat(id)->job; !job.empty()) step.cancel.push_back(job);
    }
    return step;
}

Step submitting_helper(const Ledger& ledger, Role role, std::optional<MailEvent> mail = {}) {
    const auto& site = ledger.site();
    Shape shape{.slots = 0, .cpus = 0};
    if (!site.embedded) {
        shape = {.slots = 0, .cpus = 1, .memory = 4 * tunable::kWorkerHeadroom, .time = 2 * tunable::kCloserPatience};
        if (site.max_job_time > 0) shape.time = std::min(shape.time, site.max_job_time);
    }
    return logging(event::Intent{.role = role, .shape = shape, .mail = mail});
}

Step follow_parents(const Ledger& ledger, const Sight& sight) {
    if (ledger.blocked.empty() || sight.parents.empty()) return {};
    const auto blocked = ledger.blocked.tasks();
    auto allowed = blocked;
    RangeSet hopeless;
    std::string cause;
    for (const auto& parent : sight.parents) {
        const auto kind = parent.dependency.kind;
        const bool all = kind == After::any ? parent.ended : parent.succeeded;
        const auto barred = all ? RangeSet() : blocked - (kind == After::each ? parent.done : RangeSet());
        allowed -= barred;
        if (barred.empty() || (!parent.ended && !parent.missing)) continue;
        hopeless += barred;
        const auto& name = parent.dependency.name;
        cause = fmt::format("it waited for run {}{}, which {}", parent.dependency.number,
                            name.empty() ? "" : " (" + printable(name) + ")",
                            parent.missing ? "has been removed" : "did not succeed");
    }
    if (!allowed.empty()) return logging(event::Release{allowed});
    const bool idle = ledger.open.empty() && ledger.held_count() == 0;
    return idle && hopeless == blocked ? stopping(StopReason::dependency, cause) : Step();
}

Step find_reason_to_stop(const Ledger& ledger, const Sight& sight) {
    if (sight.disk_full) return stopping(StopReason::disk_full);
    if (ledger.open.empty()) return {};
    if (ledger.terms().session && !ledger.past.empty()) return stopping(StopReason::cancelled, "its job has ended");
    if (is_faltering(ledger) && ledger.held_count() == 0) return stopping(StopReason::early_failures);
    if (ledger.epoch.barren_rounds > tunable::kBarrenRounds && ledger.worker_count() == 0) {
        return stopping(StopReason::no_progress, ledger.epoch.trouble);
    }
    return {};
}

unsigned other_jobs(const Ledger& ledger, const Sight& sight) {
    if (sight.listing == nullptr) return ledger.site().other_jobs;
    const auto is_other = [&](const Job& job) { return job.run != sight.uid && !is_final(job.state); };
    return static_cast<unsigned>(std::ranges::count_if(sight.listing->jobs, is_other));
}

Step keep_spares(const Ledger& ledger, const Sight& sight) {
    if (!ledger.accepts_work()) return {};
    EntryNumber mark = 0;
    for (const auto& parent : sight.parents) mark += parent.mark;
    if (const auto early = spares_out_of_turn(ledger, mark); !early.empty()) return withdrawing(ledger, early);
    const auto round = next_spares(ledger, other_jobs(ledger, sight), mark);
    return round ? logging(*round) : Step();
}

Step staff(const Ledger& ledger, const Sight& sight) {
    if (ledger.terms().session && !ledger.seats.empty()) return {};
    // Only the command that holds the terminal can ask for its job.
    if (ledger.terms().session == SessionKind::terminal) {
        return ledger.open.empty() ? Step() : stopping(StopReason::cancelled, "its terminal has gone");
    }
    const auto packing = pack(ledger, other_jobs(ledger, sight));
    if (!packing.unfit.empty()) return logging(event::Abandon{packing.unfit});
    if (auto unwanted = packing.surplus; !unwanted.empty()) {
        for (const auto& seat : ledger.seats) {
            if (ledger.site().deleting_strands && is_waiting_closer(ledger, seat)) unwanted.push_back(seat.id);
        }
        return withdrawing(ledger, unwanted);
    }
    if (packing.orders.empty()) {
        return packing.over_budget && ledger.worker_count() == 0 ? stopping(StopReason::budget) : Step();
    }
    // A closer that is missed may have been cancelled with all the rest, which new workers would defy.
    const auto is_missed_closer = [&](const Seat& seat) {
        return is_waiting_closer(ledger, seat) && !seat.job.empty() && !seat.doubts.empty();
    };
    if (std::ranges::any_of(ledger.seats, is_missed_closer)) return {};
    if (!sight.may_submit_workers || is_faltering(ledger) || ledger.epoch.barren_rounds > tunable::kBarrenRounds) {
        return {};
    }
    return logging(event::Intent{.shape = packing.orders[0].shape, .count = packing.orders[0].count});
}

Step wind_down(const Ledger& ledger, const Sight& sight) {
    const bool all_settled = ledger.open.empty() && ledger.blocked.empty() && ledger.held_count() == 0;
    if ((!all_settled && !ledger.epoch.stop) || ledger.awaits_tasks()) return {};
    std::vector<SeatId> waiting;
    for (const auto& seat : ledger.seats) {
        if (ledger.is_worker(seat) && !seat.joined()) waiting.push_back(seat.id);
    }
    if (!waiting.empty()) return withdrawing(ledger, waiting);
    return ledger.worker_count() == 0 ? logging(event::End{sight.calendar}) : Step();
}

// Each mail is a held job, submitted early because some sites let no job submit another.
Step post(const Ledger& ledger, bool& unsent) {
    for (const auto mail : ledger.terms().mail_on) {
        if (std::ranges::count(ledger.epoch.mailed, mail) > 0) continue;
        const auto* seat = ledger.carrier_of(mail);
        const bool due = is_due(ledger, mail);
        if (ledger.site().rules.whole_nodes_only) {
            if (due) return {.mail = mail};
            continue;
        }
        if (seat == nullptr && (due || !ledger.ended())) return submitting_helper(ledger, Role::mail, mail);
        if (due && !seat->job.empty()) return {.mail = mail};
        unsent |= due;
    }
    return {};
}

Step finish(const Ledger& ledger) {
    if (!ledger.terms().notify.empty() && !ledger.epoch.notified) return logging(event::Notify{});
    bool unsent = false;
    if (auto step = post(ledger, unsent); !step.empty() || unsent) return step;
    Step step{.close = true};
    for (const auto& seat : ledger.seats) {
        if (!ledger.intent_of(seat).mail) continue;
        if (seat.job.empty()) return {};  // held for ever, unless it is found first
        step.cancel.push_back(seat.job);
    }
    return step;
}

Step advance(const Ledger& ledger, const Sight& sight) {
    if (auto events = lessons(ledger); !events.empty()) return {.events = std::move(events)};
    for (const auto decide : {find_reason_to_stop, follow_parents, staff}) {
        if (auto step = decide(ledger, sight); !step.empty()) return step;
    }
    return {};
}

}  // namespace

bool is_due(const Ledger& ledger, MailEvent mail) {
    if (mail == MailEvent::begin) return ledger.epoch.started;
    return ledger.ended() && (mail == MailEvent::end || !ledger.succeeded());
}

bool has_waiting_closer(const Ledger& ledger) {
    return std::ranges::any_of(ledger.seats, [&](const Seat& seat) { return is_waiting_closer(ledger, seat); });
}

bool uses_closer(const Terms& terms) {
    return terms.site.rules.jobs_can_submit && !terms.site.rules.whole_nodes_only && !terms.session;
}

Strings waiting_closers(const Ledger& ledger) {
    Strings jobs;
    for (const auto& seat : ledger.seats) {
        if (is_waiting_closer(ledger, seat) && !seat.job.empty()) jobs.push_back(seat.job);
    }
    return jobs;
}

Step reconcile(const Ledger& ledger, const Sight& sight) {
    if (ledger.epoch.closed || ledger.length == 0) return {};
    if (auto step = roll_call(ledger, sight); !step.empty()) return step;
    if (ledger.ended()) return sight.may_finish ? finish(ledger) : Step();
    if (auto step = ledger.accepts_work() ? advance(ledger, sight) : Step(); !step.empty()) return step;
    if (auto step = wind_down(ledger, sight); !step.empty()) return step;
    bool unsent = false;
    if (!sight.may_submit_helpers || ledger.terms().session) {
        auto step = post(ledger, unsent);
        return step.mail ? step : Step();
    }
    if (uses_closer(ledger.terms()) && !has_waiting_closer(ledger)) return submitting_helper(ledger, Role::closer);
    if (auto step = ledger.site().rules.jobs_can_submit ? Step() : keep_spares(ledger, sight); !step.empty()) {
        return step;
    }
    return post(ledger, unsent);
}

}  // namespace ferry
