// What one seed stands for: a run, the truth about its tasks, and how badly the world behaves.
#pragma once

#include <optional>

#include "model/spec.hpp"
#include "model/terms.hpp"
#include "sim/fibers.hpp"

namespace ferry::sim {

enum class Temper : std::uint8_t { sound, fails, fails_once, kills_worker };

struct TaskTruth {
    Seconds seconds = 1;
    Bytes memory = 0;
    Temper temper = Temper::sound;
};

// Each is a chance: for a write, a command, or a job.
struct Faults {
    double crash_at_write = 0;
    double link_lies = 0;
    double command_fails = 0;
    double listing_drops_job = 0;
    double job_struck = 0;
    double disk_fills = 0;
    bool bad_node = false;
    bool no_accounting = false;
    Seconds jobs_remembered = 300;
};

struct Scenario {
    Terms terms;
    std::vector<TaskTruth> tasks;
    Faults faults;
    unsigned nodes = 3;
    unsigned job_limit = 0;  // the real one, which the terms may not know
    Seconds longest_queue = 60;
    // If so, commands look at the run, cancel it and resume it, and anything may die. If not, only workers do.
    bool attended = false;
    std::optional<After> dependant;
};

Scenario make_scenario(Dice& dice);
// Now and then, makes it a run whose tasks are added one by one, as futures are.
void maybe_linger(Scenario& scenario, Dice& dice);
// Now and then, makes the tasks several time limits long, and has them checkpointed.
void maybe_checkpoint(Scenario& scenario, Dice& dice);

}  // namespace ferry::sim
