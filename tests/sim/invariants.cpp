// What must be true of every run once the world is still.
#include <fmt/core.h>

#include "plan/tunables.hpp"
#include "sim/world.hpp"
#include "store/journal.hpp"
#include "store/last_attempts.hpp"
#include "store/log_entry.hpp"

namespace ferry::sim {
namespace {

class Audit {
public:
    Audit(World& world, const SimRun& run) : world_(world), run_(run), directory_(world.disk(), run.path) {}

    void perform() {
        replay();
        if (!ledger_.epoch.closed) return require(false, "ends: the run was never closed");
        require(ledger_.tasks == run_.spec.tasks + run_.added, "no loss: a task that was added is not counted");
        check_results();
        check_nothing_was_lost();
        check_stop();
        check_jobs();
    }

private:
    void require(bool holds, const std::string& what) {
        if (!holds) world_.complain(fmt::format("{} (run {})", what, run_.path));
    }

    // Entry by entry, where every other reader may have leapt by way of a snapshot.
    void replay() {
        RangeSet done;
        while (const auto bytes = world_.disk().read(fmt::format("{}/log/{}", run_.path, ledger_.length))) {
            const auto entry = decode_entry(*bytes, true, "an entry").value_or(LogEntry());
            if (entry.before) {
                require(encode_entry({}, 0, &*entry.before) == encode_entry({}, 0, &ledger_),
                        "fold: a snapshot differs");
            }
            if (std::holds_alternative<event::Begin>(entry.events.at(0))) epochs_.push_back(ledger_.length);
            ledger_.apply(entry.events);
            const auto now_done = ledger_.done();
            require(now_done.size() == ledger_.done_count(), "one result: a task is in two places");
            require((done - now_done).empty(), "one result: a task that was done is so no longer");
            done = now_done;
        }
    }

    [[nodiscard]] bool may_fail(TaskId task) const {
        const auto& truth = run_.truth[task - 1];
        const auto& story = run_.stories[task - 1];
        const auto& terms = run_.terms;
        const bool unsound =
            truth.temper != Temper::sound && (truth.temper != Temper::fails_once || terms.retries == 0);
        const bool too_long = truth.seconds > terms.time.ceiling && !terms.checkpoint;
        const bool too_large = truth.memory > terms.memory.ceiling || too_long;
        const bool unlucky = std::max(story.interruptions, world_.cluster().casualties()) >= 3 && lost_.contains(task);
        return unsound || too_large || unlucky || story.met_bad_node;
    }

    void check_results() {
        LastAttempts attempts(directory_);
        require(attempts.update(ledger_), "no loss: a journal is shorter than the log says");
        const auto done = ledger_.done();
        const auto failed = ledger_.failed.tasks();
        for (TaskId task = 1; task <= ledger_.tasks; ++task) {
            const auto* last = attempts.of(task);
            const bool succeeded = last != nullptr && last->finished && last->result.outcome == Outcome::done;
            if (last != nullptr && (!last->finished || last->result.outcome == Outcome::interrupted)) {
                lost_.insert(task);
            }
            require(done.contains(task) == succeeded,
                    fmt::format("one result: log and journals differ on task {}", task));
            require(!succeeded || run_.stories[task - 1].successes > 0,
                    fmt::format("one result: task {} never ran", task));
            require(!failed.contains(task) || may_fail(task), fmt::format("no false failure: task {}", task));
            require(succeeded || failed.contains(task) || ledger_.epoch.stop,
                    fmt::format("one result: task {} has none", task));
        }
    }

    // A success that reached the disk is never repeated, unless the scheduler itself gave its worker up for dead.
    void check_nothing_was_lost() {
        if (world_.disk().has_filled()) return;
        RangeSet seen;
        std::map<TaskId, unsigned> exits;
        for (const auto& past : ledger_.past) {
            if (past.worker == 0 || run_.cut_off_workers.contains(past.worker)) continue;
            read_journal(world_.disk(), directory_.journal(past.worker), 0, kWholeJournal,
                         [&](const Record& record, auto) {
                             const auto* result = std::get_if<Result>(&record);
                             if (result == nullptr) return;
                             const auto task = result->attempt.task;
                             if (result->outcome == Outcome::exit && past.worker > epochs_.back()) ++exits[task];
                             if (result->outcome != Outcome::done) return;
                             require(!seen.contains(task), fmt::format("no loss: task {} succeeded twice", task));
                             seen.insert(task);
                         });
        }
        require((seen - ledger_.done()).empty(), "no loss: a success is not counted");
        // A node that is avoided gives its tasks their attempts back, once.
        const bool moved = ledger_.epoch.pardoned || !ledger_.avoided_hosts().empty();
        for (const auto& [task, count] : exits) {
            require(count <= (run_.terms.retries + 1) * (moved ? 2 : 1),
                    fmt::format("limits: task {} was retried too often", task));
        }
    }

