#include "service/watch.hpp"

#include <fmt/core.h>

#include "plan/tunables.hpp"
#include "repair/open_run.hpp"
#include "store/journal.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr Seconds kFirstListing = 2;
constexpr Seconds kTendInterval = 1;

}  // namespace

State TaskStates::of(TaskId task) const {
    if (done.contains(task)) return State::done;
    if (failed.contains(task)) return State::failed;
    return running.contains(task) ? State::running : rest;
}

std::unique_ptr<RunHandle> open_referred(const RunRef& run) {
    std::unique_ptr<RunHandle> handle;
    try {
        handle = open_run(run.directory);
    } catch (const SystemError& error) {
        if (error.code() != ENOENT) throw;
    }
    if (!handle) throw Purged(run);
    handle->spec.number = run.number;
    return handle;
}

Purged::Purged(const RunRef& run)
    : Error(Blame::system,
            fmt::format("the records of run {} are missing from {}; scratch space may have been purged, or the run "
                        "has been removed from another machine",
                        run.number, printable(run.directory)),
            fmt::format("ferry clean {}", run.number)) {}

Watch::Watch(std::unique_ptr<RunHandle> run, Touch touch)
    : run_(std::move(run)), touch_(touch), repairer_(*run_), opened_at_(run_->clock->now()) {}

void Watch::hold_off_listing() {
    if (!run_->ledger().site().embedded) list_at_ = run_->clock->now() + kFirstListing;
}

void Watch::refresh() {
    const auto closers = waiting_closers(run_->ledger());
    run_->log.catch_up();
    if (!run_->directory.disk().exists(run_->directory.log_folder())) {
        throw Purged({run_->directory.path(), run_->spec.number});
    }
    if (touch_ != Touch::repair) {
        const auto& site = run_->ledger().site();
        if (touch_ == Touch::ask && !site.embedded && state_of(run_->ledger()) == State::waiting)
            repairer_.list(run_->clock->now() - site.poll_interval);
        return read_journals();
    }
    try {
        if (!run_->ledger().epoch.closed) repair();
        // Whoever closed the run is about to do the same, but a command must not return ahead of it.
        if (run_->ledger().epoch.closed) repairer_.cancel(closers);
        cannot_write_ = false;
    } catch (const SystemError& error) {
        if (!error.disk_full()) throw;
        cannot_write_ = run_->directory.ran_out_of_space();
        run_->directory.give_up_spare();
        tend_at_ = 0;
    }
    read_journals();
}

void Watch::repair() {
    const auto now = run_->clock->now();
    const auto& ledger = run_->ledger();
    auto interval = ledger.site().poll_interval;
    const auto& listing = repairer_.listing();
    const bool failing = listing && !listing->failure.empty();
    const auto is_missed = [](const Seat& seat) { return !seat.doubts.empty(); };
    if (!failing && std::ranges::any_of(ledger.seats, is_missed)) {
        interval = std::min(interval, tunable::kDoubtInterval);
    }
    const bool list_now = now >= list_at_ && (!listing || now >= listing->asked_at + interval);
    if (list_now) repairer_.list(now - interval);
    if (!list_now && now < tend_at_) return;
    tend_at_ = now + kTendInterval;
    // A brief command cannot outwait a winner that has died. Were the file's time wrong, it would only help too soon.
    const auto last_entry = [&] { return fmt::format("{}/{}", run_->directory.log_folder(), ledger.length - 1); };
    if (ledger.ended() && age_of(last_entry()) > tunable::kFinishGrace) repairer_.forgo_grace();
    repairer_.tend();
}

void Watch::read_journals() {
    const auto& ledger = run_->ledger();
    std::erase_if(live_, [&](const auto& entry) { return ledger.seat_of(entry.first) == nullptr; });
    for (const auto& seat : ledger.seats) {
        if (seat.held.empty()) {
            live_.erase(seat.worker);
            continue;
        }
        auto& live = live_[seat.worker];
        const std::tuple basis(seat.journal_length, seat.held.back().number, seat.held_tasks().size());
        if (live.basis != basis) {
            live.basis = basis;
            live.read = seat.journal_length;
            live.tally.restart(ledger, seat);
        }
        live.read = read_journal(run_->directory.disk(), run_->directory.journal(seat.worker), live.read, kWholeJournal,
                                 [&](const Record& record, std::uint64_t /*offset*/) { live.tally.add(record); });
    }
}

bool Watch::is_over() const { return run_->ledger().epoch.closed || cannot_write_; }

Seconds Watch::pace() const {
    const auto& ledger = run_->ledger();
    const auto slowest = ledger.site().embedded ? 0.05 : 1 + static_cast<double>(ledger.seats.size()) / 100;
    return std::clamp((run_->clock->now() - opened_at_) / 20, 0.005, slowest);
}

std::optional<event::Stop> Watch::stop() const {
    const auto& ledger = run_->ledger();
    if (ledger.accepts_work() && run_->directory.ran_out_of_space()) return event::Stop{StopReason::disk_full};
    return ledger.succeeded() ? std::nullopt : ledger.epoch.stop;
}

