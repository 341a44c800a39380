// A job, and the jobs that it waits for, as a scheduler has them.
#pragma once

#include "model/job.hpp"

namespace ferry {

// The first three are also the ways in which a run waits for another.
enum class WaitKind : std::uint8_t { success, any, each, failure, start };
constexpr auto names_of(WaitKind /*unused*/) { return name_list("success", "any", "each", "failure", "start"); }

struct JobWait {
    std::string job;  // an id, or a name that may end in *
    WaitKind kind = WaitKind::any;
    void fields(auto& visit) { visit("job", job)("kind", kind); }
};

// The parts of an array share its id.
struct LinkedJob {
    std::string id;
    std::string name;
    JobState state = JobState::waiting;
    std::uint64_t count = 1;
    std::vector<JobWait> after;
    void fields(auto& visit) { visit("id", id)("name", name)("state", state)("count", count)("after", after); }
};

}  // namespace ferry
