#include "worker/server_pool.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "util/clock.hpp"
#include "util/platform.hpp"

namespace ferry {

bool ServerPool::assign(RunningTask& process) {
    if (idle_.empty()) {
        const TaskId holder = kMaxTasks + ++servers_made_;
        const auto folder = fmt::format("{}/calls-{}-{}", command_.own_folder(), getpid(), servers_made_);
        process.server = std::make_unique<CallServer>(folder, holder, results_);
        return false;
    }
    auto& earlier = idle_.back();
    std::tie(process.server, process.pipes, process.pid) =
        std::tuple(std::move(earlier.server), std::move(earlier.pipes), earlier.pid);
    idle_.pop_back();
    return true;
}

void ServerPool::hear(RunningTask& process) {
    const auto ending = process.ended ? std::nullopt : process.server->hear();
    if (!ending) return;
    output_.drain(process);
    auto& result = process.result;
    result.seconds = process.ended.emplace(real_clock().now()) - process.started;
    result.cpu_seconds = ending->cpu_seconds;
    result.exit_code = ending->status;
    result.max_rss =
        std::max(result.max_rss, platform::facts_of(process.pid).value_or(platform::ProcessFacts()).resident);
    process.swept = process.was_served = true;
}

bool ServerPool::finish(RunningTask& process, Result& result, bool may_go_on) {
    auto& server = *process.server;
    if (!process.was_served && result.outcome == Outcome::done) {
        output_.remark(process, "R quit before its calls were done");
        result = process.result;
        std::tie(result.outcome, result.exit_code) = std::pair(Outcome::exit, 1);
    }
    if (!process.was_served && may_go_on && server.ask_again(result)) {
        process = {.result = process.result,
                   .bounds = process.bounds,
                   .started = process.started,
                   .server = std::move(process.server)};
        process.result.signal = process.result.max_rss = 0;
        return false;
    }
    if (!process.was_served) server.close_attempt();
    if (const auto& death = server.blamed(); death && process.was_served) {
        std::tie(result.outcome, result.exit_code, result.signal) =
            std::tie(death->outcome, death->exit_code, death->signal);
        result.max_rss = std::max(result.max_rss, death->max_rss);
    }
    if (process.was_served) idle_.push_back(std::move(process));
    return true;
}

void ServerPool::note_reaped(pid_t pid) {
    std::erase_if(idle_, [&](const RunningTask& one) {
        if (one.pid == pid) command_.finish(one.server->holder());
        return one.pid == pid;
    });
}

}  // namespace ferry
