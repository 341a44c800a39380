// The closer looks at a run that the dashboard takes.
#pragma once

#include "service/logs.hpp"

namespace ferry {

// The times are those of the claim log's entries, and so all by the file system's clock. 0 is not yet.
struct WorkerSpan {
    std::string job;
    std::string host;
    JobState state = JobState::waiting;
    Seconds submitted = 0;
    Seconds started = 0;
    Seconds ended = 0;
    unsigned slots = 0;
    std::uint64_t done = 0;
    std::uint64_t failed = 0;
    void fields(auto& visit) {
        visit("job", job)("host", host)("state", state)("submitted", submitted)("started", started)("ended", ended);
        visit("slots", slots)("done", done)("failed", failed);
    }
};

// Those that have started, in that order, then those that wait.
std::vector<WorkerSpan> timeline_of(const Watch& watch);

struct FailureSummary {
    RangeSet tasks;
    std::string parameters;  // of the first
    std::string reason;
    std::optional<std::uint32_t> exit_code;
    Strings last_errors;
    void fields(auto& visit) {
        visit("tasks", tasks)("parameters", parameters)("reason", reason)("exit_code", exit_code)("last_errors",
                                                                                                  last_errors);
    }
};

struct FailureSummaries {
    std::vector<FailureSummary> groups;
    std::uint64_t unexamined = 0;  // failed tasks that are in none of the groups
    std::vector<Complaint> advice;
    void fields(auto& visit) { visit("groups", groups)("unexamined", unexamined)("advice", advice); }
};

FailureSummaries summarise_failures(TaskTable& table);

struct LogPiece {
    Stream stream = Stream::output;
    Blob data;
    void fields(auto& visit) { visit("stream", stream)("data", data); }
};

struct LogTail {
    std::uint32_t attempt = 0;
    std::uint64_t from = 0;  // where to go on
    std::uint64_t skipped = 0;
    std::vector<LogPiece> pieces;
    void fields(auto& visit) { visit("attempt", attempt)("from", from)("skipped", skipped)("pieces", pieces); }
};

// The end of what a task's last attempt has printed since `from`, or since its start if it is not this `attempt`.
LogTail tail_of(TaskTable& table, TaskId task, std::uint32_t attempt, std::uint64_t from);

}  // namespace ferry
