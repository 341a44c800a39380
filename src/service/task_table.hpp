// One row a task: its parameters, its state, and its last attempt.
#pragma once

#include "service/watch.hpp"
#include "store/last_attempts.hpp"

namespace ferry {

// `year=1996 model=a`
std::string describe_parameters(const Strings& names, const Strings& values);

struct TaskRow {
    TaskId task = 0;
    State state = State::waiting;
    std::string_view reason;  // empty unless it failed, or its parent did
    std::optional<LastAttempt> last;
    std::string_view host;
};

class TaskTable {
public:
    // Waits, at most the site's cache time, until this host sees all that the ledger vouches for.
    explicit TaskTable(Watch& watch);
    // Takes in what the watch has read since.
    void update();

    [[nodiscard]] const TaskStates& states() const { return states_; }
    // Quick when asked in order.
    TaskRow row(TaskId task);
    // Those whose output is the task's: the last, and before it the stretches that it went on from.
    std::vector<LastAttempt> speaking_attempts(TaskId task);
    Parameters& parameters() { return parameters_; }
    [[nodiscard]] Watch& watch() const { return watch_; }

private:
    struct Place {
        std::string host;
        JobState state = JobState::running;
    };

    Watch& watch_;
    LastAttempts attempts_;
    Parameters parameters_;
    TaskStates states_;
    RangeSet blocked_;
    std::map<EntryNumber, Place> places_;
};

// All tasks, or those that failed, or one. Throws for a task that the run does not have.
RangeSet select_tasks(const TaskTable& table, bool failed_only, std::optional<std::uint64_t> task);

}  // namespace ferry
