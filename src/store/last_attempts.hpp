// Each task's last attempt, found in the journals a window of tasks at a time, so that memory stays flat.
#pragma once

#include "model/ledger.hpp"
#include "store/run_directory.hpp"

namespace ferry {

struct LastAttempt {
    EntryNumber worker = 0;
    bool finished = false;  // if not, only `result.attempt` means anything
    Result result;
    void fields(auto& visit) { visit("worker", worker)("finished", finished)("result", result); }
};

class LastAttempts {
public:
    explicit LastAttempts(RunDirectory directory) : directory_(std::move(directory)) {}

    // Indexes what the journals have gained. False if one is shorter here than the ledger says it is.
    bool update(const Ledger& ledger);
    // Null if the task was never started. Quick when asked in order.
    const LastAttempt* of(TaskId task);
    // In order, up to the last.
    std::vector<LastAttempt> all_of(TaskId task);

private:
    struct Span {
        std::uint64_t from = 0;
        std::uint64_t to = 0;
        TaskId lowest = 0;
        TaskId highest = 0;
    };
    struct Index {
        std::vector<Span> spans;
        std::uint64_t length = 0;
    };
    bool extend(EntryNumber worker, std::uint64_t settled, bool live);
    void visit_attempts(TaskId first, TaskId last, const std::function<void(const LastAttempt&)>& visit);
    void load_window(TaskId first);

    RunDirectory directory_;
    std::map<EntryNumber, Index> journals_;
    std::vector<LastAttempt> window_;
    TaskId window_start_ = 0;
    TaskId tasks_ = 0;
};

}  // namespace ferry
