// What the claim log can say. An event is a decision already made: folding it involves no policy.
#pragma once

#include <optional>
#include <variant>

#include "model/attempt.hpp"
#include "model/pool.hpp"
#include "model/spec.hpp"
#include "model/terms.hpp"

namespace ferry {

struct Timing {
    static constexpr bool kSparse = true;
    std::uint64_t count = 0;
    Seconds total = 0;
    Seconds longest = 0;

    void add(const Timing& other) {
        count += other.count;
        total += other.total;
        longest = std::max(longest, other.longest);
    }
    [[nodiscard]] Seconds mean() const { return count == 0 ? 0 : total / static_cast<double>(count); }
    void fields(auto& visit) { visit("count", count)("total", total)("longest", longest); }
};

// What the attempts that succeeded have used.
struct Consumption {
    static constexpr bool kSparse = true;
    Timing timing;
    Seconds cpu_seconds = 0;
    Bytes peak = 0;

    void add(const Consumption& other) {
        timing.add(other.timing);
        cpu_seconds += other.cpu_seconds;
        peak = std::max(peak, other.peak);
    }
    [[nodiscard]] double cores() const { return timing.total > 0 ? cpu_seconds / timing.total : 0; }
    void fields(auto& visit) { visit("timing", timing)("cpu_seconds", cpu_seconds)("peak", peak); }
};

// How many attempts fitted into the limits that all tasks get, and how many did not.
struct Growth {
    static constexpr bool kSparse = true;
    std::uint64_t fitted = 0;
    std::uint64_t outgrew = 0;
    void fields(auto& visit) { visit("fitted", fitted)("outgrew", outgrew); }
};

// What became of tasks that a worker held.
struct Report {
    static constexpr bool kSparse = true;
    RangeSet done;
    Pool failed;
    Pool again;        // to be run by anyone, the unstarted included
    RangeSet faulted;  // those that failed by themselves, whether or not they get another attempt
    bool progress = false;
    Timing timing;   // of attempts that ran their course
    Timing failing;  // of the others, which say nothing of how long a task takes
    Growth memory;
    Growth time;
    std::vector<Attempt> running;
    std::uint64_t journal_length = 0;  // the report covers the journal up to here
    Consumption used;
    void fields(auto& visit) {
        visit("done", done)("failed", failed)("again", again)("faulted", faulted)("progress", progress);
        visit("failing", failing)("used", used);
        visit("timing", timing)("memory", memory)("time", time)("running", running)("journal_length", journal_length);
    }
};

// Somebody missed a job at this time on their own clock.
struct Doubt {
    std::string clock;
    Seconds since = 0;
    bool confirmed = false;  // the job had ended by then, for certain
    void fields(auto& visit) { visit("clock", clock)("since", since)("confirmed", confirmed); }
};

enum class StopReason : std::uint8_t { cancelled, early_failures, budget, disk_full, dependency, no_progress, refused };
constexpr auto names_of(StopReason /*unused*/) {
    return name_list("cancelled", "early_failures", "budget", "disk_full", "dependency", "no_progress", "refused");
}

namespace event {

// Starts an epoch: the run itself, or a `resume`.
struct Begin {
    static constexpr std::string_view kName = "begin";
    Terms terms;
    TaskId tasks = 0;
    bool blocked = false;
    Seconds at = 0;
    void fields(auto& visit) { visit("terms", terms)("tasks", tasks)("blocked", blocked)("at", at); }
};

// These tasks wait for other runs no longer.
struct Release {
    static constexpr std::string_view kName = "release";
    RangeSet tasks;
    void fields(auto& visit) { visit("tasks", tasks); }
};

// The run has more tasks now.
struct Add {
    static constexpr std::string_view kName = "add";
    TaskId last = 0;
    bool is_final = false;  // no more will come, so no worker waits for any
    void fields(auto& visit) { visit("last", last)("is_final", is_final); }
};

// A batch of like jobs is about to be submitted.
struct Intent {
    static constexpr std::string_view kName = "intent";
    Role role = Role::worker;
    Shape shape;
    std::uint32_t count = 1;
    std::optional<MailEvent> mail;
    EntryNumber parents_mark = 0;  // of spares: the `newest_jobs` of the parents that they wait behind, added up

    // A closer that is large enough to become a worker.
    [[nodiscard]] bool is_spare() const { return role == Role::closer && shape.slots > 0; }

