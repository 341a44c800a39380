#include "worker/job_main.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "repair/duties.hpp"
#include "repair/open_run.hpp"
#include "util/error.hpp"
#include "util/process.hpp"
#include "util/signals.hpp"
#include "worker/inputs.hpp"
#include "worker/process_runner.hpp"
#include "worker/task_processes.hpp"
#include "worker/terminal_runner.hpp"
#include "worker/worker.hpp"

namespace ferry {
namespace {

class BackgroundRepair {
public:
    explicit BackgroundRepair(RunHandle& run) : run_(run), judge_(run) {}

    void start_if_needed(bool call_roll) {
        const auto now = run_.clock->now();
        has_news_ = true;
        if (child_ != 0 && waitpid(child_, nullptr, WNOHANG) == 0) return;
        child_ = 0;
        const bool dependants_due = now >= dependants_at_;
        if (dependants_due) {
            dependants_at_ = now + run_.ledger().site().poll_interval;
            has_news_ = false;
        }
        const bool needed = call_roll || (now >= again_at_ && judge_.has_work());
        if (!needed && (!dependants_due || run_.directory.dependants().empty())) return;
        // A refusal would be met again at every settlement.
        if (!run_.ledger().epoch.trouble.empty()) again_at_ = now + run_.ledger().site().poll_interval;
        const Strings words{run_.ledger().terms().program, kRepairCommand, run_.directory.path(),
                            call_roll ? "1" : "0"};
        child_ = spawn_words(words, current_environment(), {.errors = STDERR_FILENO});
    }

    // News that came too soon after the last must not wait for the next task's end.
    void pass_on_news() {
        if (has_news_ && run_.clock->now() >= dependants_at_) start_if_needed(false);
    }

    // The job's end would kill it in mid-submission.
    void finish() const {
        if (child_ != 0) waitpid(child_, nullptr, 0);
    }

private:
    RunHandle& run_;
    Repairer judge_;
    pid_t child_ = 0;
    Seconds again_at_ = 0;
    Seconds dependants_at_ = 0;
    bool has_news_ = false;  // that the dependants have not had
};

void serve_as_worker(RunHandle& run, SeatId seat, const JobIdentity& self, Seconds born) {
    prepare_to_run_tasks();
    BackgroundRepair repair(run);
    auto layout = layout_of(run);
    const auto& terms = run.ledger().terms();
    // Without control groups, PBS counts, limits and ends only the processes of the job's session.
    if (run.spec.scheduler == "pbs" && terms.session != SessionKind::terminal) keep_children_in_session();
    const bool is_signalled_alike = run.spec.scheduler == "pbs" || run.spec.scheduler == "lsf";
    Worker worker(run, seat, self,
                  {.make_runner =
                       [&](EntryNumber id, unsigned slots) {
                           const bool is_attended = run.ledger().terms().session == SessionKind::terminal;
                           return is_attended ? make_terminal_runner(run) : make_process_runner(run, id, slots);
                       },
                   .repair_soon = [&](bool call_roll) { repair.start_if_needed(call_roll); },
                   .bring_inputs =
                       [&](const RangeSet& tasks) {
                           if (layout) layout->ensure(tasks);
                       },
                   .at_each_look = [&] { repair.pass_on_news(); },
                   .defers_to_scheduler = is_signalled_alike && !terms.site.rules.whole_nodes_only &&
                                          terms.session != SessionKind::terminal},
                  born);
    if (!worker.join()) return;
    worker.work();
    tend_after_leaving(run, worker.was_signalled());
    repair.finish();
}

}  // namespace

int run_job(const std::string& directory, EntryNumber batch) {
    const auto born = real_clock().now();
    const auto run = open_run(directory, batch);
    const auto* found = run ? run->ledger().batch(batch) : nullptr;
    if (found == nullptr) return 0;
    run->in_job = true;
    const auto self = run->scheduler->identify(current_environment());
    try {
        if (found->intent.role == Role::worker) {
            serve_as_worker(*run, {batch, self.index}, self, born);
        } else if (!found->intent.is_spare()) {
            serve_as_closer(*run, {batch, self.index}, self);
        } else if (const auto seat = serve_as_spare(*run, {batch, self.index}, self)) {
            serve_as_worker(*run, *seat, self, born);
        }
    } catch (const SystemError& error) {
        if (error.disk_full()) run->directory.give_up_spare();
        throw;
    }
    // LSF's open relatives tell why they ended a job by nothing but its status.
    for (const int signal : {SIGUSR2, SIGINT, SIGTERM}) {
        if (run->spec.scheduler == "lsf" && signal_is_pending(signal)) return 128 + signal;
    }
    return 0;
}

int run_repair(const std::string& directory, bool call_roll) {
    if (const auto run = open_run(directory)) {
        run->in_job = true;
        tend_meanwhile(*run, call_roll);
    }
    return 0;
}

}  // namespace ferry
