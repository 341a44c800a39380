#include "util/signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>

#include "util/file.hpp"

namespace ferry {
namespace {

std::array<std::atomic<bool>, NSIG> pending;
int wake_fd = -1;

const Pipe& wake_pipe() {
    static const Pipe pipe = [] {
        auto made = Pipe::open();
        fcntl(made.reader.fd(), F_SETFL, O_NONBLOCK);
        fcntl(made.writer.fd(), F_SETFL, O_NONBLOCK);
        return made;
    }();
    return pipe;
}

extern "C" void note_signal(int signal) {
    const int saved = errno;
    pending[static_cast<std::size_t>(signal)] = true;
    [[maybe_unused]] const auto written = write(wake_fd, "", 1);
    errno = saved;
}

extern "C" void overlook_signal(int /*signal*/) {}

struct sigaction install(int signal, void (*handler)(int)) {
    struct sigaction action{};
    struct sigaction previous{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
    sigaction(signal, &action, &previous);
    return previous;
}

}  // namespace

void catch_signals(std::initializer_list<int> signals) {
    wake_fd = wake_pipe().writer.fd();
    for (const int signal : signals) install(signal, note_signal);
}

bool take_signal(int signal) { return pending.at(static_cast<std::size_t>(signal)).exchange(false); }

bool signal_is_pending(int signal) { return pending.at(static_cast<std::size_t>(signal)); }

bool stop_signal_is_pending() {
    return signal_is_pending(SIGTERM) || signal_is_pending(SIGINT) || signal_is_pending(SIGHUP) ||
           signal_is_pending(SIGUSR2);
}

int signal_descriptor() { return wake_pipe().reader.fd(); }

void drain_signal_descriptor() {
    std::array<char, 256> bytes{};
    [[maybe_unused]] const auto count = read(signal_descriptor(), bytes.data(), bytes.size());
}

void sleep_until_signal(Seconds at_most) {
    pollfd ready{signal_descriptor(), POLLIN, 0};
    poll(&ready, 1, poll_milliseconds(at_most));
    drain_signal_descriptor();
}

int poll_milliseconds(Seconds span) { return static_cast<int>(std::ceil(std::clamp(span, 0.0, kHour) * 1000)); }

void restore_default_signals() {
    for (int signal = 1; signal < NSIG; ++signal) install(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

BrokenPipesIgnored::BrokenPipesIgnored() : previous_(install(SIGPIPE, overlook_signal)) {}

BrokenPipesIgnored::~BrokenPipesIgnored() { sigaction(SIGPIPE, &previous_, nullptr); }

}  // namespace ferry