    void fields(auto& visit) {
        visit("role", role)("shape", shape)("count", count)("mail", mail)("parents_mark", parents_mark);
    }
};

// A spare that has started becomes a worker: its job moves to the one seat of a new batch.
struct Promote {
    static constexpr std::string_view kName = "promote";
    SeatId seat;
    Shape shape;
    void fields(auto& visit) { visit("seat", seat)("shape", shape); }
};

// The scheduler has these jobs: it accepted them, or a listing showed them.
struct Found {
    static constexpr std::string_view kName = "found";
    SeatId first;
    Strings jobs;
    void fields(auto& visit) { visit("first", first)("jobs", jobs); }
};

// The submitting command has ended, and may or may not have left jobs.
struct Unsure {
    static constexpr std::string_view kName = "unsure";
    EntryNumber batch = 0;
    std::string message;
    void fields(auto& visit) { visit("batch", batch)("message", message); }
};

struct Refused {
    static constexpr std::string_view kName = "refused";
    EntryNumber batch = 0;
    std::string message;
    std::optional<unsigned> worker_cap;
    std::optional<Seconds> time_cap;
    void fields(auto& visit) {
        visit("batch", batch)("message", message)("worker_cap", worker_cap)("time_cap", time_cap);
    }
};

struct Join {
    static constexpr std::string_view kName = "join";
    SeatId seat;
    std::string job;
    std::string host;
    unsigned slots = 0;
    void fields(auto& visit) { visit("seat", seat)("job", job)("host", host)("slots", slots); }
};

struct Take {
    static constexpr std::string_view kName = "take";
    EntryNumber worker = 0;
    RangeSet tasks;
    void fields(auto& visit) { visit("worker", worker)("tasks", tasks); }
};

struct Settle {
    static constexpr std::string_view kName = "settle";
    EntryNumber worker = 0;
    Report report;
    void fields(auto& visit) { visit("worker", worker)("report", report); }
};

// The worker's tasks have run far longer than expected, so nobody should count on it.
struct Overdue {
    static constexpr std::string_view kName = "overdue";
    EntryNumber worker = 0;
    Seconds elapsed = 0;
    void fields(auto& visit) { visit("worker", worker)("elapsed", elapsed); }
};

// The job is gone, by its own word or another's. Whatever it still held is open again.
struct Leave {
    static constexpr std::string_view kName = "leave";
    SeatId seat;
    JobState state = JobState::completed;
    Seconds elapsed = 0;
    std::string trouble;  // why the scheduler could not start it
    void fields(auto& visit) { visit("seat", seat)("state", state)("elapsed", elapsed)("trouble", trouble); }
};

struct Missed {
    static constexpr std::string_view kName = "missed";
    SeatId seat;
    Doubt doubt;
    void fields(auto& visit) { visit("seat", seat)("doubt", doubt); }
};

// A job that has not started is no longer wanted.
struct Withdraw {
    static constexpr std::string_view kName = "withdraw";
    SeatId seat;
    void fields(auto& visit) { visit("seat", seat); }
};

// Outgrowing a limit is the rule, so it doubles for every task.
struct Raise {
    static constexpr std::string_view kName = "raise";
    bool memory = false;
    bool time = false;
    void fields(auto& visit) { visit("memory", memory)("time", time); }
};

// No more tasks run on this node, and those that failed there start afresh.
struct Avoid {
    static constexpr std::string_view kName = "avoid";
    std::string host;
    void fields(auto& visit) { visit("host", host); }
};

// There is no other node, so the avoided ones are used again.
struct Pardon {
    static constexpr std::string_view kName = "pardon";
    void fields(auto& /*visit*/) {}
};

// No job can be had for these tasks: they fail with their last result.
struct Abandon {
    static constexpr std::string_view kName = "abandon";
    RangeSet tasks;
    void fields(auto& visit) { visit("tasks", tasks); }
};

struct Stop {
    static constexpr std::string_view kName = "stop";
    StopReason reason = StopReason::cancelled;
    std::string detail;
    void fields(auto& visit) { visit("reason", reason)("detail", detail); }
};

struct Mailed {
    static constexpr std::string_view kName = "mailed";
    MailEvent mail = MailEvent::end;
    void fields(auto& visit) { visit("mail", mail); }
};

// No task will run in this epoch any more.
struct End {
    static constexpr std::string_view kName = "end";
    Seconds at = 0;
    void fields(auto& visit) { visit("at", at); }
};

// The winner of this entry runs --notify.
struct Notify {
    static constexpr std::string_view kName = "notify";
    void fields(auto& /*visit*/) {}
};

// All that follows the end has been done.
struct Close {
    static constexpr std::string_view kName = "close";
    void fields(auto& /*visit*/) {}
};

}  // namespace event

using Event = std::variant<event::Begin, event::Release, event::Intent, event::Found, event::Unsure, event::Refused,
                           event::Join, event::Take, event::Settle, event::Overdue, event::Leave, event::Missed,
                           event::Withdraw, event::Raise, event::Avoid, event::Pardon, event::Abandon, event::Stop,
                           event::Mailed, event::End, event::Notify, event::Close, event::Promote, event::Add>;
using Events = std::vector<Event>;

}  // namespace ferry
