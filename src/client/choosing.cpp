#include "client/choosing.hpp"

#include <fmt/core.h>

#include "client/polling.hpp"
#include "client/runs.hpp"
#include "client/start.hpp"
#include "service/places.hpp"

namespace ferry {
namespace {

// Guesses, which are the same for every cluster.
constexpr double kBytesASecond = 10.0 * kMiB;
constexpr Seconds kPackageTime = 45;
constexpr Seconds kUnknownTaskTime = 10 * kMinute;

class Silence final : public Dialogue {
public:
    void say(const std::string& /*line*/) override {}
    bool confirm(const std::string& /*question*/) override { return false; }
    void show_finding(const ScriptFinding& /*finding*/) override {}
    void show_transfer(Bytes /*done*/, Bytes /*total*/) override {}
    void end_transfer() override {}
};

Seconds time_of(const Foresight& seen, Seconds each_task) {
    return static_cast<double>(seen.to_send) / kBytesASecond + seen.to_install * kPackageTime +
           seen.prospect.duration(each_task);
}

Seconds task_time_among(const std::vector<Polled<Foresight>>& answers) {
    Seconds known = 0;
    Seconds limit = 0;
    for (const auto& polled : answers) {
        if (!polled.answer) continue;
        known = std::max(known, polled.answer->prospect.task_time);
        limit = std::max(limit, polled.answer->prospect.task_limit);
    }
    return known > 0 ? known : limit > 0 ? limit : kUnknownTaskTime;
}

std::string reasons_for(const Foresight& seen) {
    const auto& prospect = seen.prospect;
    Strings reasons;
    if (prospect.slots_now > 0)
        reasons.push_back(counted(std::min(prospect.slots_now, prospect.tasks), "task") + " can start now");
    if (prospect.wait > 0) {
        reasons.push_back(fmt::format("{}a wait of {}{}", prospect.slots_now > 0 ? "more after " : "",
                                      prospect.is_wait_guessed ? "perhaps " : "", format_span(prospect.wait)));
    }
    if (seen.to_send > 0) reasons.push_back(format_size(seen.to_send) + " to send");
    if (seen.to_install > 0) reasons.push_back(counted(seen.to_install, "package") + " to install");
    return join(reasons, ", ");
}

std::string first_line_of(const Error& error) {
    const std::string_view text = error.what();
    return printable(text.substr(0, text.find('\n')));
}

// A run that waits for another can only be where that one is.
Strings candidates_for(const Wish& wish) {
    if (!wish.after.empty()) return {find_run(wish.after[0].second).cluster};
    auto clusters = known_clusters();
    return clusters.empty() ? Strings{"local"} : clusters;
}

Foresight look_at(Link& link, const Wish& wish) {
    if (link.is_remote() && !link.connection()->is_open())
        throw Error(Blame::cluster, "not logged in", "ferry login " + link.cluster());
    Silence silence;
    return foresee_run(link, wish, silence);
}

std::string fastest_cluster(Wish& wish, const std::string& project, Dialogue& dialogue) {
    read_sources(wish.sources);
    const auto answers =
        poll<Foresight>(candidates_for(wish), project, Asking::never, [&](Link& link) { return look_at(link, wish); });
    const auto each_task = task_time_among(answers);
    const Polled<Foresight>* best = nullptr;
    Seconds least = 0;
    Strings lines;
    for (const auto& polled : answers) {
        if (polled.problem) lines.push_back(fmt::format("  {}: {}", polled.cluster, first_line_of(*polled.problem)));
        if (!polled.answer) continue;
        const auto time = time_of(*polled.answer, each_task);
        lines.push_back(
            fmt::format("  {}: about {} ({})", polled.cluster, format_span(time), reasons_for(*polled.answer)));
        if (best == nullptr || time < least) std::tie(best, least) = std::pair(&polled, time);
    }
    if (best == nullptr || !best->answer) {
        // A slip in the command is the same everywhere, and is told as it would be without auto.
        for (const auto& polled : answers) {
            if (polled.problem && polled.problem->blame() == Blame::input) throw Error(*polled.problem);
        }
        throw Error(Blame::cluster, "no cluster that is logged in can take the run:\n" + join(lines, "\n"),
                    "ferry login CLUSTER, ferry capacity, or --on local");
    }
    dialogue.say(
        fmt::format("Chose {}, where it should end first if a task takes {}:", best->cluster, format_span(each_task)));
    for (const auto& line : lines) dialogue.say(line);
    if (const auto& prospect = best->answer->prospect; !prospect.account.empty()) {
        wish.typed["account"] = {prospect.account};
        dialogue.say(fmt::format("Chose the account {}: {}.", printable(prospect.account), prospect.why_account));
    }
    return best->cluster;
}

}  // namespace

std::string one_cluster(const std::string& on, const std::string& project) {
    auto named = cluster_named(on, project);
    if (named != kAuto) return named;
    const auto clusters = candidates_for({});
    if (clusters.size() > 1)
        throw bad_input("`auto` chooses a cluster only for a run", "--on " + join(clusters, ", or --on "));
    return clusters[0];
}

Link link_for(Wish& wish, Dialogue& dialogue) {
    const auto project = current_project();
    const auto named = cluster_named(wish.cluster, project);
    if (named != kAuto) return {named, project};
    return {fastest_cluster(wish, project, dialogue), project, Asking::never};
}

}  // namespace ferry
