// Runs a session's one task on the worker's own terminal.
#pragma once

#include "repair/repairer.hpp"
#include "worker/runner.hpp"

namespace ferry {

std::unique_ptr<Runner> make_terminal_runner(const RunHandle& run);

}  // namespace ferry
