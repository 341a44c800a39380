// The share of held core time that goes to tasks, with 1,000 simulated workers running the real worker code.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "sim/world.hpp"

namespace {

using namespace ferry;

constexpr unsigned kWorkers = 1000;
constexpr std::size_t kTasks = 100'000;
constexpr Seconds kMedian = 20;

sim::Scenario skewed_sweep(Seconds cache_time) {
    sim::Scenario scenario{.terms = {.memory = {kGiB, kGiB, true},
                                     .time = {3 * kHour, 3 * kHour, true},
                                     .workers = kWorkers,
                                     .notify = "true",
                                     .site = {.common_node = {64, 256 * kGiB}, .cache_time = cache_time}},
                           .tasks = std::vector<sim::TaskTruth>(kTasks),
                           .nodes = 100,
                           .longest_queue = 2 * kMinute};
    sim::Dice dice(1);
    for (auto& task : scenario.tasks) {
        const auto radius = std::sqrt(-2 * std::log(dice.between(1e-12, 1)));
        const auto normal = radius * std::cos(dice.between(0, 2 * std::numbers::pi));
        task.seconds = std::min(kMedian * std::exp(1.2 * normal), 2 * kHour);
    }
    return scenario;
}

}  // namespace

// The argument is how stale a read may be, in seconds.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): nothing to clean up
    const auto cache_time = to_number<double>(argc > 1 ? argv[1] : "0").value_or(0);
    sim::World world(skewed_sweep(cache_time), 1);
    if (!world.play()) world.complain("the run did not end");
    const auto faults = sim::check(world);
    for (const auto& fault : faults) fmt::print("  broken: {}\n", fault);
    double held = 0;
    unsigned started = 0;
    Seconds last_end = 0;
    for (const auto& job : world.cluster().jobs()) {
        held += job.held;
        last_end = std::max(last_end, job.ended);
        started += job.intent.role == Role::worker && job.started > 0 ? 1 : 0;
    }
    double work = 0;
    Seconds longest = 0;
    for (const auto& task : world.scenario().tasks) {
        work += task.seconds;
        longest = std::max(longest, task.seconds);
    }
    fmt::print("  {} log-normal tasks, {} workers, reads up to {} s stale: {:.2f}% of held core time in tasks\n",
               with_commas(kTasks), with_commas(started), cache_time, 100 * work / held);
    fmt::print("  the run took {}; an even share of the work is {}, and the longest task {}\n", format_span(last_end),
               format_span(work / kWorkers), format_span(longest));
    return faults.empty() ? 0 : 1;
}
