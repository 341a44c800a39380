#include "plan/roll_call.hpp"

#include <set>

#include "plan/tunables.hpp"

namespace ferry {
namespace {

class RollCall {
public:
    RollCall(const Ledger& ledger, const Sight& sight) : ledger_(ledger), sight_(sight) {
        if (sight.listing == nullptr) return;
        for (const auto& job : sight.listing->jobs) {
            if (job.run != sight.uid) continue;
            by_id_[job.id] = &job;
            auto& tagged = by_tag_[job.seat];
            if (tagged == nullptr || is_final(tagged->state)) tagged = &job;
        }
    }

    Step call() {
        for (const auto& seat : ledger_.seats) {
            if (seat.superseded) {
                doubt(seat, {seat.id, JobState::requeued, ledger_.intent_of(seat).shape.time}, true);
            } else if (sight_.listing != nullptr && seat.changed_at < sight_.listed_after && seat.id != sight_.self) {
                check(seat);
            }
        }
        return std::move(step_);
    }

private:
    [[nodiscard]] const Job* job_of(const Seat& seat) const {
        if (seat.job.empty()) return by_tag_.contains(seat.id) ? by_tag_.at(seat.id) : nullptr;
        return by_id_.contains(seat.job) ? by_id_.at(seat.job) : nullptr;
    }

    void check(const Seat& seat) {
        const auto* job = job_of(seat);
        const auto at_most = seat.joined() ? ledger_.intent_of(seat).shape.time : 0;
        if (job == nullptr) {
            doubt(seat, {seat.id, JobState::lost, at_most}, sight_.listing->complete && !seat.job.empty());
        } else if (is_final(job->state)) {
            doubt(seat, {seat.id, job->state, job->elapsed < 0 ? at_most : job->elapsed, job->reason}, true);
        } else if (job->state == JobState::unheard) {
            doubt(seat, {seat.id, JobState::node_failed, at_most}, !ledger_.accepts_work());
        } else if (seat.joined() && job->state != JobState::running) {
            doubt(seat, {seat.id, JobState::requeued, at_most}, true);
        } else if (seat.job.empty() || !seat.doubts.empty()) {
            step_.events.emplace_back(event::Found{seat.id, {job->id}});
        }
    }

    // A job that one listing lacks is only doubted. A later listing that lacks it too confirms that it is gone.
    [[nodiscard]] bool is_confirmed(const Seat& seat, const Doubt& doubt, JobState suspected) const {
        const auto& site = ledger_.site();
        const bool in_flight = seat.job.empty() && ledger_.batch(seat.id.batch)->in_flight;
        auto patience = in_flight ? site.command_timeout + tunable::kDoubtInterval : 0;
        if (!seat.job.empty() && ledger_.accepts_work()) patience = site.accounting_lag;
        if (suspected == JobState::node_failed) patience = tunable::kPollsUnheard * site.poll_interval;
        return doubt.confirmed || sight_.listing->asked_at > doubt.since + patience;
    }

    void doubt(const Seat& seat, const Gone& gone, bool certain) {
        const auto own = std::ranges::find(seat.doubts, sight_.clock, &Doubt::clock);
        const bool doubted = own != seat.doubts.end();
        const bool confirmed = certain || (doubted && is_confirmed(seat, *own, gone.state));
        // A worker's last writes may take this long to show here.
        const auto wait = ledger_.is_working(seat) ? ledger_.site().cache_time : 0;
        const bool on_record = doubted && own->confirmed == confirmed;
        if (confirmed && (wait == 0 || (on_record && sight_.now >= own->since + wait))) {
            declare(seat, gone);
        } else if (!on_record) {
            step_.events.emplace_back(event::Missed{seat.id, {sight_.clock, sight_.now, confirmed}});
        }
    }

    void declare(const Seat& seat, const Gone& gone) {
        // Whoever released it may not have lived to say so, and no mail is better than two.
        const auto mail = ledger_.intent_of(seat).mail;
        if (mail && !seat.job.empty() && is_due(ledger_, *mail)) {
            step_.events.emplace_back(event::Mailed{*mail});
            return;
        }
        step_.gone.push_back(gone);
        // A closer that vanishes before it starts was cancelled, and the scheduler has since forgotten it.
        const bool vanished = gone.state == JobState::lost && !seat.job.empty() && !seat.joined();
        if (ledger_.intent_of(seat).role == Role::closer && (gone.state == JobState::cancelled || vanished) &&
            ledger_.accepts_work()) {
            step_.events.emplace_back(
                event::Stop{StopReason::cancelled, "its closing job, " + seat.job + ", was cancelled outside ferry"});
            append(step_.cancel, ledger_.working_jobs());
        }
    }

    const Ledger& ledger_;
    const Sight& sight_;
    std::map<std::string, const Job*> by_id_;
    std::map<SeatId, const Job*> by_tag_;
    Step step_;
};

}  // namespace

Step roll_call(const Ledger& ledger, const Sight& sight) { return RollCall(ledger, sight).call(); }

Strings strays(const Ledger& ledger, const Sight& sight) {
    Strings found;
    if (sight.listing == nullptr) return found;
    std::set<std::string> released_mail;
    for (const auto& past : ledger.past) {
        if (past.is_released_mail()) released_mail.insert(past.job);
    }
    for (const auto& job : sight.listing->jobs) {
        // A batch beyond the end of the log is one that this host cannot see yet.
        const bool lingers =
            job.state < JobState::running || job.state == JobState::unheard || job.state == JobState::held_in_error;
        if (job.run != sight.uid || !lingers || job.seat.batch >= ledger.length) continue;
        const auto* seat = ledger.seat(job.seat);
        const bool wanted = seat != nullptr && (seat->job.empty() || seat->job == job.id);
        if (!wanted && !released_mail.contains(job.id)) found.push_back(job.id);
    }
    return found;
}

bool has_doubts(const Ledger& ledger) {
    return std::ranges::any_of(ledger.seats, [](const Seat& seat) { return seat.job.empty() || !seat.doubts.empty(); });
}

}  // namespace ferry
