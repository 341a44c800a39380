// From settings and what the cluster reports to a run's terms.
#pragma once

#include "scheduler/scheduler.hpp"
#include "service/settings.hpp"

namespace ferry {

struct Arrangement {
    Terms terms;
    std::string workspace;
    Environment environment;  // of this shell, without any job's own variables
    std::unique_ptr<Scheduler> scheduler;
    Strings notes;  // for the user to read
};

// Writes no run. Throws if one task could never fit. `workspace` is given for a run that has one already.
Arrangement arrange(const std::string& cluster, const Settings& settings, const std::string& workspace = {});

}  // namespace ferry
