#include "remote/session.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "util/clock.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"
#include "util/quotation.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr std::string_view kMark = "\nferry-speaks-from-here ";
constexpr unsigned kMostTurns = 1000;
constexpr Seconds kGraceAfterInterrupt = 3;
constexpr std::size_t kErrorsKept = 2 * kKiB;

}  // namespace

std::string greeting(std::string_view word) { return fmt::format("printf '\\n{}%s\\n' {}", kMark.substr(1), word); }

std::optional<std::string> take_greeting(std::string& received) {
    const auto mark = received.find(kMark);
    const auto end = mark == std::string::npos ? mark : received.find('\n', mark + 1);
    if (end == std::string::npos) return {};
    auto word = received.substr(mark + kMark.size(), end - mark - kMark.size());
    received.erase(0, end + 1);
    return word;
}

bool is_refused_session(std::string_view errors) { return contains(errors, "Session open refused"); }

bool wait_for_turn(const Connection& connection, unsigned attempt, std::optional<Seconds> deadline) {
    connection.note_crowding();
    const auto pause = std::min(0.05 * (attempt + 1), 0.5) * (0.5 + static_cast<double>(random_number() % 100) / 100);
    if (attempt > kMostTurns || (deadline && real_clock().now() + pause > *deadline)) return false;
    real_clock().sleep(pause);
    return !signal_is_pending(SIGINT);
}

Unreachable broken_connection(const Connection& connection, std::string_view errors) {
    const auto& name = connection.destination().name;
    if (is_refused_session(errors)) {
        return {name + " allows no more sessions on the connection", "end some other ferry commands", false};
    }
    real_clock().sleep(0.1);  // a master that is ending closes its sessions before its socket
    if (!connection.is_open()) return {"the connection to " + name + " was lost", "ferry login " + name, true};
    return {fmt::format("ferry's command on {} ended early{}", name, quotation_of(errors)), "ferry doctor " + name,
            true};
}

Session::Session(const Connection& connection, const std::string& script, std::optional<Seconds> deadline)
    : connection_(connection), deadline_(deadline) {
    const auto ends = platform::open_socket_pair(SOCK_STREAM);
    if (!ends) throw SystemError("open a socket");
    channel_ = File(ends->front());
    const File far_end(ends->back());
    auto errors = Pipe::open();
    child_ =
        spawn_words(session_words(connection.socket(), connection.destination().host, script), current_environment(),
                    {.input = far_end.fd(), .output = far_end.fd(), .errors = errors.writer.fd()});
    error_pipe_ = std::move(errors.reader);
}

std::unique_ptr<Session> Session::open(const Connection& connection, const std::string& script,
                                       std::optional<Seconds> deadline) {
    for (unsigned attempt = 0;; ++attempt) {
        std::unique_ptr<Session> session(new Session(connection, script, deadline));
        for (std::string_view nothing; session->exchange(nothing);) {
            auto word = take_greeting(session->received_);
            if (!word) continue;
            session->greeted_with_ = std::move(*word);
            return session;
        }
        session->finish();
        if (!is_refused_session(session->errors_) || !wait_for_turn(connection, attempt, deadline)) {
            throw broken_connection(connection, session->errors_ + session->received_);
        }
    }
}

Session::~Session() {
    if (child_ == 0) return;
    kill(child_, SIGKILL);
    wait_for(child_);
}

bool Session::exchange(std::string_view& unsent) {
    const auto now = real_clock().now();
    if (!interrupted_at_ && signal_is_pending(SIGINT)) interrupted_at_ = now;
    if ((deadline_ && now > *deadline_) || (interrupted_at_ && now > *interrupted_at_ + kGraceAfterInterrupt)) {
        const auto& name = connection_.destination().name;
        if (interrupted_at_)
            throw Unreachable(name + " is still at work on this, and may finish it", "the same again", false);
        throw Unreachable(name + " did not answer in time", "ferry doctor " + name, false);
    }
    const short wanted = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
    std::array<pollfd, 2> ready{{{channel_.fd(), wanted, 0}, {error_pipe_.fd(), POLLIN, 0}}};
    if (poll(ready.data(), ready.size(), 100) <= 0) return true;
    if (ready[1].revents != 0 && !read_some(error_pipe_, errors_)) error_pipe_.close();
    if (errors_.size() > 2 * kErrorsKept) errors_.erase(0, errors_.size() - kErrorsKept);
    if ((ready[0].revents & POLLOUT) != 0) {
        const auto sent = send(channel_.fd(), unsent.data(), unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent > 0) unsent.remove_prefix(static_cast<std::size_t>(sent));
        if (sent < 0 && errno == EPIPE) return false;
    }
    return (ready[0].revents & ~POLLOUT) == 0 || read_some(channel_, received_);
}

void Session::fail() {
    finish();
    throw broken_connection(connection_, errors_);
}

void Session::write(std::string_view bytes) {
    while (!bytes.empty()) {
        if (!exchange(bytes)) fail();
    }
}

std::string Session::read(std::size_t length) {
    for (std::string_view nothing; received_.size() < length;) {
        if (!exchange(nothing)) fail();
    }
    auto bytes = received_.substr(0, length);
    received_.erase(0, length);
    return bytes;
}

int Session::finish() {
    shutdown(channel_.fd(), SHUT_WR);
    for (std::string_view nothing; exchange(nothing);) {}
    const int status = wait_for(std::exchange(child_, 0));
    for (pollfd ready{error_pipe_.fd(), POLLIN, 0}; poll(&ready, 1, 20) > 0 && read_some(error_pipe_, errors_);) {}
    return status;
}

}  // namespace ferry
