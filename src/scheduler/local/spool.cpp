#include "scheduler/local/spool.hpp"

#include "util/clock.hpp"
#include "util/file.hpp"
#include "util/json_codec.hpp"
#include "util/platform.hpp"

namespace ferry::local {
namespace {

// A run must be able to tell a closer that died with the machine from one that was cancelled.
constexpr Seconds kFailuresKept = 30 * kDay;

bool has_shepherd(const SpoolJob& entry) {
    const auto facts = platform::facts_of(entry.shepherd);
    return facts && !facts->zombie && facts->started == entry.shepherd_started;
}

void bury_the_dead(Spool& spool, Seconds now) {
    static const auto boot = platform::boot_id();
    for (auto& entry : spool.jobs) {
        if (is_final(entry.job.state) || (entry.boot == boot && has_shepherd(entry))) continue;
        entry.job.state = entry.boot == boot ? JobState::failed : JobState::node_failed;
        entry.ended = now;
    }
}

// The table is not synced, so a crash of the machine can leave it empty. All its jobs died then too.
Spool read_spool(const std::string& text, const std::string& path) {
    Spool spool{.last_id = static_cast<std::uint64_t>(calendar_time()) % 1'000'000 * 1000};
    if (text.starts_with('{')) spool = json::read_stored<Spool>(text, path);
    return spool;
}

}  // namespace

Spool look_at_spool(const std::string& folder) {
    const auto path = folder + "/jobs.json";
    auto spool = read_spool(read_if_present(path).value_or(""), path);
    bury_the_dead(spool, calendar_time());
    return spool;
}

Spool update_spool(const std::string& folder, const std::function<void(Spool&)>& change) {
    make_folders(folder);
    const auto lock = lock_on_this_host(folder + "/lock");
    const auto path = folder + "/jobs.json";
    const auto before = read_if_present(path);
    auto spool = before ? read_spool(*before, path) : Spool();
    const auto now = calendar_time();
    bury_the_dead(spool, now);
    change(spool);
    std::erase_if(spool.jobs, [&](const SpoolJob& entry) {
        const bool expected = entry.withdrawn || entry.job.state == JobState::completed;
        return is_final(entry.job.state) && (expected || now > entry.ended + kFailuresKept);
    });
    const auto woken = dispatch(spool, now);
    if (const auto after = json::write(spool); after != before) replace_file(path, after, Durability::cached);
    for (const pid_t shepherd : woken) kill(shepherd, kNudge);
    return spool;
}

}  // namespace ferry::local
