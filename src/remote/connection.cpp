#include "remote/connection.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"
#include "util/quotation.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr Seconds kIdleTime = 8 * kHour;
constexpr Seconds kCrowdedFor = kMinute;
constexpr std::size_t kLinesShown = 20;

// A socket's path may have about a hundred bytes, and some home folders can hold no socket at all.
std::string socket_folder() {
    auto folder = fmt::format("/tmp/ferry-{}", getuid());
    mkdir(folder.c_str(), 0700);
    struct stat about{};
    if (lstat(folder.c_str(), &about) != 0) throw SystemError("make the folder " + folder);
    if (S_ISDIR(about.st_mode) && about.st_uid == getuid() && (about.st_mode & 077) == 0) return folder;
    throw Error(Blame::system, folder + " is not a private folder of yours, so ferry keeps no connection in it",
                about.st_uid == getuid() ? "remove it" : "ask its owner or an administrator to remove it");
}

bool answers(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) return false;
    path.copy(address.sun_path, path.size());
    const File probe(platform::open_stream_socket(AF_UNIX));
    if (!probe.is_open()) return false;
    return connect(probe.fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 || errno == EAGAIN;
}

// Closed unless this process has the keyboard, and somebody to read its words.
File own_terminal() {
    File terminal(::open("/dev/tty", O_RDWR | O_CLOEXEC));
    const bool attended = isatty(STDIN_FILENO) == 1 || isatty(STDERR_FILENO) == 1;
    return attended && terminal.is_open() && tcgetpgrp(terminal.fd()) == getpgrp() ? std::move(terminal) : File();
}

bool has_askpass() { return !variable("SSH_ASKPASS").empty() && variable("SSH_ASKPASS_REQUIRE") != "never"; }

std::string complaints_in(std::string_view log) {
    std::string text;
    for (const auto line : lines_of(log)) {
        if (!starts_with_any(line, {"Authenticated ", "Transferred:", "Bytes per", "OpenSSH_"}))
            text.append(line).append("\n");
    }
    return quotation_of(text, kLinesShown);
}

bool is_network_fault(std::string_view log) {
    return !contains_any(log, {"Permission denied", "Authenticated", "authentication failures", "Host key"}) &&
           contains_any(log, {"connect to host", "Could not resolve", "exchange_identification", "banner exchange"});
}

// ssh's own timeout does not cover a name server that is silent, or a jump host.
int wait_at_most(pid_t child, Seconds patience, const File& log) {
    const auto deadline = real_clock().now() + patience;
    int status = 0;
    for (; waitpid(child, &status, WNOHANG) == 0; real_clock().sleep(0.005)) {
        if (real_clock().now() < deadline && !signal_is_pending(SIGINT)) continue;
        kill(-child, SIGKILL);
        log.write("could not connect to host in time\n");
        return wait_for(child);
    }
    return shell_status(status);
}

// In a group of its own, so that a later Ctrl-C does not reach the ssh that serves as a jump.
int run_login(const Strings& words, const Environment& environment, const File& terminal, const File& log,
              Seconds patience) {
    if (!terminal.is_open()) {
        return wait_at_most(spawn_words(words, environment, {.errors = log.fd(), .parent_death_signal = SIGTERM}),
                            patience, log);
    }
    const pid_t child = spawn_words(words, environment, {.errors = terminal.fd(), .terminal = terminal.fd()});
    int status = 0;
    while (waitpid(child, &status, WUNTRACED) < 0 ? errno == EINTR : WIFSTOPPED(status)) kill(-child, SIGCONT);
    take_terminal(terminal.fd());
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) static_cast<void>(raise(SIGINT));
    return shell_status(status);
}

}  // namespace

Connection::Connection(Destination destination, std::string notes, const std::string& owner)
    : destination_(std::move(destination)),
      notes_(std::move(notes)),
      socket_(socket_folder() + "/" + to_hex(hash_of(shell_line({owner, destination_.host, destination_.config})))) {}

std::string Connection::note(const char* topic) const {
    return fmt::format("{}/{}.{}", notes_, base_name(socket_), topic);
}

Strings Connection::ssh_with(const Strings& options) const {
    Strings words{"ssh"};
    if (!destination_.config.empty()) words.insert(words.end(), {"-F", destination_.config});
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"--", destination_.host});
    return words;
}

bool Connection::is_open() const { return answers(socket_); }

Seconds Connection::age() const { return age_of(socket_); }

std::string Connection::setting(std::string_view key) const {
    const auto result = run_command({.words = ssh_with({"-G"}), .environment = current_environment(), .timeout = 10});
    for (const auto line : lines_of(result.output)) {
        if (line.substr(0, line.find(' ')) == key) return std::string(trim(line.substr(key.size())));
    }
    return {};
}

bool Connection::borrow_users_own() const {
    const auto theirs = setting("controlpath");
    return theirs.starts_with('/') && answers(theirs) && symlink(theirs.c_str(), socket_.c_str()) == 0;
}

void Connection::open(Asking asking, Seconds timeout) const {
    if (is_open()) return;
    const auto& name = destination_.name;
    const auto not_logged_in = [&](const char* why) {
        return Unreachable(fmt::format("you are not logged in to {}{}", name, why), "ferry login " + name, false);
    };
    make_folders(notes_);
    const auto earlier_failure = read_if_present(note("failed"));
    const auto lock = File::create(socket_ + ".lock");
    const auto deadline = real_clock().now() + timeout;
    while (!try_lock(lock)) {
        if (signal_is_pending(SIGINT) || (asking == Asking::never && real_clock().now() > deadline)) {
            throw not_logged_in(" yet: another ferry command is logging in");
        }
        real_clock().sleep(0.05);
    }
    if (is_open()) return;
    if (read_if_present(note("failed")) != earlier_failure) throw not_logged_in(": another command has just failed to");
    unlink(socket_.c_str());
    if (borrow_users_own()) return;
    const bool may_ask = asking != Asking::never && (has_askpass() || own_terminal().is_open());
    if (!may_ask && asking != Asking::on_request && path_exists(note("asks"))) {
        throw not_logged_in(asking == Asking::never ? "" : ", and there is no terminal to ask for a password or code");
    }
    log_in(may_ask, timeout);
}

