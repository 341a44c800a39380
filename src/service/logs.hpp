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

// How far a follower has come. It travels, so that a new connection goes on where the last one stopped.
struct LogCursor {
    TaskId passed = 0;  // the last task that is shown whole
    std::optional<LastAttempt> current;
    std::uint64_t offset = 0;
    // Of standard output since DMTCP's last checkpoint, from which a task that has crashed says it all again.
    std::uint64_t shown = 0;
    std::uint64_t printed = 0;  // by the current attempt
    void fields(auto& visit) {
        visit("passed", passed)("current", current)("offset", offset)("shown", shown)("printed", printed);
    }
};

// Gives what is new, up to the first task that is not over. True when none is left.
// Attempts from claims before `since` are not shown.
bool follow_logs(TaskTable& table, const RangeSet& tasks, EntryNumber since, LogCursor& cursor,
                 const OutputVisitor& visit);

}  // namespace ferry
