#include "worker/task_processes.hpp"

#include <unistd.h>

#include <algorithm>

#include "scheduler/local/local.hpp"
#include "util/platform.hpp"
#include "util/process_tree.hpp"

namespace ferry {
namespace {

bool is_led_by(pid_t child, pid_t leader) { return getsid(child) == leader || getpgid(child) == leader; }

bool belongs_to(pid_t child, pid_t leader, TaskId task) {
    return is_led_by(child, leader) || was_started_with(child, "FERRY_TASK=" + std::to_string(task));
}

}  // namespace

bool is_own_helper(pid_t pid) {
    const auto words = platform::arguments_of(pid);
    return words.size() > 1 && (words[1] == kRepairCommand || words[1] == kShepherdCommand);
}

bool was_started_with(pid_t pid, const std::string& assignment) {
    return std::ranges::count(platform::environment_of(pid), assignment) > 0;
}

bool is_running_a_program(pid_t pid) { return !platform::arguments_of(pid).empty(); }

std::vector<pid_t> processes_of(pid_t leader, TaskId task, bool only_task, pid_t spared) {
    std::vector<pid_t> all;
    for (const pid_t child : platform::children_of(getpid())) {
        if (child == spared || (spared > 0 && child != leader && is_led_by(child, spared))) continue;
        if (child != leader && (is_own_helper(child) || (!only_task && !belongs_to(child, leader, task)))) continue;
        const auto tree = tree_of(child, is_shepherd);
        all.insert(all.end(), tree.begin(), tree.end());
    }
    return all;
}

Bytes memory_of(const std::vector<pid_t>& processes, Bytes limit) {
    std::vector<pid_t> owners;
    Bytes sum = 0;
    Bytes largest = 0;
    for (const pid_t pid : processes) {
        const auto facts = platform::facts_of(pid);
        // The child of system() borrows its parent's memory until it starts its program.
        if (!facts || platform::use_one_address_space(pid, facts->parent)) continue;
        owners.push_back(pid);
        sum += facts->resident;
        largest = std::max(largest, facts->resident);
    }
    const bool is_near_enough = sum - largest <= largest / 10 && (limit == 0 || sum <= limit);
    if (is_near_enough || sum == largest) return sum;
    Bytes shared_once = 0;
    for (const pid_t pid : owners) shared_once += platform::own_share_of_memory(pid).value_or(0);
    return std::max(largest, shared_once);
}

Bytes HighMarks::risen_and_gone(const std::vector<pid_t>& processes) {
    std::map<pid_t, Bytes> marks;
    Bytes gone = 0;
    for (const pid_t pid : processes) {
        const auto mark = marks[pid] = platform::highest_resident(pid).value_or(0);
        const auto facts = platform::facts_of(pid);
        if (!facts || facts->resident == 0 || platform::use_one_address_space(pid, facts->parent)) continue;
        if (mark > marks_[pid]) gone += mark - std::min(mark, facts->resident);
    }
    marks_ = std::move(marks);
    return gone;
}

}  // namespace ferry
