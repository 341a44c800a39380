#include "service/task_table.hpp"

#include <fmt/core.h>

#include "util/error.hpp"

namespace ferry {
namespace {

Outcome cause_of_failure(const std::optional<LastAttempt>& last, JobState job) {
    if (!last || !last->finished) {
        if (job == JobState::timeout) return Outcome::timeout;
        return job == JobState::out_of_memory ? Outcome::out_of_memory : Outcome::lost;
    }
    switch (last->result.outcome) {
        case Outcome::cut_short: return Outcome::timeout;
        case Outcome::crowded_out: return Outcome::out_of_memory;
        case Outcome::overran: return Outcome::paused;
        case Outcome::interrupted: return Outcome::lost;
        default: return last->result.outcome;
    }
}

}  // namespace

TaskTable::TaskTable(Watch& watch)
    : watch_(watch), attempts_(watch.run().directory), parameters_(watch.run().directory.parameters(watch.run().spec)) {
    update();
}

void TaskTable::update() {
    const auto& run = watch_.run();
    const auto& ledger = run.ledger();
    const auto deadline = run.clock->now() + ledger.site().cache_time;
    while (!attempts_.update(ledger) && run.clock->now() < deadline) run.clock->sleep(0.5);
    states_ = watch_.task_states();
    blocked_ = ledger.blocked.tasks();
    for (const auto& past : ledger.past) places_[past.worker] = {past.host, past.state};
    for (const auto& seat : ledger.seats) places_[seat.worker] = {seat.host};
}

TaskRow TaskTable::row(TaskId task) {
    TaskRow row{.task = task, .state = states_.of(task)};
    auto job = JobState::running;
    if (const auto* last = attempts_.of(task)) {
        row.last = *last;
        const auto& place = places_[last->worker];
        row.host = place.host;
        job = place.state;
    }
    if (row.state == State::failed) row.reason = name_of(cause_of_failure(row.last, job));
    const auto& stop = watch_.run().ledger().epoch.stop;
    if (stop && stop->reason == StopReason::dependency && blocked_.contains(task)) row.reason = name_of(stop->reason);
    return row;
}

std::vector<LastAttempt> TaskTable::speaking_attempts(TaskId task) {
    const auto* last = attempts_.of(task);
    const auto& saving = watch_.run().ledger().terms().checkpoint;
    if (last == nullptr) return {};
    if (!saving || last->result.attempt.number == 1) return {*last};
    auto all = attempts_.all_of(task);
    // What an attempt has said that saved nothing, the next says again.
    std::erase_if(all, [&](const LastAttempt& one) {
        const auto outcome = one.result.outcome;
        const bool is_void = saving->is_dmtcp() ? outcome != Outcome::paused
                                                : outcome == Outcome::timeout || outcome == Outcome::cut_short;
        return is_void && one.result.attempt != last->result.attempt;
    });
    return all;
}

std::string describe_parameters(const Strings& names, const Strings& values) {
    Strings pairs;
    for (std::size_t i = 0; i < values.size(); ++i) {
        pairs.push_back(printable(names.at(i) + "=" + values[i]));
    }
    return join(pairs, " ");
}

RangeSet select_tasks(const TaskTable& table, bool failed_only, std::optional<std::uint64_t> task) {
    const auto& spec = table.watch().run().spec;
    const auto tasks = table.watch().run().ledger().tasks;
    if (task && (*task < 1 || *task > tasks)) {
        throw bad_input(fmt::format("run {} has no task {}: it has {}", spec.number, *task, counted(tasks, "task")),
                        fmt::format("ferry tasks {}", spec.number));
    }
    const auto chosen = task ? RangeSet(static_cast<TaskId>(*task), static_cast<TaskId>(*task)) : RangeSet(1, tasks);
    return failed_only ? chosen & table.states().failed : chosen;
}

}  // namespace ferry