    [[nodiscard]] bool has_cause(StopReason reason) const {
        const auto& scenario = world_.scenario();
        switch (reason) {
            case StopReason::cancelled:
                return run_.cancelled || (scenario.attended && world_.cluster().casualties() > 0);
            case StopReason::early_failures:
                return ledger_.failed.size() >= tunable::kFaultsToStopEarly && !run_.terms.keep_going;
            case StopReason::budget: return run_.terms.budget > 0;
            case StopReason::disk_full: return world_.disk().has_filled();
            case StopReason::dependency: return !run_.spec.dependencies.empty();
            case StopReason::no_progress: return world_.cluster().casualties() > tunable::kBarrenRounds;
            case StopReason::refused: return run_.refused || scenario.job_limit > 0;
        }
        return false;
    }

    void check_stop() {
        if (const auto& stop = ledger_.epoch.stop) {
            require(has_cause(stop->reason), fmt::format("no false failure: stopped for {}", name_of(stop->reason)));
        }
        require(run_.notifications <= epochs_.size(), "one notice: --notify ran twice");
        require(
            run_.notifications > 0 || world_.cluster().casualties() > 0 || world_.scenario().faults.crash_at_write > 0,
            "one notice: --notify never ran");
    }

    void check_jobs() {
        std::map<MailEvent, std::size_t> mails;
        double held = 0;
        for (const auto& job : world_.cluster().jobs()) {
            if (job.directory != run_.path) continue;
            require(is_final(job.job.state), "no job left: " + job.job.id);
            if (job.intent.mail && job.started > 0) ++mails[*job.intent.mail];
            if (job.intent.role == Role::worker) held += job.held;
        }
        for (const auto& [mail, count] : mails) require(count <= epochs_.size(), "one notice: a mail was sent twice");
        const auto& rules = run_.terms.site.rules;
        const auto announced = world_.cluster().announcements(run_.path);
        require(announced <= 2 * epochs_.size(), "one notice: a mail was sent twice");
        mails[MailEvent::end] += announced;
        const bool mail_may_be_lost = world_.scenario().job_limit > 0 || !uses_closer(run_.terms);
        const bool is_calm = world_.cluster().casualties() == 0 && world_.scenario().faults.crash_at_write == 0;
        const bool mail_is_due =
            !run_.terms.mail_on.empty() && (!mail_may_be_lost || (rules.whole_nodes_only && is_calm));
        require(!mail_is_due || mails[MailEvent::end] > 0, "one notice: no mail at the end");
        // What a duplicate or a requeued job takes to find that it has no seat is beyond ferry's reach.
        const auto& faults = world_.scenario().faults;
        const bool orderly = faults.command_fails == 0 && faults.job_struck == 0 && run_.terms.site.cache_time == 0;
        require(run_.terms.budget == 0 || (orderly ? held : ledger_.billed - 10 * kMinute) <= run_.terms.budget,
                "limits: over budget");
    }

    World& world_;
    const SimRun& run_;
    RunDirectory directory_;
    Ledger ledger_;
    std::vector<EntryNumber> epochs_;
    RangeSet lost_;
};

void print_logs(World& world) {
    for (const auto& run : world.runs()) {
        for (unsigned entry = 0; const auto bytes = world.disk().read(fmt::format("{}/log/{}", run.path, entry));
             ++entry) {
            fmt::print("{} {} {}\n", run.path, entry, lines_of(*bytes).at(1));
        }
    }
    for (const auto& job : world.cluster().jobs()) {
        fmt::print("job {} of {} batch {}: {} {} from {:.1f} to {:.1f}\n", job.job.id, job.directory,
                   job.job.seat.batch, name_of(job.intent.role), name_of(job.job.state), job.started, job.ended);
    }
}

}  // namespace

Strings check(World& world) {
    world.disk().settle();
    for (const auto& run : world.runs()) Audit(world, run).perform();
    return world.faults();
}

Strings simulate(std::uint64_t seed, bool print_log) {
    Dice dice(seed);
    auto scenario = make_scenario(dice);
    const auto world_seed = dice.any();
    maybe_linger(scenario, dice);
    maybe_checkpoint(scenario, dice);
    World world(std::move(scenario), world_seed);
    if (!world.play()) world.complain("ends: something still moves after a month");
    auto faults = check(world);
    if (print_log) print_logs(world);
    return faults;
}

}  // namespace ferry::sim
