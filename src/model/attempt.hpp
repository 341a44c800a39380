// One start of one task, as a worker's journal records it.
#pragma once

#include <variant>

#include "model/job.hpp"
#include "model/spec.hpp"

namespace ferry {

// Journals store the numbers, so add only at the end.
enum class Outcome : std::uint8_t {
    done,
    exit,
    signal,
    out_of_memory,
    timeout,
    // No fault of the task's:
    interrupted,  // the worker was told to stop
    cut_short,    // the job's time ended before the task's did
    crowded_out,  // killed for the memory that a neighbour took
    lost,         // the worker died
    // With --checkpoint:
    paused,   // it saved, and ended to go on later
    overran,  // it had to be ended, and has a newer checkpoint all the same
    stalled,  // it ended to go on later, and had saved nothing new
};
constexpr auto names_of(Outcome /*unused*/) {
    return name_list("done", "exit", "signal", "out_of_memory", "timeout", "interrupted", "cut_short", "crowded_out",
                     "lost", "paused", "overran", "stalled");
}

struct Attempt {
    static constexpr bool kSparse = true;
    TaskId task = 0;
    EntryNumber claim = 0;
    std::uint32_t number = 0;
    std::uint64_t output_start = 0;  // in the worker's output file
    bool operator==(const Attempt&) const = default;
    void fields(auto& visit) { visit("task", task)("claim", claim)("number", number)("output_start", output_start); }
};

struct Result {
    Attempt attempt;
    Outcome outcome = Outcome::done;
    std::uint32_t exit_code = 0;
    std::uint32_t signal = 0;
    Seconds seconds = 0;
    Seconds cpu_seconds = 0;
    Bytes max_rss = 0;
    std::uint64_t output_length = 0;  // from `output_start` to the end of its last frame
    std::uint32_t code = 0;           // the fingerprint of the script, or 0
    bool warm = false;                // it was forked from a started R
    bool operator==(const Result&) const = default;
    void fields(auto& visit) {
        visit("attempt", attempt)("outcome", outcome)("exit_code", exit_code)("signal", signal)("seconds", seconds);
        visit("cpu_seconds", cpu_seconds)("max_rss", max_rss)("output_length", output_length)("code", code);
        visit("warm", warm);
    }
};

// The memory that a worker's tasks use now.
struct Pulse {
    Bytes resident = 0;
    bool operator==(const Pulse&) const = default;
};

using Record = std::variant<Attempt, Result, Pulse>;

}  // namespace ferry
