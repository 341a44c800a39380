// How soon a run would end on one cluster, for `--on auto`.
#pragma once

#include "model/load.hpp"

namespace ferry {

struct RunProspect {
    std::string refusal;  // if not empty, it cannot run there
    std::string account;  // if there was a choice
    std::string why_account;
    std::uint64_t tasks = 0;
    Seconds task_time = 0;        // by its history there; 0 if it has none
    Seconds task_limit = 0;       // if one was typed or estimated
    std::uint64_t slots_now = 0;  // tasks that can start at once
    std::uint64_t slots_later = 1;
    Seconds wait = 0;  // for the later slots
    bool is_wait_guessed = false;

    // From its submission to its end.
    [[nodiscard]] Seconds duration(Seconds each_task) const;
    void fields(auto& visit) {
        visit("refusal", refusal)("account", account)("why_account", why_account)("tasks", tasks)("task_time",
                                                                                                  task_time);
        visit("task_limit", task_limit)("slots_now", slots_now)("slots_later", slots_later)("wait", wait);
        visit("is_wait_guessed", is_wait_guessed);
    }
};

// The run has `jobs` such jobs, each with `slots` tasks at a time. `starts_in` is the scheduler's word, or below 0.
void weigh_load(const Load& load, const Ask& ask, std::uint64_t jobs, unsigned slots, Seconds starts_in,
                RunProspect& prospect);

}  // namespace ferry
