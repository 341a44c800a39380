#include "plan/prospect.hpp"

#include <cmath>
#include "plan/capacity.hpp"

namespace ferry {
namespace {

constexpr Seconds kUntoldJobTime = kHour;
constexpr double kUsedShareOfLimit = 0.5;
constexpr Seconds kAtOnce = 30;

// The time that the cores need for the jobs that wait, and before that for the first running one to end.
Seconds guessed_wait(const Load& load, const Ask& ask, const Stock& stock) {
    double backlog = 0;
    std::optional<Seconds> first_end;
    for (const auto& job : load.jobs) {
        const auto limit = job.ask.time > 0 ? job.ask.time : kUntoldJobTime;
        const bool shares_queue = job.ask.queue.empty() || ask.may_use(split(job.ask.queue, ',')[0]);
        if (job.state == JobState::waiting && !job.is_at_a_limit && shares_queue)
            backlog += static_cast<double>(job.count * job.ask.all_cpus()) * limit * kUsedShareOfLimit;
        const auto left = std::max(limit - std::max(job.elapsed, 0.0), 0.0) * kUsedShareOfLimit;
        if (job.state == JobState::running) first_end = std::min(first_end.value_or(left), left);
    }
    const auto working = std::max<std::uint64_t>(stock.cpus.allocated + stock.cpus.idle, 1);
    return first_end.value_or(kUntoldJobTime) + backlog / static_cast<double>(working);
}

}  // namespace

Seconds RunProspect::duration(Seconds each_task) const {
    const auto rounds = [](std::uint64_t count, std::uint64_t slots) {
        return static_cast<double>(divide_up(count, std::max<std::uint64_t>(slots, 1)));
    };
    const auto early = static_cast<std::uint64_t>(
        std::min(std::floor(wait / each_task) * static_cast<double>(slots_now), static_cast<double>(tasks)));
    const auto with_all = wait + rounds(tasks - early, slots_later) * each_task;
    return slots_now == 0 ? with_all : std::min(with_all, rounds(tasks, slots_now) * each_task);
}

void weigh_load(const Load& load, const Ask& ask, std::uint64_t jobs, unsigned slots, Seconds starts_in,
                RunProspect& prospect) {
    const auto stock = capacity_of(load, ask).all;
    const bool is_delayed = starts_in > kAtOnce;
    // The scheduler's word outranks the count of idle cores, which may be kept for another job.
    const auto now = is_delayed ? 0 : std::max<std::uint64_t>(stock.room, starts_in >= 0 ? 1 : 0);
    prospect.slots_now = std::min(now, jobs) * slots;
    prospect.slots_later = std::max(std::min(std::max(stock.room_when_empty, now), jobs) * slots, std::uint64_t{1});
    if (prospect.slots_now >= prospect.slots_later) return;
    prospect.is_wait_guessed = !is_delayed;
    prospect.wait = is_delayed ? starts_in : guessed_wait(load, ask, stock);
}

}  // namespace ferry
