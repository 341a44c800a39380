// Which processes belong to a task. The worker adopts orphans, so none escapes by `setsid` or a double fork.
#pragma once

#include <sys/types.h>

#include <map>

#include <vector>

#include "model/spec.hpp"

namespace ferry {

constexpr const char* kRepairCommand = "_repair";

// A child of the worker that is ferry's own, and no task's.
bool is_own_helper(pid_t pid);
// `assignment` is NAME=VALUE.
bool was_started_with(pid_t pid, const std::string& assignment);
// Not one that is ending, which has lost its arguments and so may be a helper too.
bool is_running_a_program(pid_t pid);
// The leader (if it still lives), its descendants, and its orphans. With one slot, every orphan is the task's.
// The session or group that `spared` leads is no task's.
std::vector<pid_t> processes_of(pid_t leader, TaskId task, bool only_task, pid_t spared);
// Counts shared pages once, by a slower way, when the quick sum is over `limit` or well over the largest process.
Bytes memory_of(const std::vector<pid_t>& processes, Bytes limit);

// Catches a peak that came and went between two samples, by the kernel's record of each process's own.
class HighMarks {
public:
    // How much more than now the processes have held since the last call.
    Bytes risen_and_gone(const std::vector<pid_t>& processes);

private:
    std::map<pid_t, Bytes> marks_;
};

}  // namespace ferry
