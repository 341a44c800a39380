// Sessions: runs of one task that a person attends, on a terminal or in a browser.
#pragma once

#include "service/resume.hpp"

namespace ferry {

constexpr const char* kTerminalCommand = "_terminal";

// Logs a new run's beginning. A terminal's job is asked for later, by the command that holds the terminal.
void log_beginning(const RunDirectory& directory, const event::Begin& begin);
// Becomes the scheduler's command that gives the session's job this terminal. Returns only if that fails.
int ask_for_terminal(const std::string& directory, bool x11);
// Its status when it has given an error of its own.
constexpr int kTerminalNotAsked = 3;

struct DebugWish {
    std::uint64_t task = 0;
    std::string uid;
    std::uint32_t number = 0;  // of the session
    Resumption how;
    void fields(auto& visit) { visit("task", task)("uid", uid)("number", number)("how", how); }
};

inline std::string debug_directory(const std::string& run_directory, const std::string& uid) {
    return parent_of(run_directory) + "/debug-" + uid;
}
// A session that stands for one task of this run, under a debugger. Leaves nothing if it throws.
std::unique_ptr<RunHandle> begin_debugging(const RunHandle& run, const DebugWish& wish);

}  // namespace ferry
