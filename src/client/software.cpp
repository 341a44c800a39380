#include "client/software.hpp"

#include <fmt/core.h>

#include "client/carrier.hpp"
#include "client/clues.hpp"
#include "service/places.hpp"
#include "service/wire.hpp"
#include "util/hash.hpp"

namespace ferry {

ProvisionReport Provider::ask() {
    try {
        ProvisionReport report = link_.ask(asked_, dialogue_.listener());
        for (const auto& finding : report.findings) {
            if (std::ranges::count(findings_, finding) == 0) findings_.push_back(finding);
        }
        r_start_ = report.r_start;
        missing_packages_ = report.missing_packages;
        is_for_r_ = report.is_for_r;
        has_library_ = report.has_library;
        has_examined_ |= report.is_examined;
        return report;
    } catch (const Error& error) {
        // An older ferry there can still run what needs none of this.
        const auto settings = link_.settings_with(asked_.request ? asked_.request->typed : asked_.how.typed);
        const auto is_set = [&](const char* key) { return settings.choices().contains(key); };
        const bool is_needed =
            asked_.step.goal == Goal::check || (asked_.request && asked_.request->uid.empty()) ||
            std::ranges::any_of(std::array{"modules", "conda", "container", "with", "venv", "rng_seed"}, is_set);
        if (is_needed || !is_difference_of_versions(error)) throw;
        return {};
    }
}

Records Provider::download(const ProvisionReport& report) {
    const auto request = report.wanted.value_or(Records());
    const auto folder = report.folder.empty() ? "" : own_memory().folder() + "/download-" + to_hex(random_number());
    if (!folder.empty() && request.has("want")) {
        dialogue_.say(fmt::format("{} could not download {}, so this machine tries", link_.cluster(),
                                  printable(join(request.values("want"), ", "))));
    }
    auto answer = download_packages(request, folder, {current_environment()}, own_memory());
    if (folder.empty()) return answer;
    FileList files;
    for (const auto& got : answer.all("got")) {
        if (auto file = look_at(folder, got[2])) files.push_back(std::move(*file));
    }
    if (!files.empty()) {
        dialogue_.say(fmt::format("Sending {} ({}) to {}", counted(files.size(), "package"),
                                  format_size(total_size(files)), link_.cluster()));
        Carrier(link_, folder + ".globus", dialogue_).carry({Direction::up, folder, report.folder}, [&] {
            return files;
        });
    }
    remove_tree(folder);
    return answer;
}

void Provider::reach(Goal goal, const std::string& snapshot) {
    asked_.step = {goal, snapshot};
    const auto report = ask();
    if (!report.wanted) return;
    asked_.step = {goal, snapshot, download(report), report.folder};
    ask();
}

void Provider::insist(Goal goal, const std::string& snapshot) {
    reach(goal, snapshot);
    // A missing package is no reason to deny anyone a terminal.
    for (auto& finding : findings_) finding.is_error &= !asked_.request || !asked_.request->session;
    for (; shown_ < findings_.size(); ++shown_) dialogue_.show_finding(findings_[shown_]);
    if (!has_error(findings_)) return;
    throw bad_input("the script would fail, so nothing was submitted",
                    "mend that, or add --no-check to run it all the same");
}

ScriptFindings install_packages(Link& link, const InstallWish& wish, Dialogue& dialogue) {
    const auto workdir = current_folder();
    RunRequest request{.setup = link.setup(),
                       .typed = wish.typed,
                       .words = {"Rscript"},
                       .workdir = workdir,
                       .project = project_around(workdir)};
    request.typed["no_check"] = request.typed["no_install"] = {"false"};
    request.typed["with"] = {""};
    request.clues = clues_for_install(request, wish.packages, link);
    if (link.is_remote()) request.in = "~";
    Provider provider(link, {request}, dialogue);
    provider.reach(Goal::install);
    if (!provider.has_library())
        throw bad_input("R on " + link.cluster() + " does not start, so nothing was installed", "there: Rscript -e 1");
    return provider.findings();
}

}  // namespace ferry
