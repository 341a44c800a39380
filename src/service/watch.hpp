// A run as a command sees it: the ledger, plus what live workers have journalled since. Looking also repairs.
#pragma once

#include "plan/tally.hpp"
#include "repair/repairer.hpp"
#include "service/run_status.hpp"

namespace ferry {

struct TaskStates {
    RangeSet done;
    RangeSet failed;
    RangeSet running;
    State rest = State::waiting;
    [[nodiscard]] State of(TaskId task) const;
    void fields(auto& visit) { visit("done", done)("failed", failed)("running", running)("rest", rest); }
};

// Throws Purged if its records have gone. It goes by the number in `run`, which is the asking machine's.
std::unique_ptr<RunHandle> open_referred(const RunRef& run);

class Watch {
public:
    explicit Watch(std::unique_ptr<RunHandle> run, Touch touch = Touch::repair);

    // Reads what is new. Asks the scheduler, and repairs, no more often than the site allows.
    void refresh();
    // For a run that was submitted a moment ago: the scheduler has nothing to tell yet.
    void hold_off_listing();
    // Nothing more will happen unless the user acts.
    [[nodiscard]] bool is_over() const;
    // How long to wait between refreshes.
    [[nodiscard]] Seconds pace() const;

    [[nodiscard]] RunStatus status() const;
    [[nodiscard]] TaskStates task_states() const;
    // What a worker has journalled, and has yet to log.
    [[nodiscard]] Report unsettled_by(EntryNumber worker) const;
    [[nodiscard]] RunHandle& run() const { return *run_; }

private:
    struct Live {
        std::tuple<std::uint64_t, EntryNumber, std::size_t> basis;  // the seat as it was when the tally began
        std::uint64_t read = 0;
        Tally tally;
    };
    void repair();
    void read_journals();
    [[nodiscard]] std::optional<event::Stop> stop() const;
    [[nodiscard]] const Job* listed(const Seat& seat) const;
    [[nodiscard]] std::vector<JobStatus> jobs() const;
    [[nodiscard]] std::string waiting_reason() const;

    std::unique_ptr<RunHandle> run_;
    Touch touch_;
    Repairer repairer_;
    std::map<EntryNumber, Live> live_;
    Seconds opened_at_;
    Seconds list_at_ = 0;
    Seconds tend_at_ = 0;
    bool cannot_write_ = false;
};

}  // namespace ferry
