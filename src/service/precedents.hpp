// What a script's earlier runs say of its next.
#pragma once

#include "service/request.hpp"

namespace ferry {

// Nothing unless the run succeeded, and so was measured whole.
std::optional<Precedent> precedent_from(const Spec& spec, const Ledger& ledger);

struct Remembered {
    std::optional<Precedent> precedent;
    Seconds task_time = 0;
};
// The newer of what the request brings, and of what this machine's runs of the same command tell.
Remembered remember(const RunRequest& request, const std::string& command, TaskId tasks, const Site& site);

// Puts it in place of what the terms only guess. Gives the words that say so, if it has changed anything.
std::optional<std::string> follow(const Precedent& precedent, const Settings& settings, TaskId tasks, Terms& terms);

}  // namespace ferry
