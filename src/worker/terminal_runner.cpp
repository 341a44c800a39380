#include "worker/terminal_runner.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan/tunables.hpp"
#include "util/error.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"
#include "util/process_tree.hpp"
#include "util/signals.hpp"
#include "worker/backtraces.hpp"
#include "worker/sweeper.hpp"
#include "worker/task_command.hpp"
#include "worker/task_processes.hpp"

namespace ferry {
namespace {

void tell(const std::string& text) {
    try {
        write_all(STDERR_FILENO, text, "to the terminal");
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): the terminal has gone
    }
}

class TerminalRunner final : public Runner {
public:
    explicit TerminalRunner(const RunHandle& run)
        : command_(run, 1), terms_(run.ledger().terms()), traces_(traces_folder(run.directory.path())) {}
    TerminalRunner(const TerminalRunner&) = delete;
    TerminalRunner& operator=(const TerminalRunner&) = delete;
    ~TerminalRunner() override { kill_descendants(is_own_helper); }

    void start(const Attempt& attempt, const Bounds& bounds) override {
        result_ = {.attempt = attempt};
        started_ = clock_.now();
        if (bounds.time > 0) hang_up_at_ = started_ + bounds.time;
        if (!terms_.site.embedded) {
            tell(fmt::format("On {}, with {} and {} for {}.\n", platform::host_name(),
                             counted(terms_.task_cpus(), "core"), format_size(bounds.memory),
                             format_span(terms_.time.start)));
        }
        // While ranks are traced, Ctrl-C is for ferry: it asks them all where they are.
        is_foreground_ = !is_folder(traces_) && tcgetpgrp(STDIN_FILENO) == getpgrp();
        try {
            auto line = command_.line_for(attempt, attempt.task);
            const auto mark = line.variables.emplace_back(fmt::format("FERRY_TERMINAL={}", getpid()));
            pid_ = command_.start(std::move(line), {.input = STDIN_FILENO,
                                                    .output = STDOUT_FILENO,
                                                    .errors = STDERR_FILENO,
                                                    .parent_death_signal = SIGHUP,
                                                    .terminal = is_foreground_ ? STDIN_FILENO : -1});
            sweeper_ = start_sweeper(getsid(pid_), mark);
        } catch (const SystemError& error) {
            tell(fmt::format("ferry: {}\n", error.what()));
            status_ = status_of_failed_start(error);
        }
    }

    std::vector<Result> wait(Seconds at_most) override {
        if (!status_) sleep_until_signal(std::min(at_most, 1.0));
        if (take_signal(SIGINT)) is_folder(traces_) ? replace_file(traces_ + "/stop", "") : signal_task(SIGINT);
        reap();
        if (const auto status = std::exchange(status_, {})) return {conclude(*status)};
        const auto now = clock_.now();
        if (hang_up_at_ && now >= *hang_up_at_ && !verdict_) {
            tell("\r\nferry: the time is up.\r\n");
            end(Outcome::timeout);
        }
        if (verdict_ && now >= hang_up_at_.value_or(0) + tunable::kKillGrace) signal_task(SIGKILL);
        return {};
    }

    void interrupt() override { end(Outcome::interrupted); }

    [[nodiscard]] bool told_to_stop() const override { return signal_is_pending(SIGTERM) || signal_is_pending(SIGHUP); }
    [[nodiscard]] bool told_to_yield() const override { return false; }
    [[nodiscard]] Seconds suspended() const override { return 0; }
    [[nodiscard]] Bytes resident() const override { return 0; }
    [[nodiscard]] std::uint64_t output_length() const override { return 0; }
    void sync_output() override {}

private:
    // An interactive shell ignores SIGTERM.
    void end(Outcome verdict) {
        verdict_ = verdict;
        hang_up_at_ = clock_.now();
        signal_task(SIGHUP);
    }

    // With no task, 0 would mean the worker's own group.
    void signal_task(int signal) const {
        if (pid_ > 0) kill(-pid_, signal);
    }

    void reap() {
        int status = 0;
        for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
            // There is no shell above it to go back to.
            if (WIFSTOPPED(status)) kill(-pid, SIGCONT);
            if (pid == pid_ && !WIFSTOPPED(status)) status_ = status;
        }
    }

    Result conclude(int status) {
        if (is_foreground_) take_terminal(STDIN_FILENO);
        if (is_folder(traces_)) show_backtraces();
        result_.seconds = clock_.now() - started_;
        result_.exit_code = shell_status(status);
        result_.outcome = verdict_.value_or(result_.exit_code == 0 ? Outcome::done : Outcome::exit);
        return result_;
    }

    void show_backtraces() const {
        std::map<unsigned, std::string> traces;
        for (const auto& name : list_folder(traces_)) {
            const auto rank = to_number<unsigned>(name.substr(0, name.find('.')));
            if (rank && name == fmt::format("{}.trace", *rank)) traces[*rank] = read_file(join_path(traces_, name));
        }
        const auto is_sound = [](const auto& entry) { return entry.second.starts_with("exited with status 0"); };
        if (!std::ranges::all_of(traces, is_sound)) tell(merged_backtraces(traces));
    }

    Clock& clock_ = real_clock();
    TaskCommand command_;
    Terms terms_;
    std::string traces_;
    File sweeper_;
    Result result_;
    pid_t pid_ = 0;
    bool is_foreground_ = false;
    Seconds started_ = 0;
    std::optional<Seconds> hang_up_at_;
    std::optional<Outcome> verdict_;
    std::optional<int> status_;
};

}  // namespace

std::unique_ptr<Runner> make_terminal_runner(const RunHandle& run) { return std::make_unique<TerminalRunner>(run); }

}  // namespace ferry
