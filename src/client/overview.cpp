#include "client/overview.hpp"

#include <future>

#include "util/clock.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr std::size_t kRunsSearched = 500;  // for older ones that are still live
constexpr Seconds kStatusTimeout = 5;
constexpr Seconds kRetryInterval = 10;

bool is_known_to_be_over(const Registration& run) {
    return !means_this_machine(run.cluster) && RunNotes(run.number).last_status().value_or(RunStatus()).over;
}

}  // namespace

Overview::Overview(const std::string& cluster, std::size_t recent)
    : known_(all_runs()), searching_(allowed_touch() == Touch::repair) {
    const auto machine = cluster.empty() ? "" : means_this_machine(cluster) ? "local" : read_cluster(cluster).name;
    std::vector<Registration> runs;
    for (std::size_t searched = 0; const auto& run : known_) {
        if (!machine.empty() && machine_of(run) != machine) continue;
        if (searched++ == std::max(recent, kRunsSearched)) break;
        if (runs.size() < recent || !is_known_to_be_over(run)) runs.push_back(run);
    }
    const auto oldest_recent = runs.empty() ? 0 : runs[std::min(runs.size(), recent) - 1].number;
    auto groups = by_machine(runs);
    groups[machine.empty() ? "local" : machine];
    for (const auto& added : machine.empty() ? added_clusters() : Strings()) groups[added];
    for (auto& [name, own] : groups) {
        const auto count = std::ranges::count_if(own, [&](const auto& run) { return run.number >= oldest_recent; });
        posts_.push_back({name, std::move(own), static_cast<std::size_t>(count)});
    }
}

Overview::Overview(const Registration& run) : single_(true) { posts_.push_back({run.cluster, {run}, 1}); }

std::vector<reply::Sighting> Overview::ask(Post& post) const {
    if (real_clock().now() < post.retry_at || (post.runs.empty() && !searching_)) return {};
    try {
        if (!post.link) {
            post.link =
                std::make_unique<Link>(post.cluster, post.runs.empty() ? "" : post.runs[0].project, Asking::never);
        }
        auto& link = *post.link;
        if (link.is_remote()) {
            if (post.runs.empty() && !link.connection()->is_open()) return {};
            link.set_deadline(real_clock().now() + link.settings().amount("status_timeout").value_or(kStatusTimeout));
        }
        op::Look look{refs_of(post.runs), post.recent};
        if (searching_) look.search = search_on(link, known_, "");
        auto seen = link.ask(look);
        if (const auto adopted = adopt(link, seen.found); !adopted.empty()) {
            post.runs.insert(post.runs.begin(), adopted.rbegin(), adopted.rend());
            post.recent += std::min(adopted.size(), kRecentRuns);
            seen = link.ask(op::Look{refs_of(post.runs), post.recent});
        }
        post.problem.reset();
        return std::move(seen.runs);
    } catch (const Error& error) {
        post.problem = {error.what(), error.next_step()};
        post.retry_at = real_clock().now() + kRetryInterval;
        return {};
    }
}

void Overview::collect(Post& post, const std::vector<reply::Sighting>& sightings, std::vector<RunStatus>& into) {
    std::vector<Registration> shown;
    for (std::size_t i = 0; i < post.runs.size(); ++i) {
        const auto& run = post.runs[i];
        const auto seen = i < sightings.size() ? sightings[i] : reply::Sighting{.problem = post.problem};
        const bool in_view = i < post.recent || (sightings.empty() && !means_this_machine(run.cluster));
        if (seen.status) {
            into.push_back(as_seen(run, *seen.status));
        } else if (!seen.problem || !in_view) {
            continue;
        } else if (means_this_machine(run.cluster)) {
            troubles_.push_back(*seen.problem);
            continue;
        } else {
            into.push_back(as_last_seen(run, *seen.problem, seen.purged));
        }
        shown.push_back(run);
    }
    // From now on the same runs stay in view, also when they end.
    post.runs = std::move(shown);
    post.recent = post.runs.size();
}

std::vector<RunStatus> Overview::look() {
    const BrokenPipesIgnored guard;  // or two threads would undo each other's
    std::vector<std::future<std::vector<reply::Sighting>>> answers;
    for (auto& post : posts_) {
        const bool alone = single_ || means_this_machine(post.cluster);
        answers.push_back(std::async(alone ? std::launch::deferred : std::launch::async, [&] { return ask(post); }));
    }
    for (std::size_t i = 0; i < posts_.size(); ++i) {
        if (means_this_machine(posts_[i].cluster)) answers[i].wait();
    }
    std::vector<RunStatus> statuses;
    troubles_.clear();
    for (std::size_t i = 0; i < posts_.size(); ++i) {
        const auto sightings = answers[i].get();
        collect(posts_[i], sightings, statuses);
    }
    searching_ = false;
    if (single_ && statuses.empty()) throw Error(Blame::system, troubles_.at(0).what, troubles_.at(0).next_step);
    std::ranges::sort(statuses, std::greater<>(), &RunStatus::id);
    return statuses;
}

reply::Review Overview::review() {
    auto& post = posts_.at(0);
    try {
        post.link->set_deadline(real_clock().now() + kMinute);
        return post.link->ask(op::Review{ref_of(post.runs.at(0))});
    } catch (const Unreachable&) {
        return {};
    }
}

void Overview::rest() {
    bool crowded = false;
    for (const auto& post : posts_) crowded |= post.link && post.link->yield_if_crowded();
    sleep_until_signal(crowded ? 3 : 1);
}

}  // namespace ferry
