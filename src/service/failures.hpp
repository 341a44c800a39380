// A run's failed tasks, with like ones grouped.
#pragma once

#include "service/task_table.hpp"

namespace ferry {

struct FailureGroup {
    TaskRow first;
    std::string parameters;  // of the first
    RangeSet tasks;
    Strings last_errors;  // the end of the first's error output
    Fit limits;
};

struct Failures {
    std::vector<FailureGroup> groups;  // largest first
    std::uint64_t unexamined = 0;
    Bytes least_peak = 0;  // of tasks that succeeded, if any failed for memory or time
    Bytes greatest_peak = 0;
    Seconds longest = 0;
};

Failures group_failures(TaskTable& table);
// What went wrong without failing a task.
Strings warnings_about(const RunHandle& run);
// The end of what the run's jobs themselves said: why none could start, say.
Strings last_job_words(const RunHandle& run);

}  // namespace ferry
