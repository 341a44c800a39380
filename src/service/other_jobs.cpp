#include "service/other_jobs.hpp"

#include <fmt/core.h>

#include "service/set_terms.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

std::vector<Job> live_jobs(Scheduler& scheduler, const Setup& setup) {
    auto listing = scheduler.list(real_clock().now());
    if (!listing.failure.empty()) {
        throw Error(Blame::cluster,
                    fmt::format("{} does not answer: {}", product_name(setup.scheduler), listing.failure),
                    "again later");
    }
    std::erase_if(listing.jobs,
                  [](const Job& job) { return is_final(job.state) && job.state != JobState::held_in_error; });
    return std::move(listing.jobs);
}

}  // namespace

std::string array_id_of(const std::string& id) { return id.substr(0, id.find_first_of("_.[")); }

std::unique_ptr<Scheduler> scheduler_for(const Setup& setup) {
    const auto layers = layers_for(setup);
    const auto workspace = workspace_for(setup, layers);
    Site site;
    if (setup.scheduler == "local") site = discover_site(setup, layers, workspace, Freshness::recent).site;
    site.command_timeout = layers.all.amount("command_timeout").value_or(site.command_timeout);
    return make_scheduler(setup.scheduler, {site, workspace, current_environment()});
}

std::vector<Job> other_jobs(const Setup& setup) {
    if (setup.scheduler == "local") return {};
    auto jobs = live_jobs(*scheduler_for(setup), setup);
    std::erase_if(jobs, [](const Job& job) { return !job.run.empty(); });
    return jobs;
}

std::vector<Job> jobs_named(const Setup& setup, const std::string& id, bool cancels) {
    if (setup.scheduler == "local") return {};
    const auto scheduler = scheduler_for(setup);
    auto jobs = live_jobs(*scheduler, setup);
    std::erase_if(jobs, [&](const Job& job) { return !scheduler->is_named_by(job.id, id); });
    Strings ids;
    for (const auto& job : jobs) ids.push_back(job.id);
    if (!cancels || jobs.empty() || scheduler->cancel(ids)) return jobs;
    throw Error(
        Blame::cluster,
        fmt::format("{} did not confirm that job {} is cancelled", product_name(setup.scheduler), printable(id)),
        "ferry status --all-jobs");
}

}  // namespace ferry
