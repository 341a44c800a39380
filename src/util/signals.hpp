// Signals as events that a poll loop can wait for. They are caught, never blocked or ignored,
// so that children start with the default behaviour.
#pragma once

#include <csignal>
#include <initializer_list>

#include "util/units.hpp"

namespace ferry {

void catch_signals(std::initializer_list<int> signals);
// Whether the signal came since it was last taken.
bool take_signal(int signal);
bool signal_is_pending(int signal);
// SIGTERM, SIGINT or SIGHUP; or SIGUSR2, with which LSF and Grid Engine announce a job's end.
bool stop_signal_is_pending();
// Becomes readable when a caught signal comes. Call `drain_signal_descriptor` before taking signals.
int signal_descriptor();
void drain_signal_descriptor();
void sleep_until_signal(Seconds at_most);
int poll_milliseconds(Seconds span);
// Undoes what the parent ignored or blocked: a shell does that for `command &`, and nohup does.
void restore_default_signals();

// While one exists, writing to a closed pipe fails with EPIPE and does not end the program.
class BrokenPipesIgnored {
public:
    BrokenPipesIgnored();
    BrokenPipesIgnored(const BrokenPipesIgnored&) = delete;
    BrokenPipesIgnored& operator=(const BrokenPipesIgnored&) = delete;
    ~BrokenPipesIgnored();

private:
    struct sigaction previous_{};
};

}  // namespace ferry
