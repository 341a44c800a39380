// Starting other programs. No shell is involved, so an argument is always one argument.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "util/environment.hpp"
#include "util/units.hpp"

namespace ferry {

// The null-ended array that exec wants. It points into the strings, which must outlive it.
std::vector<char*> exec_array(const Strings& words);

struct SpawnRequest {
    const char* program = nullptr;
    char* const* arguments = nullptr;
    char* const* environment = nullptr;
    const char* folder = nullptr;  // null: stay in this one
    int input = -1;                // -1: /dev/null, for all three
    int output = -1;
    int errors = -1;
    int parent_death_signal = 0;
    int terminal = -1;  // if given, it stays in this session, as the terminal's foreground group
    int rules = -1;     // from platform::rules_to_write_only_in
};

// Starts the program as the leader of a new session. Throws SystemError if it cannot be started.
pid_t spawn(const SpawnRequest& request);
// From now on it leads only a new process group. Not for a process that has a terminal.
void keep_children_in_session();
// As `spawn`, for a program on the environment's PATH.
pid_t spawn_words(const Strings& words, const Environment& environment, SpawnRequest request);
// Its status, as a shell gives it.
int wait_for(pid_t child);
// Makes this process's group the terminal's foreground. Safe between vfork and exec.
void take_terminal(int terminal);

// Replaces this process with a program on the environment's PATH. Throws if it cannot.
int become(const Strings& words, const Environment& environment);
// Runs a program as a shell would, with this one's streams and terminal. Gives its status.
int run_in_foreground(const Strings& words, const Environment& environment);

// Descriptors that this process was given, and that its children must not hold open.
void close_inherited_descriptors();

struct Command {
    Strings words;
    Environment environment;
    std::string folder;  // empty: stay in this one
    std::string input;
    Seconds timeout = kMinute;
    Bytes most_output = UINT64_MAX;  // more counts as a timeout
    bool ends_with_parent = false;
};

struct CommandResult {
    bool started = false;
    bool timed_out = false;
    int status = -1;  // 128 + N after signal N
    std::string output;
    std::string errors;

    [[nodiscard]] bool ok() const { return status == 0; }
};

// Runs a command from its environment's PATH to its end, and kills it and its children at the timeout.
CommandResult run_command(const Command& command);

int shell_status(int wait_status);

}  // namespace ferry
