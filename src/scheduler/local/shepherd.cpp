#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan/tunables.hpp"
#include "scheduler/local/local.hpp"
#include "scheduler/local/spool.hpp"
#include "scheduler/sendmail.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"
#include "util/process_tree.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

using local::Spool;
using local::SpoolJob;

constexpr Seconds kLookInterval = 1;  // a shepherd that is killed wakes nobody
constexpr Seconds kCancelGrace = tunable::kKillGrace + 8;

class Shepherd {
public:
    Shepherd(std::string folder, std::string id) : folder_(std::move(folder)), id_(std::move(id)) {}

    void tend() {
        auto state = JobState::cancelled;
        if (const auto entry = await_turn()) state = run(*entry);
        kill_descendants(is_shepherd);
        if (!is_folder(folder_)) return;
        local::update_spool(folder_, [&](Spool& spool) {
            auto* entry = spool.find(id_);
            if (entry == nullptr) return;
            entry->job.state = state;
            entry->ended = calendar_time();
            entry->script.clear();
        });
    }

private:
    [[nodiscard]] std::optional<SpoolJob> look() const {
        if (!is_folder(folder_)) return {};
        auto spool = local::update_spool(folder_, [](Spool& /*spool*/) {});
        const auto* entry = spool.find(id_);
        if (entry == nullptr) return {};
        return *entry;
    }

    [[nodiscard]] std::optional<SpoolJob> await_turn() const {
        while (!stop_signal_is_pending()) {
            try {
                auto entry = look();
                if (!entry || is_final(entry->job.state)) break;
                if (entry->job.state == JobState::running) return entry;
            } catch (const SystemError& error) {
                if (!error.disk_full()) throw;
            }
            sleep_until_signal(kLookInterval);
        }
        return {};
    }

    [[nodiscard]] JobState run(const SpoolJob& entry) const {
        if (!entry.mail_to.empty()) send_mail(entry.mail_to, entry.subject);
        auto environment = current_environment();
        environment[kLocalJobVariable] = fmt::format("{} {}", id_, entry.job.seat.index);
        const auto assignments = to_assignments(environment);
        const Strings words{"sh", "-c", entry.script};
        const pid_t child = spawn({.program = "/bin/sh",
                                   .arguments = exec_array(words).data(),
                                   .environment = exec_array(assignments).data(),
                                   .parent_death_signal = SIGTERM});
        std::optional<Seconds> deadline;
        for (auto told = entry;; sleep_until_signal(deadline || told.yields || told.must_not_idle ? 0.1 : kHour)) {
            int status = 0;
            for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
                if (ended != child) continue;
                if (stop_signal_is_pending()) return JobState::cancelled;
                return status == 0 ? JobState::completed : JobState::failed;
            }
            if (stop_signal_is_pending() && !deadline) {
                kill(child, SIGTERM);
                deadline = real_clock().now() + kCancelGrace;
            }
            if (deadline && real_clock().now() > *deadline) return JobState::cancelled;
            if (take_signal(local::kNudge)) told = look().value_or(entry);
            // Repeated, since a worker that is still starting does not hear it.
            if (told.yields) kill(child, local::kNudge);
            if (told.must_not_idle) kill(child, local::kNoIdling);
        }
    }

    std::string folder_;
    std::string id_;
};

}  // namespace

int run_shepherd(const std::string& spool_folder, const std::string& id) {
    close_inherited_descriptors();
    restore_default_signals();
    catch_signals({SIGTERM, SIGINT, SIGHUP, SIGCHLD, local::kNudge});
    platform::adopt_orphans();
    Shepherd(spool_folder, id).tend();
    return 0;
}

}  // namespace ferry
