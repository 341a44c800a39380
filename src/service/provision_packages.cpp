// The part of a provision that gets R packages: from the cluster's own reach first, then from the laptop's.
#include <fmt/core.h>

#include "service/provision.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr const char* kUsualMirror = "https://cloud.r-project.org";
constexpr const char* kUsualBiocMirror = "https://bioconductor.org";
constexpr unsigned kInstallCores = 4;

std::string as_address(const std::string& place) { return place.starts_with('/') ? "file://" + place : place; }

std::string new_download_folder(const std::string& workspace) {
    const auto root = workspace + "/downloads";
    for (const auto& name : list_folder(root)) {
        if (age_of(join_path(root, name)) > 2 * kDay) remove_tree(join_path(root, name));
    }
    auto folder = join_path(root, to_hex(random_number()));
    make_folders(folder);
    return folder;
}

std::string names_in(const std::vector<PackageWant>& wants) {
    Strings names;
    std::ranges::transform(wants, std::back_inserter(names), &PackageWant::name);
    return printable(join(names, ", "));
}

}  // namespace

Records Provision::sources() const {
    const auto survey = library_ ? library_->survey() : Records();
    auto repositories = settings_.list("mirror");
    if (repositories.empty()) {
        if (clues_.facts) repositories = clues_.facts->values("repository");
        append(repositories, clues_.repositories);
        append(repositories, survey.values("repository"));
    }
    // R's mark for a mirror that nobody has chosen.
    if (std::erase(repositories, "@CRAN@") > 0 || repositories.empty()) repositories.emplace_back(kUsualMirror);
    Records sources;
    for (const auto& repository : repositories) sources.add("repository", {as_address(repository)});
    Strings bioc{settings_.text("bioc_mirror"), clues_.bioc_mirror, survey.value("bioc_mirror"), kUsualBiocMirror};
    std::erase(bioc, "");
    if (!survey.has("bioc_release")) return sources;
    for (const auto* part : {"bioc", "data/annotation", "data/experiment"}) {
        sources.add("fallback",
                    {fmt::format("{}/packages/{}/{}", as_address(bioc[0]), survey.value("bioc_release"), part)});
    }
    return sources;
}

void Provision::provide_packages(const ProvisionStep& step, ProvisionReport& report, const Tell& tell) {
    if (!packages_ || !library_ || !clues_.facts) return;
    auto& packages = *packages_;
    auto& library = *library_;
    const bool installs = step.goal == Goal::install;
    const bool left = settings_.flag("no_install");
    const auto least = step.goal == Goal::check ? Certainty::maybe : Certainty::guarded;
    const bool is_for_script = clues_.facts->has("script");
    const auto tarballs = clues_.facts->values("tarball");
    const auto cores = settings_.count("install_cores", std::min(kInstallCores, platform::usable_cores()));
    const auto take = [&](const Records& answer, const std::string& folder) {
        packages.note_answer(answer);
        if (installs) packages.install(answer, folder, cores, tell);
        if (installs && parent_of(parent_of(folder)) == workspace_) remove_tree(folder);
        report.missing_packages = std::max(report.missing_packages, static_cast<unsigned>(answer.values("got").size()));
        const auto found = join(answer.values("got"), ", ");
        if (!installs && !found.empty()) tell("To be installed before the run: " + found);
    };
    if (step.goal != Goal::check) packages.load_modules();
    if (!left && (step.downloaded || !tarballs.empty() || !packages.missing(least).empty())) {
        const auto turn =
            installs
                ? library.take_turn([&] { tell("Waiting for another ferry command, which is installing packages."); })
                : File();
        auto wants = packages.missing(least);
        report.missing_packages = static_cast<unsigned>(wants.size());
        const bool has_laptop = setup_.is_remote() && !clues_.r_version.empty();
        const auto own_tarballs = setup_.is_remote() ? Strings() : tarballs;
        if (step.downloaded) {
            take(*step.downloaded, step.folder);
        } else if (!wants.empty() || !own_tarballs.empty()) {
            if (installs && !wants.empty())
                tell(fmt::format("R {} on {} lacks {}", library.survey().value("r_version"), setup_.cluster,
                                 names_in(wants)));
            const auto folder = installs ? new_download_folder(workspace_) : "";
            const auto answer = download_packages(packages.request_for(wants, own_tarballs), folder,
                                                  toolbox_.surroundings(), toolbox_.memory());
            take(answer, folder);
            std::erase_if(wants, [&](const auto& want) {
                return std::ranges::count(answer.values("unavailable"), want.name) == 0;
            });
        }
        if (!step.downloaded && has_laptop && (!wants.empty() || !tarballs.empty())) {
            report.wanted = packages.request_for(wants, tarballs);
            if (installs) report.folder = new_download_folder(workspace_);
            packages.leave_to_laptop(wants);
        }
    }
    for (auto& finding : packages.findings(left, tell)) {
        // With no script, the packages are all that was asked for.
        finding.is_error = (!is_for_script || finding.is_error) && !settings_.flag("no_check");
        report.findings.push_back(std::move(finding));
    }
}

}  // namespace ferry
