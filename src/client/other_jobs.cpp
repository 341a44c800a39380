#include "client/other_jobs.hpp"

#include <fmt/core.h>

#include <set>

#include "service/places.hpp"
#include "util/clock.hpp"

namespace ferry {
namespace {

constexpr Seconds kPatience = 30;  // for a login shell and a listing

std::vector<OtherJob> ask(Link& link, const std::optional<std::string>& id, bool cancels) {
    std::vector<OtherJob> found;
    if (link.setup().scheduler == "local") return found;
    for (auto& job : link.ask(op::Jobs{link.setup(), id, cancels}).jobs)
        found.push_back({link.cluster(), std::move(job)});
    return found;
}

std::vector<OtherJob> ask_everywhere(const std::optional<std::string>& id, std::vector<Complaint>& problems) {
    auto clusters = added_clusters();
    clusters.insert(clusters.begin(), scheduler_of_this_machine());
    std::vector<OtherJob> all;
    for (const auto& cluster : clusters) {
        try {
            Link link(cluster, current_project(), Asking::never);
            link.set_deadline(real_clock().now() + kPatience);
            std::ranges::move(ask(link, id, false), std::back_inserter(all));
        } catch (const Error& error) {
            problems.push_back(
                {fmt::format("the jobs on {} are not known: {}", cluster, error.what()), error.next_step()});
        }
    }
    return all;
}

std::string cluster_with(const std::string& id) {
    std::vector<Complaint> problems;
    std::set<std::string> clusters;
    for (const auto& [cluster, job] : ask_everywhere(id, problems)) clusters.insert(cluster);
    if (clusters.size() > 1) {
        throw bad_input(fmt::format("you have a job {} on each of {}", printable(id),
                                    join({clusters.begin(), clusters.end()}, " and ")),
                        "--on CLUSTER");
    }
    // The job that was meant may be the one that cannot be seen.
    if (!problems.empty()) throw Error(Blame::cluster, problems[0].what, "--on CLUSTER, to say where the job is");
    return clusters.empty() ? "local" : *clusters.begin();
}

}  // namespace

void check_job_id(const std::string& id) {
    const auto is_allowed = [](unsigned char c) {
        return std::isalnum(c) != 0 || contains("_.[]+@-", std::string(1, static_cast<char>(c)));
    };
    if (!all_digits(id.substr(0, 1)) || !std::ranges::all_of(id, is_allowed))
        throw bad_input(in_quotes(id) + " is no job's id", "ferry status --all-jobs");
}

std::vector<OtherJob> other_jobs_everywhere(std::vector<Complaint>& problems) { return ask_everywhere({}, problems); }

std::vector<OtherJob> cancel_job(const std::string& id, std::string cluster) {
    if (cluster.empty()) cluster = cluster_with(id);
    Link link(cluster, current_project());
    auto jobs = ask(link, id, true);
    if (jobs.empty())
        throw bad_input("you have no job " + in_quotes(id) + " that waits or runs", "ferry status --all-jobs");
    return jobs;
}

}  // namespace ferry
