#include "worker/process_runner.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <list>

#include "scheduler/local/spool.hpp"
#include "util/error.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"
#include "util/process_tree.hpp"
#include "util/signals.hpp"
#include "worker/forker.hpp"
#include "worker/judge.hpp"
#include "worker/running_task.hpp"
#include "worker/server_pool.hpp"
#include "worker/task_output.hpp"
#include "worker/task_processes.hpp"

namespace ferry {
namespace {

constexpr Seconds kFirstSample = 0.05;  // a task that ends sooner costs no look at /proc
constexpr Seconds kSlowestSample = 2;
constexpr double kNotableChange = 0.05;
constexpr Seconds kTrialSample = 0.01;
constexpr int kMostRounds = 64;  // against a process that cannot be killed

Seconds seconds_of(const timeval& time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

Seconds cpu_of(const rusage& usage) { return seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime); }

class ProcessRunner final : public Runner {
public:
    ProcessRunner(const RunHandle& run, EntryNumber worker, unsigned slots)
        : command_(run, slots),
          single_slot_(slots <= 1),
          is_trial_(run.spec.trial.has_value()),
          directory_(run.directory.path()),
          terms_(run.ledger().terms()),
          judge_(terms_, single_slot_),
          output_(run.directory.disk().create(run.directory.output(worker)), judge_.reads_last_words()),
          script_(terms_.job_script.value_or(JobScript())) {
        if (const auto& plan = command_.warm_plan())
            forker_.emplace(*plan, r_start_note(directory_), static_cast<Bytes>(terms_.memory.start));
        if (run.spec.calls)
            servers_.emplace(run.directory.disk().create(run.directory.results(worker)), command_, output_);
    }
    ProcessRunner(const ProcessRunner&) = delete;
    ProcessRunner& operator=(const ProcessRunner&) = delete;
    ~ProcessRunner() override {
        forker_.reset();
        kill_descendants(is_own_helper);
    }

    void start(const Attempt& attempt, const Bounds& bounds) override {
        auto& process = processes_.emplace_back(
            RunningTask{.result = {.attempt = attempt, .code = command_.fingerprint()}, .bounds = bounds});
        if (servers_) return start_calls(process, *servers_);
        process.pipes = {Pipe::open(), Pipe::open()};
        auto line = command_.line_for(attempt, attempt.task);
        process.is_joined = line.files.are_joined();
        if (script_.warning != 0 && bounds.time > script_.warning_lead)
            process.warn_at = bounds.time - script_.warning_lead;
        try {
            if (terms_.checkpoint) begin_stretch(process, line);
            process.copies = OutputCopies(line.files);
        } catch (const SystemError& error) {
            begin(process);
            return fail_to_start(process, error);
        }
        process.awaits_fork = forker_ && !bounds.is_alone && line.files.input.empty() &&
                              forker_->take(attempt.task, line, process.writers(), bounds.time);
        if (!process.awaits_fork) start_cold(process, std::move(line));
    }

    std::vector<Result> wait(Seconds at_most) override {
        const auto until = clock_.now() + at_most;
        const auto resident_before = resident_;
        std::vector<Result> results;
        for (bool news = false; !news;) {
            auto wake_at = until;
            for (const auto& process : processes_) wake_at = std::min(wake_at, process.next_duty());
            if (forker_ && forker_->has_waiting()) wake_at = std::min(wake_at, clock_.now() + kFirstSample);
            poll_once(wake_at - clock_.now());
            const auto now = clock_.now();
            for (auto process = processes_.begin(); process != processes_.end();) {
                if (!process->ended && !process->awaits_fork) supervise(*process, now);
                if (!process->ended || !is_over(*process, now)) {
                    ++process;
                    continue;
                }
                auto result = conclude(*process);
                if (!finish_calls(*process, result)) continue;
                results.push_back(result);
                process = processes_.erase(process);
            }
            update_resident();
            news = !results.empty() || now >= until || resident_ != resident_before ||
                   (told_to_stop() && !interrupted_) || (processes_.empty() && told_to_yield());
        }
        return results;
    }

    void interrupt() override {
        interrupted_ = true;
        for (auto& process : processes_) {
            if (!process.ended) end(process, Outcome::interrupted, SIGTERM);
        }
    }

