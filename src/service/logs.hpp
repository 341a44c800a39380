// What tasks printed, in task order.
#pragma once

#include "service/task_table.hpp"
#include "store/output_file.hpp"

namespace ferry {

class LogReader {
public:
    explicit LogReader(const RunHandle& run) : run_(run) {}
    // Gives an attempt's output from `from` (0: its start), and returns where to go on from.
    // Throws if the file stays shorter than the journal says.
    std::uint64_t read(const LastAttempt& last, std::uint64_t from, const OutputVisitor& visit);

private:
    const RunHandle& run_;
    std::map<EntryNumber, OutputReader> readers_;
};

class LogFollower {
public:
    // Attempts from claims before `since` are not shown.
    LogFollower(TaskTable& table, RangeSet tasks, EntryNumber since = 0);
    // Gives what is new, up to the first task that is not over. True when none is left.
    bool advance(const OutputVisitor& visit);

private:
    TaskTable& table_;
    LogReader reader_;
    RangeSet tasks_;
    EntryNumber since_;
    std::optional<TaskId> next_;
    std::optional<LastAttempt> current_;
    std::uint64_t offset_ = 0;
};

}  // namespace ferry
