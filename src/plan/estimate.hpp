// What a trial's measurements come to.
#pragma once

#include "plan/scaling.hpp"
#include "plan/sizing.hpp"

namespace ferry {

enum class Fate : std::uint8_t { finished, unfinished, failed, unstarted };
constexpr auto names_of(Fate /*unused*/) { return name_list("finished", "unfinished", "failed", "unstarted"); }

struct Measurement {
    Sample sample;
    Fate fate = Fate::unstarted;
    Seconds seconds = 0;
    Seconds cpu_seconds = 0;
    Bytes peak = 0;
    double size = 0;  // of the parameter that is scaled
    bool lacked_memory = false;
    void fields(auto& visit) {
        visit("sample", sample)("fate", fate)("seconds", seconds)("cpu_seconds", cpu_seconds)("peak", peak);
        visit("size", size)("lacked_memory", lacked_memory);
    }
};

struct Estimate {
    // What was tried.
    Strings names;
    TaskId tasks = 0;
    unsigned offered_cpus = 1;
    unsigned ranks = 0;
    std::string scaled;
    double full_size = 0;
    std::vector<Measurement> samples;

    Sizing sizing;   // all 0 if nothing was measured
    Sizing ceiling;  // for a task that is unlike the samples
    double cores_used = 0;
    double core_hours = 0;
    Seconds task_time = 0;  // the mean
    std::optional<Extrapolation> time_growth;
    std::optional<Extrapolation> memory_growth;
    Strings notes;
    Strings warnings;  // each a reason not to trust it

    void fields(auto& visit) {
        visit("names", names)("tasks", tasks)("offered_cpus", offered_cpus)("ranks", ranks)("scaled", scaled);
        visit("full_size", full_size)("samples", samples)("sizing", sizing)("ceiling", ceiling);
        visit("cores_used", cores_used)("core_hours", core_hours)("time_growth", time_growth);
        visit("memory_growth", memory_growth)("notes", notes)("warnings", warnings)("task_time", task_time);
    }
};

// Fills in the rest from what was tried.
void conclude(Estimate& estimate);

}  // namespace ferry
