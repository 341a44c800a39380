#include "client/runs.hpp"

#include "files/project.hpp"
#include "service/places.hpp"
#include "util/clock.hpp"

namespace ferry {
namespace {

constexpr Seconds kSearchTime = 10;

std::vector<Registration> peek_at_all() {
    const auto runs = registry();
    std::vector<Registration> all;
    for (const auto number : runs.newest_first()) {
        if (auto run = runs.peek(number)) all.push_back(std::move(*run));
    }
    return all;
}

std::optional<Registration> newest(const std::function<bool(const Registration&)>& fits) {
    std::optional<Registration> best;
    for (auto& run : peek_at_all()) {
        if (!fits(run)) continue;
        if (!best || run.created > best->created) best = std::move(run);
        // An adopted run's number says nothing of its age.
        if (best->origin.empty()) break;
    }
    return best;
}

// One that is damaged or from a later ferry is refused, and an older run is never taken for it.
std::optional<Registration> newest_to_act_on(const std::function<bool(const Registration&)>& fits) {
    const auto run = newest(fits);
    if (!run) return {};
    registry().require_readable_above(run->number);
    return registry().find(run->number);
}

void adopt_from_everywhere(const std::string& name) {
    auto clusters = added_clusters();
    clusters.emplace_back("local");
    for (const auto& cluster : clusters) {
        try {
            Link link(cluster, "", Asking::never);
            link.set_deadline(real_clock().now() + kSearchTime);
            adopt(link, link.ask(op::Look{.search = search_on(link, all_runs(), name)}).found);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run may be on another
        }
    }
}

// 0 if it has none. The one in the dependency is of the machine that started the run.
std::uint32_t number_here(const Dependency& parent) {
    const auto is_it = [&](const Registration& run) { return base_name(run.directory) == base_name(parent.directory); };
    const auto same = registry().peek(parent.number);
    return same && is_it(*same) ? parent.number : newest(is_it).value_or(Registration()).number;
}

Registration find_last() {
    const auto project = current_project();
    // On another machine the project is elsewhere, but most likely has the same name.
    const auto fits = [&](const Registration& run) {
        if (run.session) return false;
        return run.project.empty() ? base_name(run.origin) == base_name(project) : run.project == project;
    };
    if (auto run = newest_to_act_on(fits)) return std::move(*run);
    adopt_from_everywhere("");
    if (auto run = newest_to_act_on(fits)) return std::move(*run);
    throw bad_input("there is no run of the project in " + printable(project),
                    "ferry status, then name the run by its number");
}

}  // namespace

Registry registry() { return Registry(state_folder()); }

Registration find_run(const std::string& reference) {
    if (all_digits(reference)) {
        if (auto run = registry().find(to_number<std::uint32_t>(reference).value_or(0))) return std::move(*run);
        throw bad_input("there is no run " + reference, "ferry status");
    }
    if (reference == "last") return find_last();
    const auto fits = [&](const Registration& run) { return run.name == reference; };
    if (auto run = newest_to_act_on(fits)) return std::move(*run);
    if (!reference.empty()) adopt_from_everywhere(reference);
    if (auto run = newest_to_act_on(fits)) return std::move(*run);
    Strings names;
    for (const auto& run : all_runs()) names.push_back(run.name);
    const auto meant = near_miss(reference.substr(0, reference.rfind('.')), names);
    throw bad_input("there is no run named " + in_quotes(reference),
                    meant ? "did you mean " + in_quotes(*meant) + "?" : "ferry status");
}

std::vector<Registration> all_runs() {
    auto all = peek_at_all();
    std::erase_if(all, [](const auto& run) { return run.format > Registration::kFormat; });
    return all;
}

void forget_run(const Registration& run) {
    registry().remove(run.number);
    remove_tree(RunNotes(run.number).folder());
}

bool has_project(Registration& run, const Origin& origin) {
    if (is_folder(run.project)) return true;
    const auto project = current_project();
    const auto script = path_below(origin.script, origin.project);
    const bool fits =
        script ? path_exists(join_path(project, *script)) : base_name(project) == base_name(origin.project);
    if (!fits || is_too_wide(project)) return false;
    run.project = project;
    registry().update(run);
    return true;
}

std::vector<RunRef> refs_of(const std::vector<Registration>& runs) {
    std::vector<RunRef> refs;
    std::ranges::transform(runs, std::back_inserter(refs), ref_of);
    return refs;
}

std::map<std::string, std::vector<Registration>> by_machine(const std::vector<Registration>& runs) {
    std::map<std::string, std::vector<Registration>> groups;
    for (const auto& run : runs) groups[machine_of(run)].push_back(run);
    return groups;
}

RunStatus as_seen(const Registration& run, RunStatus status) {
    status.cluster = run.cluster;
    for (auto& parent : status.after) parent.number = number_here(parent);
    if (!means_this_machine(run.cluster) && allowed_touch() == Touch::repair) RunNotes(run.number).save_status(status);
    return status;
}

RunStatus as_last_seen(const Registration& run, const Complaint& problem, bool purged) {
    auto status = RunNotes(run.number)
                      .last_status()
                      .value_or(RunStatus{.id = run.number,
                                          .name = run.name,
                                          .cluster = run.cluster,
                                          .directory = run.directory,
                                          .created = run.created,
                                          .seen_ago = std::max(0.0, calendar_time() - run.created)});
    status.time_left.reset();
    status.problem = problem;
    status.purged = purged;
    if (purged && !std::exchange(status.over, true)) status.state = State::failed;
    return status;
}

RunSearch search_on(const Link& link, const std::vector<Registration>& known, const std::string& name) {
    RunSearch search{.scheduler = link.record().survey.scheduler, .name = name};
    if (link.is_remote()) search.workspaces = {link.record().survey.workspace};
    for (const auto& run : known) search.known.push_back(base_name(run.directory));
    return search;
}

std::vector<Registration> adopt(const Link& link, const std::vector<FoundRun>& found) {
    if (found.empty()) return {};
    make_folders(state_folder());
    const auto lock = lock_on_this_host(state_folder() + "/adopting.lock");
    const auto known = peek_at_all();
    std::vector<Registration> adopted;
    for (const auto& run : found) {
        const auto is_it = [&](const Registration& other) {
            return base_name(other.directory) == base_name(run.directory);
        };
        if (std::ranges::any_of(known, is_it)) continue;
        const bool was_typed_here = !link.is_remote() && !run.from_laptop;
        registry().add(adopted.emplace_back(Registration{.name = run.name,
                                                         .cluster = link.is_remote() ? link.cluster() : run.scheduler,
                                                         .project = was_typed_here ? run.project : "",
                                                         .directory = run.directory,
                                                         .created = run.created,
                                                         .origin = run.project}));
    }
    return adopted;
}

}  // namespace ferry