    [[nodiscard]] bool told_to_stop() const override { return stop_signal_is_pending(); }
    [[nodiscard]] bool told_to_yield() const override { return signal_is_pending(local::kNudge); }
    [[nodiscard]] bool may_idle() const override { return !signal_is_pending(local::kNoIdling); }
    [[nodiscard]] Seconds suspended() const override { return suspended_; }
    [[nodiscard]] Bytes resident() const override { return resident_; }
    [[nodiscard]] std::uint64_t output_length() const override { return output_.length(); }
    void sync_output() override {
        output_.sync();
        if (servers_) servers_->sync();
        std::ranges::for_each(std::exchange(outlived_[1], std::exchange(outlived_[0], {})), discard_checkpoints);
    }

private:
    void begin(RunningTask& process) {
        process.awaits_fork = false;
        process.started = clock_.now();
        process.sample_at = process.started + (is_trial_ ? kTrialSample : kFirstSample);
    }

    void begin_stretch(RunningTask& process, TaskCommand::Line& line) {
        const auto before = clock_.now();
        auto& time = process.bounds.time;
        process.stretch =
            Stretch::begin(terms_, directory_, process.result.attempt.task, process.bounds.checkpoints, line);
        if (time > 0) time = std::max(time - (clock_.now() - before), 0.001);
        process.save_at = warning_time(terms_, time).value_or(kNever);
        if (terms_.uses_dmtcp()) process.warn_at = kNever;
    }

    void start_cold(RunningTask& process, TaskCommand::Line line) {
        begin(process);
        try {
            // The write ends stay open here too, so that the task's end wakes the worker once and not three times.
            process.pid =
                command_.start(std::move(line), {.output = process.writers()[0], .errors = process.writers()[1]});
        } catch (const SystemError& error) {
            fail_to_start(process, error);
        }
    }

    void start_calls(RunningTask& process, ServerPool& servers) {
        servers.assign(process) ? begin(process) : start_server(process);
        process.server->ask(process.result.attempt, command_.seed_of(process.result.attempt.task));
    }

    void start_server(RunningTask& process) {
        process.pipes = {Pipe::open(), Pipe::open()};
        auto line = command_.line_for(process.result.attempt, process.server->holder());
        line.variables.push_back("FERRY_CALLS=" + process.server->folder());
        start_cold(process, std::move(line));
    }

    bool finish_calls(RunningTask& process, Result& result) {
        if (!servers_ || servers_->finish(process, result, !interrupted_)) return true;
        const auto started = process.started;
        start_server(process);
        process.started = started;
        return false;
    }

    void fail_to_start(RunningTask& process, const SystemError& error) {
        output_.remark(process, error.what());
        note_end(process, status_of_failed_start(error), {});
    }

    void take_forks() {
        if (!forker_) return;
        const auto& r = forker_->r();
        for (auto& [task, pid, line] : forker_->advance()) {
            const auto process = std::ranges::find(processes_, task, [](auto& one) { return one.result.attempt.task; });
            if (pid == 0) {
                start_cold(*process, std::move(line));
                continue;
            }
            begin(*process);
            process->pid = pid;
            process->result.warm = true;
            process->result.max_rss = r.peak();
            process->unseen = r.unseen();
            for (const auto stream : {Stream::output, Stream::errors}) {
                if (const auto& text = r.printed().at(static_cast<std::size_t>(stream)); !text.empty())
                    output_.keep(*process, stream, text);
            }
        }
    }

    void take_forks_before(pid_t reaped) {
        if (!forker_) return;
        auto& forker = *forker_;
        if (reaped != forker.r().pid()) take_forks();
        forker.note_reaped(reaped);
    }

    void poll_once(Seconds at_most) {
        watched_.assign(1, {signal_descriptor(), POLLIN, 0});
        for (const auto& process : processes_) {
            // What the parent printed must come before a child's own words.
            for (const auto& pipe : process.pipes)
                watched_.push_back({process.awaits_fork ? -1 : pipe.reader.fd(), POLLIN, 0});
        }
        for (const auto& process : processes_) {
            if (process.server && !process.ended) watched_.push_back({process.server->watched(), POLLIN, 0});
        }
        if (forker_) std::ranges::copy(forker_->r().watched(), std::back_inserter(watched_));
        at_most = std::clamp(at_most, 0.0, kSlowestSample);
        poll(watched_.data(), watched_.size(), poll_milliseconds(at_most));
        discount_suspension(at_most);
        auto ready = watched_.begin();
        for (auto& process : processes_) {
            for (const auto stream : {Stream::output, Stream::errors})
                output_.read_pipe(process, stream, (++ready)->revents);
            if (servers_ && !process.verdict) servers_->hear(process);
        }
        take_forks();
        if (watched_[0].revents != 0 || signal_is_pending(SIGCHLD)) drain_signal_descriptor();
        if (take_signal(SIGCHLD)) reap();
        if (take_signal(SIGUSR1)) pass_on_warning();
    }

