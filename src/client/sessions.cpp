#include "client/sessions.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "client/ending.hpp"
#include "service/sessions.hpp"
#include "util/clock.hpp"
#include "util/process.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr unsigned kPortsTried = 20;

}  // namespace

Choices for_session(Choices typed) {
    for (const auto* key : {"time", "max_time", "mail", "notify", "budget", "retries", "stagger"})
        typed.try_emplace(key);
    return typed;
}

Started start_debugging(Link& link, const Registration& run, std::uint64_t task, const Choices& typed,
                        Dialogue& dialogue) {
    auto subject = run;
    const auto before = as_seen(run, link.ask(op::Follow{ref_of(run)}).status);
    link.ask(op::Tasks{{ref_of(run), false, task}});  // throws if there is no such task
    std::optional<Upload> upload;
    DebugWish wish{task, new_uid(), 0, current_code(link, subject, before, for_session(typed), upload, dialogue)};
    Registration session{.name = "debug",
                         .cluster = run.cluster,
                         .project = subject.project,
                         .directory = debug_directory(run.directory, wish.uid),
                         .created = calendar_time(),
                         .session = SessionKind::terminal};
    return enrol(link, session, upload ? &*upload : nullptr, {}, [&](std::uint32_t number) {
        wish.number = number;
        return link.ask(op::Debug{ref_of(run), wish}, dialogue.listener()).status;
    });
}

std::optional<int> attend(Link& link, const Started& session, bool x11) {
    Strings words{session.status.program, kTerminalCommand, session.run.directory, x11 ? "x11" : "plain"};
    if (const auto* connection = link.connection()) {
        link.hang_up();
        Strings options{isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1 ? "-t" : "-T", "-o", "LogLevel=ERROR",
                        "-e", "none"};
        if (x11) options.emplace_back("-X");
        words =
            session_words(connection->socket(), connection->destination().host, "exec " + shell_line(words), options);
    }
    const int ending = signal_is_pending(SIGINT) ? 128 + SIGINT : run_in_foreground(words, current_environment());
    // Ctrl-C was meant for what had the terminal, and must not cut the clearing up short.
    const bool was_left = take_signal(SIGINT) || ending == 128 + SIGINT;
    std::optional<int> status;
    link.ask(op::Tasks{{ref_of(session.run)}}, [&](const Notice& notice) {
        const auto* row = std::get_if<notice::Task>(&notice);
        if (row != nullptr && row->last.finished) status = static_cast<int>(row->last.result.exit_code);
    });
    if (status) return status;
    if (was_left) return 128 + SIGINT;
    return ending == kTerminalNotAsked ? std::optional(ending) : std::nullopt;
}

Fetched close_session(Link& link, Registration& run, Dialogue& dialogue) {
    link.ask(op::Cancel{{ref_of(run)}});
    auto fetched = link.is_remote() ? fetch_results(link, run, {}, false, dialogue) : Fetched();
    link.hang_up();
    // What stays there needs its run, to be fetched by.
    if (fetched.passed_over == 0) clean_everywhere({run}, false, dialogue);
    return fetched;
}

std::optional<std::string> cluster_of_notebook(const std::string& project) {
    for (const auto& run : all_runs()) {
        if (run.session == SessionKind::notebook && run.project == project) return run.cluster;
    }
    return {};
}

std::optional<Started> find_notebook(Link& link, const std::string& project) {
    for (const auto& run : all_runs()) {
        if (run.session != SessionKind::notebook || run.cluster != link.cluster() || run.project != project) continue;
        const auto seen = link.ask(op::Look{{ref_of(run)}, 1}).runs.at(0);
        if (seen.status) return Started{run, as_seen(run, *seen.status)};
    }
    return {};
}

// It has the notebook's own number if it can, so that the address is the same after a return.
Tunnel::Tunnel(Link& link, NotebookAddress address)
    : connection_(link.connection()), address_(std::move(address)), port_(address_.port) {
    open();
}

void Tunnel::keep_open() {
    if (connection_ != nullptr && connection_->age() < real_clock().now() - opened_) open();
}

void Tunnel::open() {
    opened_ = real_clock().now();
    for (; connection_ != nullptr && !connection_->forward(port_, address_.host, address_.port); --port_) {
        if (port_ + kPortsTried > address_.port) continue;
        throw Error(Blame::cluster, fmt::format("ssh opened no tunnel to {}:{}", address_.host, address_.port),
                    "ferry logout, then ferry notebook");
    }
}

std::string Tunnel::url() const {
    const auto place = fmt::format("http://{}:{}/", connection_ != nullptr ? "127.0.0.1" : address_.host, port_);
    return address_.kind == "jupyter" ? place + "?token=" + address_.secret : place;
}

void Tunnel::close() const {
    if (connection_ != nullptr) connection_->stop_forwarding(port_, address_.host, address_.port);
}

}  // namespace ferry
