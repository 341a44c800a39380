// From settings and what the cluster reports to a run's terms.
#pragma once

#include "scheduler/scheduler.hpp"
#include "service/profiles.hpp"

namespace ferry {

struct Arrangement {
    Terms terms;
    Environment environment;  // of this shell, without any job's own variables
    std::unique_ptr<Scheduler> scheduler;
    Strings notes;  // for the user to read
};

// What the scheduler reports ranks between the first two.
struct Layers {
    Layers(Choices profile_choices, Choices settings, const Choices& typed);

    Settings profile;
    Settings own;  // the user's files, then the options
    Settings all;
};

// With the profile that applies here.
Layers layers_for(const Setup& setup, const Choices& typed = {});

// A run from a laptop may go by the last hour's accounts and job limits. A refusal makes ferry ask again.
enum class Freshness : std::uint8_t { fresh, recent };

std::string workspace_for(const Setup& setup, const Layers& layers);
bool is_in_home(const std::string& path);
Discovery discover_site(const Setup& setup, const Layers& layers, const std::string& workspace, Freshness freshness);

struct Purpose {
    std::optional<JobScript> job_script;
    std::optional<SessionKind> session;
};

// Writes no run. Throws if one task could never fit.
Arrangement arrange(const Setup& setup, const Layers& layers, const std::string& workspace, Freshness freshness,
                    const Purpose& purpose = {});

}  // namespace ferry
