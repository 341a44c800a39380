#include "util/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

bool children_stay_in_session = false;

int null_device() {
    static const File device(open("/dev/null", O_RDWR | O_CLOEXEC));
    return device.fd();
}

// Runs in the parent's memory, so it may only make system calls.
[[noreturn]] void become_child(const SpawnRequest& request, int null, volatile int& failure) {
    if (request.terminal < 0 && !children_stay_in_session) {
        setsid();
    } else {
        setpgid(0, 0);
    }
    if (request.terminal >= 0) take_terminal(request.terminal);
    if (request.parent_death_signal != 0) platform::signal_at_parent_death(request.parent_death_signal);
    if (request.rules >= 0) platform::submit_to_rules(request.rules);
    dup2(request.input < 0 ? null : request.input, STDIN_FILENO);
    dup2(request.output < 0 ? null : request.output, STDOUT_FILENO);
    dup2(request.errors < 0 ? null : request.errors, STDERR_FILENO);
    if (request.folder == nullptr || chdir(request.folder) == 0) {
        execve(request.program, request.arguments, request.environment);
    }
    failure = errno;
    _exit(127);
}

std::string installed_program(const std::string& name, const Environment& environment) {
    if (auto program = find_program(name, value_of(environment, "PATH"), ".")) return std::move(*program);
    throw Error(Blame::system, name + " is not installed on this machine", "install it");
}

// Feeds and drains the child until it ends. A daemon that it leaves behind may keep the pipes open for ever.
void converse(pid_t child, const Command& command, std::array<File, 3>& pipes, CommandResult& result) {
    const Seconds deadline = real_clock().now() + command.timeout;
    std::string_view input = command.input;
    fcntl(pipes[0].fd(), F_SETFL, O_NONBLOCK);
    for (bool ended = false;;) {
        if (input.empty()) pipes[0].close();
        std::array<pollfd, 3> ready{
            {{pipes[0].fd(), POLLOUT, 0}, {pipes[1].fd(), POLLIN, 0}, {pipes[2].fd(), POLLIN, 0}}};
        const int patience_ms = pipes[1].is_open() || pipes[2].is_open() ? 50 : 1;
        const int count = poll(ready.data(), ready.size(), ended ? 0 : patience_ms);
        if (ready[0].revents != 0) {
            const auto written = write(pipes[0].fd(), input.data(), input.size());
            if (written > 0) input.remove_prefix(static_cast<std::size_t>(written));
            if (written < 0 && errno == EPIPE) input = {};
        }
        if (ready[1].revents != 0 && !read_some(pipes[1], result.output)) pipes[1].close();
        if (ready[2].revents != 0 && !read_some(pipes[2], result.errors)) pipes[2].close();
        const bool late =
            real_clock().now() > deadline || result.output.size() + result.errors.size() > command.most_output;
        if (ended && (count == 0 || late)) return;
        int status = 0;
        if (!ended && waitpid(child, &status, WNOHANG) == child) {
            result.status = shell_status(status);
            ended = true;
        } else if (late) {
            kill(-child, SIGKILL);
            waitpid(child, nullptr, 0);
            result.timed_out = true;
            return;
        }
    }
}

}  // namespace

std::vector<char*> exec_array(const Strings& words) {
    std::vector<char*> array;
    array.reserve(words.size() + 1);
    for (const auto& word : words) array.push_back(const_cast<char*>(word.c_str()));
    array.push_back(nullptr);
    return array;
}

// vfork, unlike posix_spawn, allows a parent-death signal, and does not reset all 64 signals for each task.
// NOLINTBEGIN(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
pid_t spawn(const SpawnRequest& request) {
    const int null = null_device();
    volatile int failure = 0;
    const pid_t child = vfork();
    if (child == 0) become_child(request, null, failure);
    if (child < 0) throw SystemError(std::string("start ") + request.program);
    if (failure == 0) return child;
    waitpid(child, nullptr, 0);
    const bool no_folder = request.folder != nullptr && !is_folder(request.folder);
    throw SystemError(no_folder ? std::string("enter ") + request.folder : std::string("start ") + request.program,
                      failure);
}
// NOLINTEND(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

