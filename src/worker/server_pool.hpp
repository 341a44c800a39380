// The Rs that serve a run's calls: which one takes a task, and what a task comes to when its R answers or dies.
#pragma once

#include <list>

#include "worker/task_command.hpp"
#include "worker/task_output.hpp"

namespace ferry {

class ServerPool {
public:
    ServerPool(std::unique_ptr<AppendFile> results, TaskCommand& command, TaskOutput& output)
        : results_(std::move(results)), command_(command), output_(output) {}

    // Gives the task a server. False if no R was idle, so that one must be started for it.
    bool assign(RunningTask& process);
    // Marks the task as ended once its R says so.
    void hear(RunningTask& process);
    // False if the attempt goes on in a new R, since one call's crash must not cost the others of its task.
    bool finish(RunningTask& process, Result& result, bool may_go_on);
    void note_reaped(pid_t pid);
    void sync() { results_.sync(); }

private:
    ResultsWriter results_;
    TaskCommand& command_;
    TaskOutput& output_;
    std::list<RunningTask> idle_;  // whose R waits for another task
    TaskId servers_made_ = 0;
};

}  // namespace ferry
