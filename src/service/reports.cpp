#include "service/reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "service/other_jobs.hpp"
#include "store/log_entry.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

// By the times of the log's files, which one clock has set.
void add_jobs(const RunHandle& run, Account& account) {
    const auto& ledger = run.ledger();
    const auto path_of = [&](EntryNumber entry) { return fmt::format("{}/{}", run.directory.log_folder(), entry); };
    std::vector<std::pair<double, std::uint32_t>> waits;
    const auto add_wait = [&](EntryNumber worker) {
        const auto entry = decode_entry(read_file(path_of(worker)), false, path_of(worker)).value_or(LogEntry());
        for (const auto& event : entry.events) {
            if (const auto* join = std::get_if<event::Join>(&event))
                waits.emplace_back(std::max(age_of(path_of(join->seat.batch)) - age_of(path_of(worker)), 0.0), worker);
        }
    };
    for (const auto& past : ledger.past) {
        if (past.role == Role::worker && past.worker != 0) add_wait(past.worker);
    }
    account.billed = ledger.billed;
    for (const auto& seat : ledger.seats) {
        if (!seat.joined() || !ledger.is_worker(seat)) continue;
        add_wait(seat.worker);
        account.billed += std::max(age_of(path_of(seat.worker)), 0.0) * ledger.intent_of(seat).shape.cpus;
    }
    account.wait = distribution_of(std::move(waits), kDay);
    account.wait.outliers.clear();
}

// A task that was checkpointed has used what all its stretches have.
Use use_of(TaskTable& table, TaskId task) {
    Use use{task, 0, 0, 0};
    for (const auto& [worker, finished, result] : table.speaking_attempts(task)) {
        use.seconds += result.seconds;
        use.cpu_seconds += result.cpu_seconds;
        use.peak = std::max(use.peak, static_cast<double>(result.max_rss));
    }
    return use;
}

Outgrown outgrown_in(TaskTable& table) {
    Outgrown outgrown;
    const auto& ledger = table.watch().run().ledger();
    for (const auto& [needs, tasks] : ledger.failed.lanes()) {
        const auto fit = fit_of(needs, ledger.terms());
        for (auto task = tasks.after(0); task; task = tasks.after(*task)) {
            const auto reason = table.row(*task).reason;
            if (reason == name_of(Outcome::out_of_memory)) outgrown.memory = std::max(outgrown.memory, fit.memory);
            if (reason == name_of(Outcome::timeout)) outgrown.time = std::max(outgrown.time, fit.time);
        }
    }
    return outgrown;
}

void tell_of_outgrown(Outgrown outgrown, Account& account) {
    if (outgrown.memory > 0)
        account.notes.push_back(fmt::format("It was killed for needing over {} of memory; how much more is a guess.",
                                            format_size(outgrown.memory)));
    if (outgrown.time > 0)
        account.notes.push_back(
            fmt::format("It was ended for needing over {}; how much longer is a guess.", format_span(outgrown.time)));
}

}  // namespace

Account report_on_run(TaskTable& table) {
    const auto& run = table.watch().run();
    const auto& terms = run.ledger().terms();
    const auto& states = table.states();
    Account account{.title = fmt::format("run {} ({})", run.spec.number, printable(run.spec.name)),
                    .state = std::string(name_of(state_of(run.ledger()))),
                    .total = run.ledger().tasks,
                    .asked = {static_cast<Bytes>(terms.memory.start), terms.time.start, terms.cpus}};
    std::vector<Use> uses;
    for (auto task = states.done.after(0); task; task = states.done.after(*task)) uses.push_back(use_of(table, *task));
    if (!terms.measures_all()) {
        for (auto& use : uses) use.peak = use.cpu_seconds = -1;
        account.notes.emplace_back("ferry does not see ranks that the scheduler starts. `ferry report --job ID` does.");
    }
    const auto outgrown = outgrown_in(table);
    take_stock(uses, terms.spread.ranks, outgrown, account);
    if (terms.checkpoint) {
        account.next.time = 0;
        account.notes.emplace_back("The time that was asked is for one stretch, and what was used is for them all.");
    }
    add_jobs(run, account);
    for (auto* distribution : {&account.memory, &account.time, &account.cores}) {
        for (auto& outlier : distribution->outliers) {
            outlier.label = fmt::format("task {}", outlier.number);
            outlier.names = table.parameters().names();
            outlier.values = table.parameters().of(outlier.number);
        }
    }
    if (uses.size() < account.total) {
        account.notes.push_back(fmt::format("Only tasks that succeeded are measured: {} of {}.",
                                            with_commas(uses.size()), with_commas(account.total)));
    }
    tell_of_outgrown(outgrown, account);
    return account;
}

std::optional<Account> report_on_job(const Setup& setup, const std::string& id) {
    if (setup.scheduler == "local") return {};
    const auto scheduler = scheduler_for(setup);
    auto [jobs, unknown] = scheduler->gauge()->usage(id);
    std::erase_if(jobs, [&](const JobUsage& job) { return !scheduler->is_named_by(job.id, id) && job.alias != id; });
    if (jobs.empty()) return {};
    const auto& first = std::ranges::min(jobs, {}, [](const JobUsage& job) {
        return std::pair(job.state == JobState::completed, job.state != JobState::running);
    });
    Account account{.title = "job " + printable(id) + (first.name.empty() ? "" : " (" + printable(first.name) + ")"),
                    .state = replaced(std::string(name_of(first.state)), "_", " "),
                    .total = jobs.size(),
                    .asked = first.asked,
                    .notes = unknown};
    std::vector<Use> uses;
    std::vector<std::pair<double, std::uint32_t>> waits;
    Outgrown outgrown;
    for (std::uint32_t index = 0; index < jobs.size(); ++index) {
        const auto& job = jobs[index];
        waits.emplace_back(job.waited, index);
        if (job.seconds < 0) continue;
        uses.push_back({index, job.seconds, job.cpu_seconds, job.peak});
        account.billed += job.seconds * job.asked.cpus;
        if (job.state == JobState::out_of_memory) outgrown.memory = std::max(outgrown.memory, job.asked.memory);
        if (job.state == JobState::timeout) outgrown.time = std::max(outgrown.time, job.asked.time);
    }
    if (uses.empty()) account.notes.clear();
    take_stock(uses, 0, outgrown, account);
    account.wait = distribution_of(std::move(waits), kDay);
    account.wait.outliers.clear();
    for (auto* distribution : {&account.memory, &account.time, &account.cores}) {
        for (auto& outlier : distribution->outliers) outlier.label = "job " + jobs[outlier.number].id;
    }
    const auto has_run_its_course = [](const JobUsage& job) { return job.state == JobState::completed; };
    const bool is_live = !std::ranges::all_of(jobs, is_final, &JobUsage::state);
    if (is_live || std::ranges::none_of(jobs, has_run_its_course)) {
        // What it has used so far is no guide.
        account.next = {outgrown.memory > 0 ? account.next.memory : 0, outgrown.time > 0 ? account.next.time : 0};
        if (is_live) account.notes.emplace_back("It has not ended, so these are its figures so far.");
    }
    tell_of_outgrown(outgrown, account);
    return account;
}

}  // namespace ferry
