// The sums behind one row of a usage report. They fit two cache lines, since jobs come in no order of rows.
#pragma once

#include "usage/report.hpp"

namespace ferry {

class alignas(64) UsageTotals {
public:
    static constexpr std::uint32_t kNoUser = UINT32_MAX;

    // Of a job that ended here.
    void count(const JobFigures& job) {
        const bool has_wait = job.wait != JobFigures::kNoWait;
        ++jobs_;
        failed_ += static_cast<unsigned>(job.ending == Ending::failed);
        cancelled_ += static_cast<unsigned>(job.ending == Ending::cancelled);
        waiters_ += static_cast<unsigned>(has_wait);
        wait_ += has_wait ? job.wait : 0;
        whole_wall_ += job.wall;
        cores_ += job.cores;
        const double wall = job.wall;
        if (job.cpu_seconds >= 0 && job.wall > 0 && job.cores > 0) cpu_.add({job.cpu_seconds, wall * job.cores});
        if (job.memory_used > 0 && job.memory_asked > 0) memory_.add({wall * job.memory_used, wall * job.memory_asked});
    }

    // Of the part of its wall time that was spent here.
    void spend(const JobFigures& job, std::uint64_t seconds, std::uint32_t user) {
        wall_seconds_ += seconds;
        core_seconds_ += seconds * job.cores;
        gpu_seconds_ += seconds * job.gpus;
        if (user != last_user_) add_user(user);
    }

    void add(const UsageTotals& other);
    [[nodiscard]] bool is_empty() const { return jobs_ == 0 && wall_seconds_ == 0; }
    [[nodiscard]] UsageRow row(std::string key, std::optional<double> median_wait) const;

private:
    struct Ratio {
        double used = 0;
        double held = 0;
        void add(const Ratio& more) { *this = {used + more.used, held + more.held}; }
    };
    void add_user(std::uint32_t user);

    std::uint32_t jobs_ = 0;
    std::uint32_t failed_ = 0;
    std::uint32_t cancelled_ = 0;
    std::uint32_t waiters_ = 0;
    std::uint32_t last_user_ = kNoUser;
    std::uint64_t wait_ = 0;
    std::uint64_t whole_wall_ = 0;
    std::uint64_t cores_ = 0;
    std::uint64_t wall_seconds_ = 0;
    std::uint64_t core_seconds_ = 0;
    std::uint64_t gpu_seconds_ = 0;
    Ratio cpu_;
    Ratio memory_;
    std::vector<std::uint64_t> users_;  // a bit for each
};

}  // namespace ferry
