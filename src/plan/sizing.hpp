// From what tasks have used to what to ask for.
#pragma once

#include "model/events.hpp"

namespace ferry {

// For one task. Zero means no limit, or not known.
struct Sizing {
    Bytes memory = 0;
    Seconds time = 0;
    unsigned cpus = 0;
    void fields(auto& visit) { visit("memory", memory)("time", time)("cpus", cpus); }
};

// A sizing, and where it is from.
struct Precedent {
    Sizing sizing;
    std::string source;  // "run 7", or "its estimate"
    Seconds at = 0;
    Seconds task_time = 0;  // the mean
    void fields(auto& visit) { visit("sizing", sizing)("source", source)("at", at)("task_time", task_time); }
};

// With the margin, and rounded up to a figure that can be typed.
Bytes memory_for(double peak);
Seconds time_for(Seconds longest);
// `cpus` are each rank's. Those of several ranks stay as they were, since ranks spin while they wait.
Sizing sizing_for(const Consumption& used, unsigned cpus, unsigned ranks);
// As in `--mem 4G --time 2h --cpus 2`.
std::string as_options(const Sizing& sizing);

}  // namespace ferry
