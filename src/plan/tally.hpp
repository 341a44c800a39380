// Judges a worker's records into a report. The worker, whoever reaps it, and `status` all judge alike.
#pragma once

#include "model/attempt.hpp"
#include "model/ledger.hpp"

namespace ferry {

class Tally {
public:
    // Takes up the seat's present claims, and starts a report on what follows its last settlement.
    void restart(const Ledger& ledger, const Seat& seat);
    void add(const Record& record);
    // The job ended under the running attempts, in this way.
    void lose_running(JobState how);

    [[nodiscard]] const std::vector<Attempt>& running() const { return report_.running; }
    [[nodiscard]] const Report& report() const { return report_; }
    [[nodiscard]] Bytes resident() const { return running().empty() ? 0 : resident_; }

private:
    [[nodiscard]] const Needs* needs_of(const Attempt& attempt) const;
    void judge(const Attempt& attempt, Outcome outcome, unsigned strikes);
    void measure(const Result& result);
    void fault(TaskId task, Needs needs);

    std::vector<Claim> claims_;
    Limit memory_;
    Limit time_;
    Needs common_;  // the limits that all tasks get
    unsigned retries_ = 0;
    double most_stretches_ = 0;
    bool uses_dmtcp_ = false;
    bool single_slot_ = true;
    Bytes resident_ = 0;
    Report report_;
};

}  // namespace ferry
