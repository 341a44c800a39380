// The sums behind one row of a usage report.
#pragma once

#include "usage/report.hpp"

namespace ferry {

class UsageTotals {
public:
    // Of a job that ended here.
    void count(const JobFigures& job) {
        ++row_.jobs;
        row_.failed += job.ending == Ending::failed ? 1 : 0;
        row_.cancelled += job.ending == Ending::cancelled ? 1 : 0;
        whole_wall_ += job.wall;
        cores_ += job.cores;
        if (job.wait != JobFigures::kNoWait) wait_.add(job.wait, 1);
        const double wall = job.wall;
        if (job.cpu_seconds >= 0 && job.wall > 0 && job.cores > 0) cpu_.add(job.cpu_seconds, wall * job.cores);
        if (job.memory_used > 0 && job.memory_asked > 0) memory_.add(wall * job.memory_used, wall * job.memory_asked);
    }

    // Of the part of its wall time that was spent here.
    void spend(const JobFigures& job, std::uint64_t seconds, std::uint32_t user) {
        row_.wall_seconds += seconds;
        row_.core_seconds += seconds * job.cores;
        row_.gpu_seconds += seconds * job.gpus;
        if (user != last_user_) add_user(user);
    }

    void add(const UsageTotals& other);
    [[nodiscard]] bool is_empty() const { return row_.jobs == 0 && row_.wall_seconds == 0; }
    [[nodiscard]] UsageRow row(std::string key, std::optional<double> median_wait) const;

    static constexpr std::uint32_t kNoUser = UINT32_MAX;

private:
    struct Ratio {
        double above = 0;
        double below = 0;
        void add(double more_above, double more_below) { *this = {above + more_above, below + more_below}; }
    };
    void add_user(std::uint32_t user);

    UsageRow row_;
    std::uint64_t whole_wall_ = 0;
    std::uint64_t cores_ = 0;
    Ratio cpu_;
    Ratio memory_;
    Ratio wait_;
    std::vector<std::uint64_t> users_;  // a bit for each
    std::uint32_t last_user_ = kNoUser;
};

}  // namespace ferry
