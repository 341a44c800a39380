#include <algorithm>
#include <map>
#include <utility>

#include "scheduler/local/spool.hpp"

namespace ferry::local {
namespace {

using CoresByRun = std::map<std::string, unsigned>;

bool is_eligible(Spool& spool, const SpoolJob& entry, Seconds now) {
    const auto is_live = [&](const std::string& id) {
        const auto* other = spool.find(id);
        return other != nullptr && !is_final(other->job.state);
    };
    return entry.job.state == JobState::waiting && now >= entry.not_before &&
           std::ranges::none_of(entry.after, is_live);
}

// A sweep would hold its cores to its last task, so a run with more than its share gives one up between tasks.
SpoolJob* pick_to_yield(Spool& spool, const SpoolJob& blocked, CoresByRun& held) {
    SpoolJob* pick = nullptr;
    for (auto& entry : spool.jobs) {
        if (entry.job.state != JobState::running || entry.needs.cpus == 0) continue;
        if (entry.yields) return nullptr;
        if (held[entry.job.run] >= entry.needs.cpus + held[blocked.job.run] + blocked.needs.cpus) pick = &entry;
    }
    return pick;
}

void end_idling(Spool& spool, const SpoolJob& blocked, std::vector<pid_t>& woken) {
    for (auto& entry : spool.jobs) {
        if (entry.job.state != JobState::running || !entry.may_idle || entry.job.run == blocked.job.run) continue;
        if (!std::exchange(entry.must_not_idle, true)) woken.push_back(entry.shepherd);
    }
}

}  // namespace

SpoolJob* Spool::find(const std::string& id) {
    const auto found = std::ranges::find(jobs, id, [](const SpoolJob& entry) { return entry.job.id; });
    return found == jobs.end() ? nullptr : &*found;
}

std::vector<pid_t> dispatch(Spool& spool, Seconds now) {
    NodeSize used;
    CoresByRun held;
    const auto occupy = [&](const SpoolJob& entry) {
        used = {used.cpus + entry.needs.cpus, used.memory + entry.needs.memory};
        held[entry.job.run] += entry.needs.cpus;
    };
    std::vector<SpoolJob*> eligible;
    for (auto& entry : spool.jobs) {
        if (entry.job.state == JobState::running) occupy(entry);
        if (is_eligible(spool, entry, now)) eligible.push_back(&entry);
    }
    std::vector<pid_t> woken;
    while (!eligible.empty()) {
        // No job passes the one whose turn it is, or a large one would never start.
        const auto turn = std::ranges::min_element(eligible, {}, [&](const SpoolJob* entry) {
            return std::pair(entry->needs.cpus > 0, held[entry->job.run]);
        });
        auto& next = **turn;
        const bool short_of_cores = next.needs.cpus > 0 && used.cpus + next.needs.cpus > next.machine.cpus;
        if (short_of_cores || (next.needs.memory > 0 && used.memory + next.needs.memory > next.machine.memory)) {
            for (auto* entry : eligible) {
                entry->job.reason = short_of_cores ? "this machine's cores are busy with other runs"
                                                   : "this machine's memory is set aside for other runs";
            }
            end_idling(spool, next, woken);
            if (auto* generous = pick_to_yield(spool, next, held)) {
                generous->yields = true;
                woken.push_back(generous->shepherd);
            }
            break;
        }
        next.job.state = JobState::running;
        next.job.reason.clear();
        next.started = now;
        occupy(next);
        woken.push_back(next.shepherd);
        eligible.erase(turn);
    }
    return woken;
}

}  // namespace ferry::local
