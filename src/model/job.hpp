// Scheduler jobs: what ferry asks for, and what a scheduler says of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/named_enum.hpp"
#include "util/units.hpp"

namespace ferry {

// The number of an entry in the claim log. A batch, a worker and a claim are each named by the entry that made them.
using EntryNumber = std::uint32_t;

enum class Role : std::uint8_t { worker, closer, mail };
constexpr auto names_of(Role /*unused*/) { return name_list("worker", "closer", "mail"); }

// What a task asks of the worker that runs it.
struct Fit {
    Bytes memory = 0;
    Seconds time = 0;
    bool whole_time = false;
    bool alone = false;
    auto operator<=>(const Fit&) const = default;
    void fields(auto& visit) { visit("memory", memory)("time", time)("whole_time", whole_time)("alone", alone); }
};

// The size of one job. Zero memory or time means no limit.
struct Shape {
    Fit fit;
    unsigned slots = 1;
    unsigned cpus = 1;
    Bytes memory = 0;
    Seconds time = 0;
    bool whole_node = false;
    void fields(auto& visit) {
        visit("fit", fit)("slots", slots)("cpus", cpus)("memory", memory)("time", time)("whole_node", whole_node);
    }
};

// One job's place in a run: its batch, and its index there from 1.
struct SeatId {
    EntryNumber batch = 0;
    std::uint32_t index = 0;
    auto operator<=>(const SeatId&) const = default;
    void fields(auto& visit) { visit("batch", batch)("index", index); }
};

enum class JobState : std::uint8_t {
    waiting,
    held,
    running,
    unheard,  // it was running when its node last answered
    // The rest are final.
    completed,
    failed,
    cancelled,
    timeout,
    out_of_memory,
    preempted,
    node_failed,
    requeued,
    lost,
    held_in_error,  // it could not start, and stays in the queue until it is cancelled
};
constexpr auto names_of(JobState /*unused*/) {
    return name_list("waiting", "held", "running", "unheard", "completed", "failed", "cancelled", "timeout",
                     "out_of_memory", "preempted", "node_failed", "requeued", "lost", "held_in_error");
}
constexpr bool is_final(JobState state) { return state >= JobState::completed; }

struct Job {
    std::string id;
    JobState state = JobState::waiting;
    std::string run;  // the uid in its tag; empty for a job that is not ferry's
    SeatId seat;
    Seconds elapsed = 0;  // below 0 if the scheduler does not tell
    std::string reason;   // why it waits, in plain words
    std::string name;
    void fields(auto& visit) {
        visit("id", id)("state", state)("run", run)("seat", seat)("elapsed", elapsed)("reason", reason)("name", name);
    }
};

// All of the user's jobs. The times are the asking host's.
struct Listing {
    std::vector<Job> jobs;
    Seconds asked_at = 0;
    bool complete = false;  // a job that is missing from it is gone for certain
    std::string failure;    // if not empty, the scheduler gave no answer
    void fields(auto& visit) { visit("jobs", jobs)("asked_at", asked_at)("complete", complete)("failure", failure); }
};

}  // namespace ferry