void Connection::log_in(bool may_ask, Seconds timeout) const {
    Strings options{"-M", "-N", "-f", "-S", socket_, "-E", note("log")};
    for (const auto& option :
         {fmt::format("ControlPersist={}", kIdleTime), fmt::format("ConnectTimeout={}", std::ceil(timeout))}) {
        options.insert(options.end(), {"-o", option});
    }
    // The log tells whether a key was enough. A connection that died in a laptop's sleep is noticed within a minute.
    for (const auto* option : {"LogLevel=VERBOSE", "NumberOfPasswordPrompts=1", "ServerAliveInterval=15",
                               "ServerAliveCountMax=3", "ClearAllForwardings=yes", "RemoteCommand=none"}) {
        options.insert(options.end(), {"-o", option});
    }
    // Only a session that asks for it is given the display, and only if its master may give it.
    if (!variable("DISPLAY").empty()) options.insert(options.end(), {"-o", "ForwardX11=yes"});
    auto environment = current_environment();
    const auto terminal = may_ask ? own_terminal() : File();
    if (!may_ask) {
        options.insert(options.end(), {"-o", "BatchMode=yes"});
        environment["SSH_ASKPASS_REQUIRE"] = "never";  // for a jump host, which gets none of these options
    } else if (!terminal.is_open()) {
        environment.try_emplace("SSH_ASKPASS_REQUIRE", "force");
    }
    File::create(note("log"));
    const int status =
        run_login(ssh_with(options), environment, terminal, File::create(note("errors")), may_ask ? kDay : timeout);
    const auto log = read_file(note("log"));
    if (status == 0 && is_open()) {
        // The log says nothing of what a jump host asked.
        const bool asked = contains(log, "\"keyboard-interactive\"") || contains(log, "\"password\"") ||
                           (may_ask && (!contains(log, " using \"") || contains(log, "(via proxy)")));
        asked ? static_cast<void>(File::create(note("asks"))) : remove_tree(note("asks"));
        return;
    }
    const auto errors = read_file(note("errors"));
    const auto& name = destination_.name;
    if (is_network_fault(errors + log)) {
        throw Unreachable(fmt::format("cannot reach {}{}", name, complaints_in(errors + log)),
                          "check the host's name, the network and any VPN, then: ferry login " + name, true);
    }
    replace_file(note("failed"), to_hex(random_number()), Durability::cached);
    File::create(note("asks"));
    throw Unreachable(fmt::format("the login to {} failed, and was not tried again{}", name,
                                  complaints_in(contains(log, "denied") ? log : errors + log)),
                      fmt::format("{}ferry login {}", may_ask ? "" : "in a terminal, where ssh can ask: ", name),
                      false);
}

bool Connection::tell_master(const Strings& options) const {
    Strings words{"ssh", "-F", "/dev/null", "-S", socket_};
    append(words, options);
    append(words, {"--", destination_.host});
    return run_command({.words = words, .environment = current_environment(), .timeout = 10}).ok();
}

bool Connection::forward(unsigned port, const std::string& far_host, unsigned far_port) const {
    return tell_master({"-O", "forward", "-L", fmt::format("127.0.0.1:{}:{}:{}", port, far_host, far_port)});
}

void Connection::stop_forwarding(unsigned port, const std::string& far_host, unsigned far_port) const {
    tell_master({"-O", "cancel", "-L", fmt::format("127.0.0.1:{}:{}:{}", port, far_host, far_port)});
}

void Connection::close() const {
    struct stat about{};
    const bool borrowed = lstat(socket_.c_str(), &about) == 0 && S_ISLNK(about.st_mode);
    if (!borrowed && is_open()) tell_master({"-O", "exit"});
    for (const auto* ending : {"", ".lock", ".crowded"}) unlink((socket_ + ending).c_str());
}

bool Connection::was_closed() const { return !path_exists(socket_ + ".lock"); }

void Connection::note_crowding() const { File::create(socket_ + ".crowded").write("."); }

bool Connection::is_crowded() const { return age_of(socket_ + ".crowded") < kCrowdedFor; }

// With no configuration the session forwards no locale, and with that ProxyCommand a refused one cannot fall back on
// a new login. The script is spelt in characters that mean the same inside single quotes to sh, csh and fish.
Strings session_words(const std::string& socket, const std::string& host, std::string_view script,
                      const Strings& options) {
    std::string spelt;
    for (const unsigned char c : script) {
        const bool plain = std::isalnum(c) != 0 || (c != 0 && contains(" /._=;:,", std::string(1, c)));
        spelt += plain ? std::string(1, c) : fmt::format("\\{:03o}", c);
    }
    Strings words{"ssh", "-F", "/dev/null", "-S", socket};
    append(words, options);
    append(words, {"-o", "BatchMode=yes", "-o", "ProxyCommand=false", "--", host,
                   fmt::format(R"sh(exec /bin/sh -c 'eval "$(printf "{}")"')sh", spelt)});
    return words;
}

}  // namespace ferry