const Job* Watch::listed(const Seat& seat) const {
    const auto& listing = repairer_.listing();
    if (!listing) return nullptr;
    const auto found = std::ranges::find(listing->jobs, seat.job, &Job::id);
    return found == listing->jobs.end() ? nullptr : &*found;
}

std::vector<JobStatus> Watch::jobs() const {
    const auto& ledger = run_->ledger();
    std::vector<JobStatus> all;
    all.reserve(ledger.past.size() + ledger.seats.size());
    for (const auto& past : ledger.past) all.push_back({past.job, past.state, past.role, past.host});
    for (const auto& seat : ledger.seats) {
        if (seat.job.empty()) continue;
        const auto& intent = ledger.intent_of(seat);
        const auto* job = seat.joined() ? nullptr : listed(seat);
        auto state = intent.mail ? JobState::held : JobState::waiting;
        if (job != nullptr) state = job->state;
        if (seat.joined()) state = seat.superseded ? JobState::requeued : JobState::running;
        all.push_back({seat.job, state, intent.role, seat.host});
    }
    return all;
}

std::string Watch::waiting_reason() const {
    const auto& ledger = run_->ledger();
    if (ledger.open.empty() && !ledger.blocked.empty()) {
        Strings numbers;
        for (const auto& parent : run_->spec.dependencies) {
            const auto name = parent.name.empty() ? "" : " (" + printable(parent.name) + ")";
            numbers.push_back(fmt::format("run {}{}", parent.number, name));
        }
        return "it comes after " + join(numbers, " and ");
    }
    const auto& listing = repairer_.listing();
    if (listing && !listing->failure.empty()) return "the scheduler does not answer: " + listing->failure;
    for (const auto& seat : ledger.seats) {
        const auto* job = ledger.is_worker(seat) ? listed(seat) : nullptr;
        if (job != nullptr && !job->reason.empty()) return job->reason;
    }
    if (ledger.worker_count() == 0 && has_waiting_closer(ledger) && !ledger.site().rules.jobs_can_submit) {
        return "its spare jobs have yet to start";
    }
    if (!ledger.epoch.trouble.empty()) return "the scheduler has not accepted its jobs: " + ledger.epoch.trouble;
    return "its jobs are submitted, and have yet to start";
}

RunStatus Watch::status() const {
    const auto& ledger = run_->ledger();
    const auto& spec = run_->spec;
    RunStatus status{.id = spec.number,
                     .name = spec.name,
                     .cluster = spec.cluster,
                     .directory = run_->directory.path(),
                     .state = cannot_write_ && !ledger.ended() ? State::failed : state_of(ledger),
                     .tasks = {.total = ledger.tasks, .done = ledger.done_count(), .failed = ledger.failed.size()},
                     .jobs = jobs(),
                     .stop = stop(),
                     .billed_core_hours = ledger.billed / kHour,
                     .avoided_hosts = ledger.avoided_hosts(),
                     .created = spec.created,
                     .elapsed = std::max(0.0, ledger.epoch.ended_at.value_or(calendar_time()) - ledger.epoch.began_at),
                     .over = is_over(),
                     .pace = pace(),
                     .workdir = spec.workdir,
                     .origin = spec.origin,
                     .modules = ledger.terms().software.modules,
                     .program = ledger.terms().program,
                     .calls = spec.calls,
                     .after = spec.dependencies};
    status.r_start = run_->directory.disk().read_part(r_start_note(status.directory), 0, 4 * kKiB);
    auto& tasks = status.tasks;
    auto timing = ledger.epoch.timing;
    for (const auto& [worker, live] : live_) {
        const auto& report = live.tally.report();
        tasks.done += report.done.size();
        tasks.failed += report.failed.size();
        tasks.running += cannot_write_ ? 0 : report.running.size();
        status.running_rss += live.tally.resident();
        timing.add(report.timing);
    }
    const auto finished = std::min(tasks.total, tasks.done + tasks.failed + tasks.running);
    (status.stop || ledger.ended() ? tasks.cancelled : tasks.waiting) = tasks.total - finished;
    if (status.state == State::waiting && !status.stop) status.waiting_reason = waiting_reason();
    if (tasks.running > 0 && timing.count >= tasks.running) {
        const auto running = static_cast<double>(tasks.running);
        const auto gap = std::max(timing.mean() / running, ledger.terms().stagger);
        status.time_left = gap * (static_cast<double>(tasks.waiting) + running / 2);
    }
    return status;
}

Report Watch::unsettled_by(EntryNumber worker) const {
    return live_.contains(worker) ? live_.at(worker).tally.report() : Report();
}

TaskStates Watch::task_states() const {
    const auto& ledger = run_->ledger();
    TaskStates states{
        ledger.done(), ledger.failed.tasks(), {}, stop() || ledger.ended() ? State::cancelled : State::waiting};
    for (const auto& [worker, live] : live_) {
        const auto& report = live.tally.report();
        states.done += report.done;
        states.failed += report.failed.tasks();
        for (const auto& attempt : report.running) states.running.insert(attempt.task);
    }
    return states;
}

}  // namespace ferry