void keep_children_in_session() { children_stay_in_session = true; }

void take_terminal(int terminal) {
    sigset_t quiet;
    sigset_t before;
    sigemptyset(&quiet);
    sigaddset(&quiet, SIGTTOU);
    sigprocmask(SIG_BLOCK, &quiet, &before);
    tcsetpgrp(terminal, getpgrp());
    sigprocmask(SIG_SETMASK, &before, nullptr);
}

pid_t spawn_words(const Strings& words, const Environment& environment, SpawnRequest request) {
    const auto program = installed_program(words.at(0), environment);
    const auto assignments = to_assignments(environment);
    const auto arguments = exec_array(words);
    const auto variables = exec_array(assignments);
    request.program = program.c_str();
    request.arguments = arguments.data();
    request.environment = variables.data();
    return spawn(request);
}

int become(const Strings& words, const Environment& environment) {
    const auto assignments = to_assignments(environment);
    execve(installed_program(words.at(0), environment).c_str(), exec_array(words).data(),
           exec_array(assignments).data());
    throw SystemError("start " + words[0]);
}

int run_in_foreground(const Strings& words, const Environment& environment) {
    const auto program = installed_program(words.at(0), environment);
    const auto assignments = to_assignments(environment);
    pid_t child = 0;
    const int failure = posix_spawn(&child, program.c_str(), nullptr, nullptr, exec_array(words).data(),
                                    exec_array(assignments).data());
    if (failure != 0) throw SystemError("start " + words[0], failure);
    catch_signals({SIGCHLD, SIGHUP, SIGTERM});
    int status = 0;
    constexpr Seconds kGrace = 5;
    for (std::optional<Seconds> told; waitpid(child, &status, WNOHANG) == 0; sleep_until_signal(1)) {
        if (!signal_is_pending(SIGHUP) && !signal_is_pending(SIGTERM)) continue;
        if (!told) {
            kill(child, SIGHUP);
            told = real_clock().now();
        } else if (real_clock().now() > *told + kGrace) {
            kill(child, SIGKILL);
        }
    }
    // What this process has yet to do must not fail for want of anybody to tell.
    if (signal_is_pending(SIGHUP)) {
        for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) dup2(null_device(), fd);
    }
    return shell_status(status);
}

int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return shell_status(status);
}

void close_inherited_descriptors() { platform::close_descriptors_from(STDERR_FILENO + 1); }

CommandResult run_command(const Command& command) {
    CommandResult result;
    const auto program = find_program(command.words.at(0), value_of(command.environment, "PATH"),
                                      command.folder.empty() ? "." : command.folder);
    if (!program) {
        result.errors = command.words[0] + " is not on PATH";
        return result;
    }
    const BrokenPipesIgnored guard;
    auto input = Pipe::open();
    auto output = Pipe::open();
    auto errors = Pipe::open();
    const auto assignments = to_assignments(command.environment);
    pid_t child = 0;
    try {
        child = spawn({.program = program->c_str(),
                       .arguments = exec_array(command.words).data(),
                       .environment = exec_array(assignments).data(),
                       .folder = command.folder.empty() ? nullptr : command.folder.c_str(),
                       .input = input.reader.fd(),
                       .output = output.writer.fd(),
                       .errors = errors.writer.fd(),
                       .parent_death_signal = command.ends_with_parent ? SIGTERM : 0});
    } catch (const SystemError& error) {
        result.errors = error.what();
        return result;
    }
    result.started = true;
    input.reader.close();
    output.writer.close();
    errors.writer.close();
    std::array<File, 3> pipes{std::move(input.writer), std::move(output.reader), std::move(errors.reader)};
    converse(child, command, pipes, result);
    return result;
}

int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace ferry