    // A scheduler's, which --option may have asked for.
    void pass_on_warning() {
        for (auto& process : processes_) {
            if (process.stretch) process.save_at = 0;
            if (!process.stretch && process.pid > 0 && !process.ended) kill(process.pid, SIGUSR1);
        }
    }

    // A process cannot see that it is stopped, only that it was continued and has overslept.
    void discount_suspension(Seconds meant_to_sleep) {
        const auto now = clock_.now();
        const auto overslept = now - std::exchange(awake_at_, now) - meant_to_sleep;
        if (!take_signal(SIGCONT)) return;
        continued_at_ = now;
        if (overslept <= 0) return;
        suspended_ += overslept;
        for (auto& process : processes_) process.started = std::min(now, process.started + overslept);
    }

    void reap() {
        for (;;) {
            int status = 0;
            rusage usage{};
            const pid_t pid = wait4(-1, &status, WNOHANG, &usage);
            has_children_ = pid >= 0;
            if (pid <= 0) return;
            if (std::ranges::count(processes_, pid, &RunningTask::pid) == 0) take_forks_before(pid);
            const auto process = std::ranges::find(processes_, pid, &RunningTask::pid);
            if (process != processes_.end()) note_death(*process, status, usage);
            // The task never waited for this one, so its own count lacks it.
            if (process == processes_.end() && is_alone_with_its_task())
                processes_.front().result.cpu_seconds += cpu_of(usage);
            if (servers_) servers_->note_reaped(pid);
        }
    }

    [[nodiscard]] bool is_alone_with_its_task() const {
        return single_slot_ && processes_.size() == 1 && !forker_ && !servers_ && !terms_.checkpoint &&
               (is_trial_ || clock_.now() > processes_.front().started + 1);
    }

    void note_death(RunningTask& process, int status, const rusage& usage) {
        if (!process.server) return note_end(process, status, usage);
        if (!process.was_served) process.server->hear();
        process.swept = process.was_served = false;
        note_end(process, status, {});  // the usage is of all the tasks that it has served
    }

    void note_end(RunningTask& process, int status, const rusage& usage) {
        const auto now = clock_.now();
        auto& result = process.result;
        process.ended = now;
        result.seconds = now - process.started;
        result.cpu_seconds += cpu_of(usage);
        result.max_rss = std::max(result.max_rss, process.as_if_cold(platform::peak_in(usage)));
        if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
        result.exit_code = shell_status(status);
        const bool suspicious = may_be_schedulers_doing(result) || now < continued_at_ + 1;
        if (!process.verdict && suspicious) process.report_at = now + tunable::kSignalDoubt;
        if (!process.verdict && told_to_stop()) process.verdict = Outcome::interrupted;
        for (auto& pipe : process.pipes) pipe.writer.close();
        output_.drain_once(process);
    }

    [[nodiscard]] std::vector<pid_t> members_of(const RunningTask& process) const {
        return processes_of(process.pid, process.result.attempt.task, single_slot_, forker_ ? forker_->r().pid() : 0);
    }

    void end(RunningTask& process, Outcome verdict, int signal) {
        if (!process.verdict) process.verdict = verdict;
        if (process.awaits_fork && forker_) {
            forker_->withdraw(process.result.attempt.task);
            begin(process);
            return note_end(process, signal, {});
        }
        process.kill_at = std::min(process.kill_at, clock_.now() + tunable::kKillGrace);
        for (const pid_t pid : members_of(process)) kill(pid, signal);
    }

    void supervise(RunningTask& process, Seconds now) {
        if (now >= process.deadline()) end(process, process.bounds.when_late, SIGTERM);
        if (now >= process.started + process.warn_at) {
            process.warn_at = kNever;
            kill(process.pid, script_.warning);
        }
        if (now >= process.started + process.save_at) {
            process.save_at = kNever;
            process.stretch->warn(process.pid, members_of(process));
        }
        if (now >= process.kill_at) {
            process.kill_at = kNever;
            end(process, Outcome::interrupted, SIGKILL);
        }
        if (now >= process.sample_at) sample_memory(process, now);
    }

