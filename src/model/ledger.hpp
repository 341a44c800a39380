// A run's state: the fold of its claim log. Every task is open, blocked, held by one worker, failed, or else done.
#pragma once

#include "model/events.hpp"

namespace ferry {

struct Claim {
    EntryNumber number = 0;
    Lane lane;
    void fields(auto& visit) { visit("number", number)("lane", lane); }
};

struct Batch {
    EntryNumber id = 0;
    event::Intent intent;
    unsigned round = 0;     // how many batches before it came to nothing
    bool in_flight = true;  // the submitting command may still be running
    bool promoted = false;
    void fields(auto& visit) {
        visit("id", id)("intent", intent)("round", round)("in_flight", in_flight)("promoted", promoted);
    }
};

// A job that the run counts on.
struct Seat {
    static constexpr bool kSparse = true;
    SeatId id;
    std::string job;
    EntryNumber changed_at = 0;  // a listing older than this entry says nothing about the seat
    EntryNumber worker = 0;      // 0 until the job joins
    std::string host;
    unsigned slots = 0;
    std::vector<Claim> held;
    std::uint64_t journal_length = 0;  // how much of the journal has been settled
    std::vector<Attempt> running;      // at that point of the journal
    bool overdue = false;
    bool superseded = false;  // its job has started again, in another seat
    std::vector<Doubt> doubts;

    [[nodiscard]] bool joined() const { return worker != 0; }
    [[nodiscard]] RangeSet held_tasks() const;
    void fields(auto& visit) {
        visit("id", id)("job", job)("changed_at", changed_at)("worker", worker)("host", host)("slots", slots);
        visit("held", held)("journal_length", journal_length)("overdue", overdue)("superseded", superseded);
        visit("running", running)("doubts", doubts);
    }
};

struct PastJob {
    static constexpr bool kSparse = true;
    std::string job;
    Role role = Role::worker;
    JobState state = JobState::completed;
    EntryNumber worker = 0;
    std::string host;
    std::uint64_t journal_length = 0;  // anything beyond was written too late to count
    // Its job sends the mail, so it must be left to run.
    [[nodiscard]] bool is_released_mail() const { return role == Role::mail && state == JobState::completed; }

    void fields(auto& visit) {
        visit("job", job)("role", role)("state", state)("worker", worker)("host", host);
        visit("journal_length", journal_length);
    }
};

struct Host {
    std::string name;
    bool succeeded = false;
    RangeSet faulted;  // kept only while nothing has succeeded there
    bool avoided = false;
    void fields(auto& visit) { visit("name", name)("succeeded", succeeded)("faulted", faulted)("avoided", avoided); }
};

// What a `resume` starts afresh.
struct Epoch {
    Terms terms;
    Seconds began_at = 0;
    bool started = false;  // a worker has joined
    Timing timing;
    Timing failing;
    Seconds longest_unfinished = 0;
    Growth memory;
    Growth time;
    unsigned memory_doublings = 0;
    unsigned time_doublings = 0;
    std::vector<Host> hosts;
    bool pardoned = false;
    unsigned barren_rounds = 0;
    EntryNumber progress_at = 0;
    bool lost_a_job = false;  // since workers were last submitted
    unsigned closers = 0;
    std::optional<unsigned> worker_cap;
    std::optional<Seconds> time_cap;
    std::string trouble;  // the scheduler's last complaint, until it accepts workers
    std::vector<MailEvent> mailed;
    std::optional<event::Stop> stop;
    std::optional<Seconds> ended_at;
    bool notified = false;
    bool closed = false;
    bool has_all_tasks = false;

    void fields(auto& visit) {
        visit("terms", terms)("began_at", began_at)("started", started)("timing", timing);
        visit("longest_unfinished", longest_unfinished)("memory", memory)("time", time);
        visit("memory_doublings", memory_doublings)("time_doublings", time_doublings)("hosts", hosts);
        visit("pardoned", pardoned)("barren_rounds", barren_rounds)("progress_at", progress_at);
        visit("lost_a_job", lost_a_job)("closers", closers)("worker_cap", worker_cap)("time_cap", time_cap);
        visit("trouble", trouble)("mailed", mailed)("stop", stop)("ended_at", ended_at)("notified", notified);
        visit("failing", failing)("closed", closed)("has_all_tasks", has_all_tasks);
    }
};

struct Ledger {
    EntryNumber length = 0;  // entries folded so far, and so the number of the next
    TaskId tasks = 0;
    Epoch epoch;
    Pool open;
    Pool blocked;
    Pool failed;
    std::vector<Batch> batches;
    std::vector<Seat> seats;
    std::vector<PastJob> past;
    double billed = 0;  // core seconds of the workers that are gone
    Consumption used;

    // Folds the next entry.
    void apply(const Events& entry);
    // Folds one event of the next entry, without moving on to the entry after.
    void apply(const Event& event);

    [[nodiscard]] const Terms& terms() const { return epoch.terms; }
    [[nodiscard]] const Site& site() const { return epoch.terms.site; }
    [[nodiscard]] bool ended() const { return epoch.ended_at.has_value(); }
    [[nodiscard]] bool accepts_work() const { return !ended() && !epoch.stop; }
    [[nodiscard]] bool accepts_tasks() const { return terms().linger > 0 && accepts_work() && !epoch.has_all_tasks; }
    [[nodiscard]] const Seat* seat(SeatId id) const;
    [[nodiscard]] const Seat* seat_of(EntryNumber worker) const;
    [[nodiscard]] const Batch* batch(EntryNumber id) const;
    [[nodiscard]] const event::Intent& intent_of(const Seat& seat) const;
    [[nodiscard]] bool is_worker(const Seat& seat) const { return intent_of(seat).role == Role::worker; }
    [[nodiscard]] bool is_working(const Seat& seat) const { return seat.joined() && is_worker(seat); }
    [[nodiscard]] std::size_t worker_count() const;
    // Of the workers that have joined.
    [[nodiscard]] Strings working_jobs() const;
    // Null if no job is to send this mail.
    [[nodiscard]] const Seat* carrier_of(MailEvent mail) const;
    // Whether a worker runs that would take a task which was added.
    [[nodiscard]] bool awaits_tasks() const;
    [[nodiscard]] const Host* host(const std::string& name) const;
    [[nodiscard]] bool avoids(const std::string& name) const;
    [[nodiscard]] Strings avoided_hosts() const;
    [[nodiscard]] std::uint64_t held_count() const;
    [[nodiscard]] std::uint64_t done_count() const;
    [[nodiscard]] RangeSet done() const;
    [[nodiscard]] bool succeeded() const { return ended() && done_count() == tasks; }
    // With the limits that all tasks get by now.
    [[nodiscard]] Needs raised(Needs needs) const;
    [[nodiscard]] Fit raised_fit(const Needs& needs) const;

    void fields(auto& visit) {
        visit("length", length)("tasks", tasks)("epoch", epoch)("open", open)("blocked", blocked)("failed", failed);
        visit("batches", batches)("seats", seats)("past", past)("billed", billed)("used", used);
    }
};

Fit fit_of(const Needs& needs, const Terms& terms);

enum class State : std::uint8_t { waiting, running, done, failed, cancelled };
constexpr auto names_of(State /*unused*/) { return name_list("waiting", "running", "done", "failed", "cancelled"); }
State state_of(const Ledger& ledger);

}  // namespace ferry
