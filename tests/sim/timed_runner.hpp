// Tasks that only let time pass. It also checks what must hold at each start.
#pragma once

#include "sim/world.hpp"
#include "worker/runner.hpp"

namespace ferry::sim {

constexpr const char* kBadNode = "node0";

std::unique_ptr<Runner> make_timed_runner(World& world, SimRun& run, const SimRun* parent, const SimJob& job,
                                          EntryNumber worker);

}  // namespace ferry::sim
