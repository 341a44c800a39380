// An attempt, from its start until its result is given.
#pragma once

#include <sys/types.h>

#include "plan/tunables.hpp"
#include "worker/call_server.hpp"
#include "worker/output_copies.hpp"
#include "worker/runner.hpp"
#include "worker/stretch.hpp"
#include "worker/task_processes.hpp"

namespace ferry {

constexpr Seconds kNever = 1e18;

struct RunningTask {
    static constexpr Bytes kMostMisestimated = 64 * kMiB;

    Result result;
    Bounds bounds;
    std::array<Pipe, 2> pipes;
    pid_t pid = 0;
    Seconds started = 0;
    Seconds sample_at = 0;
    Seconds kill_at = kNever;
    Bytes resident = 0;
    std::optional<Outcome> verdict;  // why ferry ended it
    std::optional<Seconds> ended;
    bool swept = false;
    Seconds report_at = 0;
    bool awaits_fork = false;
    std::int64_t unseen = 0;  // what a fresh R would hold beyond a forked one
    OutputCopies copies;
    bool is_joined = false;    // its two streams share a pipe, which keeps their order
    Seconds warn_at = kNever;  // since its start, as its job script asked
    Seconds save_at = kNever;  // likewise, for --checkpoint
    std::string last_words;
    std::unique_ptr<CallServer> server;
    bool was_served = false;  // the task has ended, and its R has not
    std::unique_ptr<Stretch> stretch;
    HighMarks high_marks;

    [[nodiscard]] Bytes as_if_cold(Bytes size) const {
        return static_cast<Bytes>(std::max<std::int64_t>(0, static_cast<std::int64_t>(size) + unseen));
    }
    // A forked task's memory is an estimate, whose error must not fail it.
    [[nodiscard]] bool is_over_limit(Bytes size) const {
        const auto margin = result.warm ? std::min(bounds.memory / 5, kMostMisestimated) : 0;
        return bounds.memory > 0 && size > bounds.memory + margin;
    }
    [[nodiscard]] std::array<int, 2> writers() const {
        return {pipes[0].writer.fd(), pipes.at(is_joined ? 0 : 1).writer.fd()};
    }
    [[nodiscard]] bool has_open_pipe() const { return pipes[0].reader.is_open() || pipes[1].reader.is_open(); }
    [[nodiscard]] Seconds deadline() const { return bounds.time > 0 && !verdict ? started + bounds.time : kNever; }
    [[nodiscard]] Seconds next_duty() const {
        if (awaits_fork) return kNever;
        if (!ended) return std::min({sample_at, kill_at, deadline(), started + warn_at, started + save_at});
        return swept ? report_at : *ended + tunable::kOutputLinger;
    }
};

}  // namespace ferry