    void sample_memory(RunningTask& process, Seconds now) {
        const auto limit = process.bounds.memory;
        const auto members = members_of(process);
        process.resident = process.as_if_cold(memory_of(members, limit));
        const auto passed = is_trial_ ? process.high_marks.risen_and_gone(members) : 0;
        process.result.max_rss = std::max(process.result.max_rss, process.resident + passed);
        if (process.is_over_limit(process.resident)) end(process, Outcome::out_of_memory, SIGKILL);
        // Often while it is young or has a limit to break, and never for more than a fiftieth of the time.
        const auto interval = std::clamp((now - process.started) / 10, kFirstSample, limit > 0 ? 0.25 : kSlowestSample);
        const auto cost = clock_.now() - now;
        process.sample_at = now + (is_trial_ ? std::max(kTrialSample, 10 * cost) : std::max(interval, 50 * cost));
    }

    // A task is over when its first process is: what that leaves behind gets a moment to finish printing.
    bool is_over(RunningTask& process, Seconds now) {
        if (!process.swept) {
            const bool may_linger = !process.verdict && now < process.ended.value_or(0) + tunable::kOutputLinger;
            if (process.has_open_pipe() && may_linger) return false;
            sweep(process);
        }
        return now >= process.report_at || told_to_stop();
    }

    void sweep(RunningTask& process) {
        bool left_behind = false;
        // Where orphans cannot be adopted, only the task's group shows that it has left some.
        const auto may_have_left = [&] { return process.pid > 0 && (has_children_ || kill(-process.pid, 0) == 0); };
        for (int round = 0; round < kMostRounds && may_have_left(); ++round) {
            const auto members = members_of(process);
            if (members.empty()) break;
            left_behind |= std::ranges::any_of(members, is_running_a_program);
            for (const pid_t pid : members) kill(pid, SIGKILL);
            clock_.sleep(0.001);
            reap();
        }
        output_.drain(process);
        // An MPI launcher leaves its own helpers to end after it.
        if (left_behind && terms_.spread.ranks == 0 && !process.verdict && process.result.exit_code == 0) {
            output_.remark(process,
                           "ended what this task left running in the background; to let that finish, end with `wait`");
        }
        command_.finish(process.server ? process.server->holder() : process.result.attempt.task);
        process.pipes = {};
        process.swept = true;
    }

    Result conclude(RunningTask& process) {
        auto outcome = judge_.outcome_of(process, told_to_stop());
        if (process.stretch) {
            outcome = process.stretch->judge(outcome, judge_.status_of(process),
                                             [&](const std::string& text) { output_.remark(process, text); });
            if (outcome == Outcome::done) outlived_[0].push_back(process.stretch->folder());
        }
        auto result = process.result;
        result.outcome = outcome;
        result.exit_code = judge_.status_of(process);
        return result;
    }

    void update_resident() {
        Bytes sum = 0;
        for (const auto& process : processes_) sum += process.resident;
        const auto change = static_cast<double>(std::max(sum, resident_) - std::min(sum, resident_));
        if (change > kNotableChange * resident_) resident_ = sum;
    }

    Clock& clock_ = real_clock();
    TaskCommand command_;
    std::optional<Forker> forker_;
    bool single_slot_;
    bool is_trial_;
    std::string directory_;
    Terms terms_;
    Judge judge_;
    TaskOutput output_;
    JobScript script_;
    std::optional<ServerPool> servers_;
    std::list<RunningTask> processes_;
    std::vector<pollfd> watched_;
    std::array<Strings, 2> outlived_;  // checkpoints of tasks that are done, which stay until that is synced
    Seconds continued_at_ = -kNever;   // Slurm sends SIGCONT just before it ends a job
    Seconds awake_at_ = clock_.now();
    Seconds suspended_ = 0;
    Bytes resident_ = 0;
    bool has_children_ = false;
    bool interrupted_ = false;
};

}  // namespace

void prepare_to_run_tasks() {
    close_inherited_descriptors();
    restore_default_signals();
    catch_signals(
        {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD, SIGCONT, SIGXFSZ, local::kNudge, local::kNoIdling});
    platform::adopt_orphans();
}

std::unique_ptr<Runner> make_process_runner(const RunHandle& run, EntryNumber worker, unsigned slots) {
    // Each slot has two pipes, and a server of calls three files. Raised no further than needed, since tasks inherit
    // the limit.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur =
            std::min(std::max<rlim_t>(files.rlim_cur, (run.spec.calls ? 7 : 4) * slots + 64), files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    return std::make_unique<ProcessRunner>(run, worker, slots);
}

}  // namespace ferry
