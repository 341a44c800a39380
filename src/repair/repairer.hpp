// Carries out what `reconcile` decides. Workers, closing jobs and commands all use it, any number at once.
#pragma once

#include <deque>
#include <set>

#include "plan/reconcile.hpp"
#include "scheduler/scheduler.hpp"
#include "store/claim_log.hpp"

namespace ferry {

// What reaches beyond the run and its scheduler.
class Errands {
public:
    virtual ~Errands() = default;
    virtual void notify(const Ledger& ledger) = 0;
    virtual void tend_dependants() = 0;
    virtual void tend_parents() = 0;
};

// One run, as one process has it open.
struct RunHandle {
    RunDirectory directory;
    Spec spec;
    ClaimLog log;
    Clock* clock = nullptr;
    std::unique_ptr<Scheduler> scheduler;
    std::unique_ptr<Errands> errands;
    bool in_job = false;

    [[nodiscard]] const Ledger& ledger() const { return log.ledger(); }
    [[nodiscard]] bool can_submit() const { return !in_job || ledger().site().rules.jobs_can_submit; }
};

// The last settlement of a worker whose job has ended in this way.
event::Settle settle_from_journal(const RunDirectory& directory, const Ledger& ledger, const Seat& seat,
                                  std::uint64_t up_to, JobState how);

class Repairer {
public:
    explicit Repairer(RunHandle& run, std::optional<SeatId> self = {});

    // Gets a listing that is no older than this. One from before this process saw a job says nothing about that job.
    void list(Seconds not_before);
    // Acts until nothing is left to do on what is known now.
    void tend();
    // Asks once for each job, unless the command fails.
    bool cancel(const Strings& jobs);
    // For one who knows that the end's winner has had its time.
    void forgo_grace() { finish_at_ = run_.clock->now(); }
    // Whether `tend` would act. Asks no scheduler and writes nothing.
    [[nodiscard]] bool has_work();
    // Whether to come back soon: a doubt, a failed command, or an end that its winner has yet to close.
    [[nodiscard]] bool is_unsettled() const;

    [[nodiscard]] const std::optional<Listing>& listing() const { return listing_; }
    // The last answer about workers, if it was a refusal that asking for less cannot meet.
    [[nodiscard]] const std::optional<Refusal>& refusal() const { return refusal_; }
    [[nodiscard]] JobRequest request_for(EntryNumber batch, const event::Intent& intent) const;

private:
    void note_log_length();
    void explain_absences();
    std::vector<Parent> read_parents();
    Sight sight();
    void reap(const Ledger& ledger, const Gone& gone, Events& events) const;
    bool carry_out(const Step& step, EntryNumber entry);
    bool tidy_up();
    void submit(EntryNumber batch, const event::Intent& intent);
    void place(EntryNumber batch, const Strings& jobs);
    bool close();
    bool mail(MailEvent mail);
    void mail_without_job(MailEvent mail);

    RunHandle& run_;
    std::optional<SeatId> self_;
    std::deque<std::pair<Seconds, EntryNumber>> log_lengths_;  // how long the log was known to be, by when
    std::optional<Listing> listing_;
    EntryNumber listed_after_ = 0;
    std::vector<ClaimLog> parent_logs_;
    Strings parent_jobs_;
    std::set<std::string> cancelled_;
    Strings uncancelled_;
    std::optional<Refusal> refusal_;
    Seconds workers_again_at_ = 0;
    Seconds helpers_again_at_ = 0;
    std::optional<Seconds> finish_at_;
};

}  // namespace ferry
