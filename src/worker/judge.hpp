// What a task's end comes to: its own fault, its limit's, or a neighbour's.
#pragma once

#include "util/platform.hpp"
#include "worker/running_task.hpp"

namespace ferry {

// It ended by a signal with which schedulers end jobs.
bool may_be_schedulers_doing(const Result& result);

class Judge {
public:
    Judge(const Terms& terms, bool single_slot);

    [[nodiscard]] bool reads_last_words() const { return reads_last_words_; }
    Outcome outcome_of(const RunningTask& process, bool is_stopping);
    // An MPI launcher's own status may hide that of the rank which failed.
    [[nodiscard]] std::uint32_t status_of(const RunningTask& process) const;

private:
    Outcome diagnose(const RunningTask& process);

    bool single_slot_;
    bool own_control_group_;
    bool has_ranks_;
    bool reads_last_words_;
    std::uint64_t memory_kills_ = platform::memory_kills().value_or(0);
};

}  // namespace ferry
