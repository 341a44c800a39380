#include "worker/sweeper.hpp"

#include <unistd.h>

#include <csignal>

#include "util/clock.hpp"
#include "util/platform.hpp"
#include "util/signals.hpp"
#include "worker/task_processes.hpp"

namespace ferry {
namespace {

constexpr Seconds kPause = 0.1;
constexpr int kMostRounds = 50;
constexpr int kGentleRounds = 10;  // for a shell to save its history

bool signal_marked(pid_t session, const std::string& mark, int signal) {
    bool found = false;
    for (const pid_t pid : platform::all_processes()) {
        if (getsid(pid) != session || !was_started_with(pid, mark)) continue;
        found = true;
        kill(pid, signal);
    }
    return found;
}

[[noreturn]] void sweep_after(int lifeline, pid_t session, const std::string& mark) noexcept {
    setsid();
    restore_default_signals();
    dup2(lifeline, STDIN_FILENO);
    platform::close_descriptors_from(STDOUT_FILENO);
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {}
    signal_marked(session, mark, SIGHUP);
    for (int round = 0; round < kMostRounds && signal_marked(session, mark, round < kGentleRounds ? 0 : SIGKILL);
         ++round)
        real_clock().sleep(kPause);
    _exit(0);
}

}  // namespace

File start_sweeper(pid_t session, const std::string& mark) {
    auto lifeline = Pipe::open();
    if (fork() == 0) sweep_after(lifeline.reader.fd(), session, mark);
    return std::move(lifeline.writer);
}

}  // namespace ferry
