#include "service/control.hpp"

#include <fmt/core.h>

#include "plan/tunables.hpp"
#include "repair/duties.hpp"
#include "repair/open_run.hpp"
#include "service/calls.hpp"
#include "service/copies.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

Seconds patience_for(const RunHandle& run) {
    const auto& site = run.ledger().site();
    return site.cache_time + site.command_timeout + 4 * tunable::kFinishGrace;
}

// Null if its records are gone or damaged. Those of a later ferry are neither, which matters if this run `is_wanted`.
std::unique_ptr<RunHandle> open_if_readable(const std::string& directory, bool is_wanted = false) {
    try {
        return open_run(directory);
    } catch (const LaterFormat&) {
        if (is_wanted) throw;
        return nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

std::optional<std::uint32_t> waiting_dependant(const RunHandle& run) {
    for (const auto& path : run.directory.dependants()) {
        const auto other = open_if_readable(path);
        if (!other || !other->ledger().accepts_work()) continue;
        // One with a copy of its own takes its parents' files only when its workers start.
        if (!other->ledger().blocked.empty() || other->spec.has_copy()) return other->spec.number;
    }
    return {};
}

void require_ended(const RunRef& registered, bool force) {
    auto opened = force ? open_if_readable(registered.directory, true) : open_run(registered.directory);
    if (!opened) return;
    opened->spec.number = registered.number;
    Watch watch(std::move(opened));
    watch.refresh();
    auto& run = watch.run();
    const auto number = registered.number;
    if (!watch.is_over() && (!run.ledger().ended() || !stop_and_wait(run, {}, patience_for(run)))) {
        throw bad_input(fmt::format("run {} is still {}", number, name_of(state_of(run.ledger()))),
                        fmt::format("ferry cancel {}", number));
    }
    if (const auto other = waiting_dependant(run)) {
        throw bad_input(fmt::format("run {} still waits for run {}", *other, number),
                        fmt::format("ferry cancel {}", *other));
    }
    if (!force && has_uncollected_results(run)) {
        throw bad_input(fmt::format("run {} has results that R has not collected", number),
                        fmt::format("ferry_collect({0}) in R, or ferry clean {0} --force", number));
    }
    if (const auto left = force ? FileList() : unfetched_results(run); !left.empty()) {
        throw bad_input(fmt::format("run {} made {} not been fetched, such as {}", number,
                                    counted(left.size(), "file") + (left.size() == 1 ? " that has" : " that have"),
                                    in_quotes(left[0].path)),
                        fmt::format("ferry fetch {0}, or ferry clean {0} --force", number));
    }
}

}  // namespace

std::vector<RunStatus> cancel_runs(const std::vector<RunRef>& runs) {
    std::vector<std::unique_ptr<RunHandle>> handles;
    handles.reserve(runs.size());
    for (const auto& run : runs) handles.push_back(open_referred(run));
    // All are stopped before any ends, or the end of one would start another.
    for (const auto& run : handles) stop_if_running(*run, {});
    std::vector<RunStatus> statuses;
    Strings unconfirmed;
    for (auto& run : handles) {
        if (!run->ledger().epoch.closed && !stop_and_wait(*run, {}, patience_for(*run))) {
            unconfirmed.push_back(std::to_string(run->spec.number));
        }
        statuses.push_back(Watch(std::move(run)).status());
    }
    if (unconfirmed.empty()) return statuses;
    throw Error(
        Blame::cluster,
        fmt::format("run {} will start no more tasks, but the scheduler has not confirmed that its jobs are gone",
                    join(unconfirmed, ", ")),
        "ferry cancel " + join(unconfirmed, " "));
}

void check_cleanable(const std::vector<RunRef>& runs, bool force) {
    for (const auto& run : runs) require_ended(run, force);
}

void remove_run(const std::string& directory) {
    remove_tree(directory);
    release_snapshots(directory);
}

Expiry expiry_of(const RunRef& run, Seconds age) {
    if (!is_folder(run.directory)) return Expiry::expired;
    const auto handle = open_if_readable(run.directory);
    if (!handle || !handle->ledger().epoch.closed || handle->ledger().epoch.ended_at > calendar_time() - age ||
        waiting_dependant(*handle)) {
        return Expiry::kept;
    }
    return unfetched_results(*handle).empty() && !has_uncollected_results(*handle) ? Expiry::expired
                                                                                   : Expiry::unfetched;
}

}  // namespace ferry
