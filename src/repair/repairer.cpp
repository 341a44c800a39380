#include "repair/repairer.hpp"

#include <fmt/core.h>

#include <utility>

#include "plan/spares.hpp"
#include "plan/tally.hpp"
#include "plan/tunables.hpp"
#include "store/journal.hpp"

namespace ferry {
namespace {

template <class Kind>
const Kind* find_event(const Events& events) {
    for (const auto& event : events) {
        if (const auto* found = std::get_if<Kind>(&event)) return found;
    }
    return nullptr;
}

// A mail job is held, so nothing can wait for it.
Strings jobs_to_wait_for(const Ledger& ledger) {
    Strings jobs;
    for (const auto& seat : ledger.seats) {
        if (!seat.job.empty() && !ledger.intent_of(seat).mail) jobs.push_back(seat.job);
    }
    return jobs;
}

std::string subject_of(const Spec& spec, const Ledger& ledger, MailEvent mail) {
    return fmt::format("{} run {} {}", spec.name, spec.number,
                       mail == MailEvent::begin ? "started" : name_of(state_of(ledger)));
}

}  // namespace

event::Settle settle_from_journal(const RunDirectory& directory, const Ledger& ledger, const Seat& seat,
                                  std::uint64_t up_to, JobState how) {
    Tally tally;
    tally.restart(ledger, seat);
    const auto length = read_journal(directory.disk(), directory.journal(seat.worker), seat.journal_length, up_to,
                                     [&](const Record& record, std::uint64_t /*offset*/) { tally.add(record); });
    tally.lose_running(how);
    event::Settle settle{seat.worker, tally.report()};
    settle.report.journal_length = length;
    return settle;
}

Repairer::Repairer(RunHandle& run, std::optional<SeatId> self) : run_(run), self_(self) {
    for (const auto& dependency : run.spec.dependencies) {
        parent_logs_.emplace_back(RunDirectory(run.directory.disk(), dependency.directory), *run.clock);
    }
    note_log_length();
}

void Repairer::note_log_length() {
    run_.log.catch_up();
    if (!log_lengths_.empty() && log_lengths_.back().second == run_.ledger().length) return;
    log_lengths_.emplace_back(run_.clock->now(), run_.ledger().length);
}

void Repairer::list(Seconds not_before) {
    note_log_length();
    auto listing = run_.scheduler->list(not_before);
    if (listing_ && listing.asked_at == listing_->asked_at && listing.asked_at < run_.clock->now()) return;
    while (log_lengths_.size() > 1 && log_lengths_[1].first <= listing.asked_at) log_lengths_.pop_front();
    listed_after_ = log_lengths_[0].first <= listing.asked_at ? log_lengths_[0].second : 0;
    listing_ = std::move(listing);
    explain_absences();
}

// The queue soon forgets a job that has ended. Accounting, where there is any, knows how it did.
void Repairer::explain_absences() {
    if (!listing_ || !listing_->failure.empty() || listing_->complete) return;
    std::set<std::string> absent;
    for (const auto& seat : run_.ledger().seats) {
        if (!seat.job.empty() && seat.changed_at < listed_after_) absent.insert(seat.job);
    }
    for (const auto& job : listing_->jobs) absent.erase(job.id);
    if (absent.empty()) return;
    for (auto& job : run_.scheduler->history({absent.begin(), absent.end()})) {
        if (is_final(job.state) && absent.contains(job.id)) listing_->jobs.push_back(std::move(job));
    }
}

std::vector<Parent> Repairer::read_parents() {
    std::vector<Parent> parents;
    parent_jobs_.clear();
    if (run_.ledger().blocked.empty()) return parents;
    const auto& seen = run_.ledger().terms().parents_seen;
    for (std::size_t i = 0; i < parent_logs_.size(); ++i) {
        auto& parent = parents.emplace_back(Parent{.dependency = run_.spec.dependencies[i]});
        parent_logs_[i].catch_up();
        const auto& ledger = parent_logs_[i].ledger();
        parent.missing = !run_.directory.disk().exists(parent.dependency.directory);
        if (ledger.length == 0 || (i < seen.size() && ledger.length < seen[i])) continue;
        parent.ended = ledger.ended();
        parent.succeeded = ledger.succeeded();
        parent.done = ledger.done();
        if (ledger.site().embedded != run_.ledger().site().embedded) continue;
        parent.mark = newest_jobs(ledger, false);
        append(parent_jobs_, jobs_to_wait_for(ledger));
    }
    return parents;
}

Sight Repairer::sight() {
    const auto now = run_.clock->now();
    if (!run_.ledger().ended()) finish_at_.reset();
    if (run_.ledger().ended() && !finish_at_) finish_at_ = now + tunable::kFinishGrace;
    return {.uid = run_.spec.uid,
            .clock = run_.clock->name(),
            .now = now,
            .calendar = calendar_time(),
            .listing = listing_ && listing_->failure.empty() ? &*listing_ : nullptr,
            .listed_after = listed_after_,
            .parents = read_parents(),
            .disk_full = run_.directory.ran_out_of_space(),
            .self = self_,
            .may_submit_workers = run_.can_submit() && now >= workers_again_at_,
            .may_submit_helpers = run_.can_submit() && now >= helpers_again_at_,
            .may_finish = finish_at_ && now >= *finish_at_};
}

// Adds nothing while this host sees less of the journal than the log vouches for.
void Repairer::reap(const Ledger& ledger, const Gone& gone, Events& events) const {
    const auto& seat = *ledger.seat(gone.seat);
    if (ledger.is_working(seat)) {
        auto& disk = run_.directory.disk();
        const auto path = run_.directory.journal(seat.worker);
        if (seat.journal_length > 0 && disk.read_part(path, seat.journal_length - 1, 1).empty() && disk.exists(path)) {
            return;
        }
        events.emplace_back(settle_from_journal(run_.directory, ledger, seat, kWholeJournal, gone.state));
    }
    events.emplace_back(event::Leave{gone.seat, gone.state, gone.elapsed, gone.trouble});
}

bool Repairer::has_work() { return !reconcile(run_.ledger(), sight()).empty(); }

bool Repairer::is_unsettled() const {
    const auto& ledger = run_.ledger();
    if (!uncancelled_.empty()) return true;
    if (ledger.epoch.closed) return false;
    const bool lacks_closer = uses_closer(ledger.terms()) && !has_waiting_closer(ledger);
    return ledger.ended() || has_doubts(ledger) || refusal_ || lacks_closer || (listing_ && !listing_->failure.empty());
}

void Repairer::tend() {
    cancel(std::exchange(uncancelled_, {}));
    for (bool more = true; more;) {
        Step step;
        EntryNumber entry = 0;
        run_.log.transact([&](const Ledger& ledger) {
            step = reconcile(ledger, sight());
            entry = ledger.length;
            for (const auto& gone : step.gone) reap(ledger, gone, step.events);
            step.gone.clear();
            return step.events;
        });
        more = !step.empty() && carry_out(step, entry);
    }
    if (run_.ledger().worker_count() > 0 || !run_.ledger().accepts_work()) refusal_.reset();
    cancel(strays(run_.ledger(), sight()));
    note_log_length();
}

bool Repairer::carry_out(const Step& step, EntryNumber entry) {
    const bool cancelled = (!step.close || tidy_up()) && cancel(step.cancel);
    if (const auto* intent = find_event<event::Intent>(step.events)) submit(entry, *intent);
    if (find_event<event::End>(step.events) != nullptr) finish_at_ = run_.clock->now();
    if (find_event<event::Notify>(step.events) != nullptr) run_.errands->notify(run_.ledger());
    if (step.mail) return mail(*step.mail);
    return !step.close || (cancelled && close());
}

// The closer is cancelled last: until then, it would finish the work of anyone who died halfway.
bool Repairer::close() {
    const auto began = run_.ledger().epoch.began_at;
    Strings closers;
    const bool closed = run_.log.transact([&](const Ledger& ledger) {
        closers = waiting_closers(ledger);
        const bool due = ledger.ended() && !ledger.epoch.closed && ledger.epoch.began_at == began;
        return due ? Events{event::Close{}} : Events();
    });
    return closed && cancel(closers);
}

// The last chance to find jobs that a submission left without naming them.
bool Repairer::tidy_up() {
    run_.errands->tend_dependants();
    if (run_.ledger().site().embedded) return true;
    // A held job would stay for ever, so one listing's word is not enough. Any other would start, and end at once.
    const bool holds_jobs = !run_.ledger().terms().mail_on.empty();
    for (int listings = holds_jobs ? 2 : 1; listings > 0; --listings) {
        list(run_.clock->now());
        const auto seen = sight();
        if ((holds_jobs && seen.listing == nullptr) || !cancel(strays(run_.ledger(), seen))) return false;
    }
    return true;
}

JobRequest Repairer::request_for(EntryNumber batch, const event::Intent& intent) const {
    const auto& ledger = run_.ledger();
    JobRequest request{&run_.spec, &ledger.terms(), run_.directory.path(), batch, intent};
    if (intent.role == Role::worker || intent.is_spare()) request.avoided_hosts = ledger.avoided_hosts();
    request.mails_begin = ledger.site().rules.whole_nodes_only && !ledger.epoch.started &&
                          std::ranges::count(ledger.terms().mail_on, MailEvent::begin) > 0 &&
                          (intent.role == Role::worker || (ledger.batches.size() == 1 && intent.is_spare()));
    if (intent.role != Role::closer) return request;
    request.after = jobs_to_wait_for(ledger);
    if (ledger.worker_count() > 0 && !intent.is_spare()) return request;
    append(request.after, parent_jobs_);
    // With no worker to wait for, closers would follow one another without a pause.
    if ((ledger.epoch.closers > 1 && !intent.is_spare()) || request.after.empty()) {
        // A parent's end wakes its dependants, so their own closers are only a safeguard, and come ever more rarely.
        const auto doublings = ledger.blocked.empty() ? 1 : std::min(2 * ledger.epoch.closers, 16U);
        request.delay = std::min(std::ldexp(ledger.site().poll_interval, static_cast<int>(doublings)), kHour);
    }
    return request;
}

void Repairer::submit(EntryNumber batch, const event::Intent& intent) {
    const bool for_workers = intent.role == Role::worker;
    const auto submission = run_.scheduler->submit(request_for(batch, intent));
    if (for_workers) refusal_.reset();
    if (!submission.jobs.empty()) {
        place(batch, submission.jobs);
        // Their spares must wait behind these too.
        if (intent.is_spare()) run_.errands->tend_dependants();
        return;
    }
    if (!submission.refusal) return run_.log.append(event::Unsure{batch, submission.trouble});
    Retreat retreat;
    run_.log.transact([&](const Ledger& ledger) {
        retreat = retreat_from(ledger, batch, *submission.refusal);
        return retreat.events;
    });
    if (cancel(retreat.cancel) && retreat.asks_for_less) return;
    const auto again_at = run_.clock->now() + run_.ledger().site().poll_interval;
    if (for_workers) {
        refusal_ = submission.refusal;
        workers_again_at_ = again_at;
    }
    // A run that is refused at its start is taken back, and needs no closer.
    if (!for_workers || run_.ledger().epoch.closers == 0) helpers_again_at_ = again_at;
}

void Repairer::place(EntryNumber batch, const Strings& jobs) {
    run_.log.append(event::Found{{batch, 1}, jobs});
    // Their seats may have been given up meanwhile, by someone who could not name the jobs.
    const auto& ledger = run_.ledger();
    Strings unwanted;
    for (std::uint32_t i = 0; i < jobs.size(); ++i) {
        if (ledger.seat({batch, i + 1}) != nullptr) continue;
        if (std::ranges::find(ledger.past, jobs[i], &PastJob::job) == ledger.past.end()) unwanted.push_back(jobs[i]);
    }
    cancel(unwanted);
}

bool Repairer::cancel(const Strings& jobs) {
    Strings fresh;
    std::ranges::copy_if(jobs, std::back_inserter(fresh), [&](const auto& job) { return !cancelled_.contains(job); });
    if (fresh.empty()) return true;
    if (run_.scheduler->cancel(fresh)) {
        cancelled_.insert(fresh.begin(), fresh.end());
        return true;
    }
    for (auto& job : fresh) {
        if (std::ranges::count(uncancelled_, job) == 0) uncancelled_.push_back(std::move(job));
    }
    return false;
}

// Sending twice would send two, so here the record comes first. The jobs themselves tell of the beginning.
void Repairer::mail_without_job(MailEvent mail) {
    const bool won = run_.log.transact([&](const Ledger& now) {
        return std::ranges::count(now.epoch.mailed, mail) == 0 ? Events{event::Mailed{mail}} : Events();
    });
    if (!won || mail == MailEvent::begin) return;
    run_.scheduler->announce(request_for(0, {.role = Role::mail}), subject_of(run_.spec, run_.ledger(), mail));
}

// Releasing twice sends one mail, so the release comes first and the record second.
bool Repairer::mail(MailEvent mail) {
    const auto& ledger = run_.ledger();
    if (ledger.site().rules.whole_nodes_only) {
        mail_without_job(mail);
        return true;
    }
    const auto seat = *ledger.carrier_of(mail);
    const auto request = request_for(seat.id.batch, ledger.intent_of(seat));
    if (!run_.scheduler->release(seat.job, request, subject_of(run_.spec, ledger, mail))) return false;
    run_.log.transact(
        [&](const Ledger& now) { return now.seat(seat.id) != nullptr ? Events{event::Mailed{mail}} : Events(); });
    return true;
}

}  // namespace ferry
