#include "plan/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "plan/tunables.hpp"

namespace ferry {
namespace {

constexpr Noise kTimeNoise{0.05, 0.03};
constexpr Noise kMemoryNoise{0.01, kMiB};
constexpr double kAlike = 1.1;
constexpr double kLongestTail = 2;      // times the largest sample
constexpr double kUnfinishedGuess = 3;  // times what an unfinished sample had taken
constexpr double kUnfinishedMost = 100;

using Measure = double (*)(const Measurement&);
double seconds_of(const Measurement& one) { return one.seconds; }
double peak_of(const Measurement& one) { return static_cast<double>(one.peak); }

// Where samples differ for no reason that ferry can see, the tasks that were not tried differ as much. Costs are then
// taken to be log-normal, and this is what all but one task in fifty stay below.
double likely_largest(const std::vector<Measurement>& finished, Measure measure, Noise noise, TaskId tasks) {
    const auto [least, most] = std::ranges::minmax(finished, {}, measure);
    const bool is_explained = least.sample.pick != Pick::spread && most.sample.pick != Pick::spread;
    if (is_explained || finished.size() >= tasks || measure(most) <= kAlike * measure(least) + noise.amount)
        return measure(most);
    const auto count = static_cast<double>(finished.size());
    double sum = 0;
    double squares = 0;
    for (const auto& one : finished) {
        const auto logarithm = std::log(std::max(measure(one), noise.amount));
        sum += logarithm;
        squares += logarithm * logarithm;
    }
    const auto deviation = std::sqrt(std::max(squares - sum * sum / count, 0.0) / (count - 1));
    return std::clamp(std::exp(sum / count + 2 * deviation), measure(most), kLongestTail * measure(most));
}

Extrapolation growth_of(const std::vector<Measurement>& finished, Measure measure, Noise noise, double full_size) {
    std::vector<Observation> seen;
    seen.reserve(finished.size());
    for (const auto& one : finished) seen.push_back({one.size, measure(one)});
    return extrapolate(seen, noise, full_size);
}

// Before any margin.
struct TaskDemand {
    double peak = 0;
    Seconds longest = 0;
    Seconds mean = 0;
    double worst_peak = 0;
    Seconds worst_time = 0;
};

TaskDemand demand_of_samples(const std::vector<Measurement>& finished, Estimate& estimate) {
    TaskDemand demand{likely_largest(finished, peak_of, kMemoryNoise, estimate.tasks),
                      likely_largest(finished, seconds_of, kTimeNoise, estimate.tasks)};
    for (const auto& one : finished) demand.mean += one.seconds / static_cast<double>(finished.size());
    if (demand.peak > kAlike * peak_of(std::ranges::max(finished, {}, peak_of))) {
        estimate.notes.emplace_back(
            "The samples' memory varies, and not with their inputs, so its margin is wider. More --samples narrow it.");
    }
    return demand;
}

TaskDemand demand_at_full_size(const std::vector<Measurement>& finished, Estimate& estimate) {
    const auto& time = estimate.time_growth.emplace(growth_of(finished, seconds_of, kTimeNoise, estimate.full_size));
    const auto& memory = estimate.memory_growth.emplace(growth_of(finished, peak_of, kMemoryNoise, estimate.full_size));
    for (const auto& [name, growth] : {std::pair{"time", &time}, {"memory", &memory}}) {
        if (!growth->doubt.empty())
            estimate.warnings.push_back(fmt::format("the fit for {} is poor: {}", name, growth->doubt));
    }
    // Too little time costs a job and too much costs nothing, while memory is billed.
    const auto peak = memory.doubt.empty() ? memory.likely : std::sqrt(memory.likely * memory.high);
    return {peak, std::sqrt(time.likely * time.high), time.likely, memory.high, time.high};
}

void allow_for_unfinished(TaskDemand& demand, Estimate& estimate) {
    for (TaskId task = 0; const auto& one : estimate.samples) {
        ++task;
        if (one.fate == Fate::finished || one.fate == Fate::unstarted) continue;
        const auto which =
            estimate.scaled.empty() ? fmt::format("task {}", task) : fmt::format("{}={:g}", estimate.scaled, one.size);
        if (one.fate == Fate::failed) {
            if (one.lacked_memory) demand.peak = std::max(demand.peak, 2 * peak_of(one));
            estimate.warnings.push_back(
                one.lacked_memory
                    ? fmt::format("{} ran out of memory at {}, so the memory is a guess", which, format_size(one.peak))
                    : which + " failed, and is left out");
            continue;
        }
        const bool is_longest = one.seconds > demand.longest;
        estimate.warnings.push_back(
            fmt::format("{} did not finish: it was stopped after {}{}", which, format_span(one.seconds),
                        is_longest ? ", so the time is a guess, and memory may peak later" : ", and is left out"));
        demand.peak = std::max(demand.peak, peak_of(one));
        if (!is_longest) continue;
        demand.longest = kUnfinishedGuess * one.seconds;
        demand.worst_time = std::max(demand.worst_time, kUnfinishedMost * one.seconds);
        demand.mean = std::max(demand.mean, one.seconds);
    }
    if (const auto count = std::ranges::count(estimate.samples, Fate::unstarted, &Measurement::fate); count > 0)
        estimate.warnings.push_back(fmt::format("the trial ended before {} could start", counted(count, "sample")));
}

}  // namespace

void conclude(Estimate& estimate) {
    std::vector<Measurement> finished;
    Consumption used;
    for (const auto& one : estimate.samples) {
        if (one.fate == Fate::finished) finished.push_back(one);
        if (one.fate <= Fate::unfinished) used.add({{1, one.seconds, one.seconds}, one.cpu_seconds, one.peak});
    }
    if (used.timing.count == 0) return;
    TaskDemand demand;
    if (!finished.empty())
        demand =
            estimate.scaled.empty() ? demand_of_samples(finished, estimate) : demand_at_full_size(finished, estimate);
    allow_for_unfinished(demand, estimate);
    // A small size that was cut off says nothing of the full one.
    if (finished.empty() && !estimate.scaled.empty()) return;
    estimate.cores_used = used.cores();
    used.peak = static_cast<Bytes>(std::min(demand.peak, 0x1p60));
    used.timing.longest = demand.longest;
    const auto& sizing = estimate.sizing = sizing_for(used, estimate.offered_cpus, estimate.ranks);
    estimate.task_time = demand.mean;
    estimate.core_hours = demand.mean * estimate.tasks * sizing.cpus * std::max(estimate.ranks, 1U) / kHour;
    if (finished.size() < estimate.tasks || !estimate.scaled.empty()) {
        estimate.ceiling = {memory_for(std::max(2 * demand.peak, demand.worst_peak)),
                            time_for(std::max(2 * sizing.time / tunable::kTimeMargin, demand.worst_time))};
    }
    if (estimate.ranks == 0 && sizing.cpus > 1 && sizing.cpus == estimate.offered_cpus) {
        estimate.notes.push_back(
            fmt::format("It used all the {} that it was offered; --cpus offers more.", counted(sizing.cpus, "core")));
    }
}

}  // namespace ferry
