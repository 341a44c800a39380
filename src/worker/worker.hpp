// The life of a worker: join, take a range, run it, settle it, and leave when there is nothing that it can finish.
#pragma once

#include "plan/claims.hpp"
#include "plan/tally.hpp"
#include "repair/repairer.hpp"
#include "store/journal.hpp"
#include "worker/runner.hpp"

namespace ferry {

class Worker {
public:
    struct Parts {
        std::function<std::unique_ptr<Runner>(EntryNumber worker, unsigned slots)> make_runner;
        // Called after each settlement, and now and then to ask the scheduler whether the other workers live.
        // It must not block, since tasks may be running.
        std::function<void(bool call_roll)> repair_soon;
        // If given, puts these tasks' files in place.
        std::function<void(const RangeSet& tasks)> bring_inputs;
        std::function<void()> at_each_look;
        // Where one signal ends a job for any cause, a worker that gets it leaves no word, so that the scheduler's
        // account of the ending decides what becomes of its tasks.
        bool defers_to_scheduler = false;
    };

    // `born` is when the job started.
    Worker(RunHandle& run, SeatId seat, JobIdentity self, Parts parts, Seconds born);
    // False if the job has no seat.
    bool join();
    // Returns once the worker has left, or has found itself given up for dead.
    void work();
    [[nodiscard]] bool was_signalled() const { return signalled_; }

private:
    enum class Tail : std::uint8_t { keep, hand_back };

    [[nodiscard]] Seconds now() const { return run_.clock->now() - (runner_ ? runner_->suspended() : 0); }
    [[nodiscard]] Appetite appetite() const;
    [[nodiscard]] bool wants_more() const;
    [[nodiscard]] bool lingers(const Ledger& ledger, const Seat& seat) const;
    [[nodiscard]] Seconds look_interval() const;
    [[nodiscard]] Seconds start_gap() const;
    [[nodiscard]] Seconds next_start() const;
    [[nodiscard]] bool is_overdue(const Ledger& ledger, const Seat& seat) const;

    void turn();
    void heed_signal();
    void start_tasks();
    void record(const Record& record);
    void take_results(const std::vector<Result>& results);
    void look_at_log();
    void call_roll_if_due();
    void sync();
    void exchange(Tail tail);
    Events propose(const Ledger& ledger, Tail tail) const;
    void adopt_claims();
    void give_up_for_space();

    RunHandle& run_;
    SeatId seat_;
    JobIdentity self_;
    Parts parts_;
    Seconds born_;
    EntryNumber id_ = 0;
    Shape shape_;
    unsigned slots_ = 0;
    std::unique_ptr<Runner> runner_;
    std::unique_ptr<JournalWriter> journal_;
    Tally tally_;
    std::vector<Claim> unstarted_;
    std::uint64_t finished_ = 0;
    std::uint64_t outgrown_ = 0;
    bool has_news_ = true;  // something has changed since it last asked for work
    bool stopping_ = false;
    bool signalled_ = false;
    std::optional<std::size_t> unrecorded_;  // attempts that have ended since it began to defer
    bool gone_ = false;
    Bytes reported_resident_ = 0;
    std::optional<Seconds> last_start_;
    Seconds first_start_ = 0;
    Seconds busy_at_ = 0;
    Seconds hand_back_at_ = 0;
    Seconds look_at_ = 0;
    Seconds sync_at_ = 0;
    Seconds rolled_at_ = 0;
    double roll_jitter_ = 1;
};

}  // namespace ferry
