#include "service/checkup.hpp"

#include <fmt/core.h>

#include "service/places.hpp"
#include "service/quotas.hpp"
#include "service/set_terms.hpp"
#include "service/survey.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr double kNearlyFull = 0.9;

Finding check_scheduler(const SiteSurvey& survey) {
    const auto& site = survey.site;
    if (site.embedded) {
        return {"scheduler", Health::ok,
                fmt::format("ferry's own, with {} and {}", counted(site.common_node.cpus, "core"),
                            format_size(site.common_node.memory))};
    }
    const auto listing =
        make_scheduler(survey.scheduler, {site, survey.workspace, current_environment()})->list(real_clock().now());
    if (listing.failure.empty()) {
        return {"scheduler", Health::ok, survey.scheduler + " answers, with " + counted(survey.queues.size(), "queue")};
    }
    return {"scheduler", Health::error, survey.scheduler + " does not answer: " + listing.failure,
            "try later, and look at the site's status page"};
}

Finding check_account(const SiteSurvey& survey, const std::string& cluster) {
    if (survey.accounts.empty())
        return {"account", Health::ok, survey.account.empty() ? "none is listed" : survey.account};
    const auto all = join(survey.accounts, ", ");
    if (std::ranges::count(survey.accounts, survey.account) > 0) {
        return {"account", Health::ok, survey.accounts.size() == 1 ? all : survey.account + ", of " + all};
    }
    return {"account", survey.account.empty() ? Health::warning : Health::error,
            survey.account.empty() ? "none is the default" : in_quotes(survey.account) + " is not one of yours",
            fmt::format("set `account` under [cluster.{}] to one of {}", cluster, all)};
}

Finding check_room(const std::vector<Allowance>& all, bool files) {
    const auto share = [&](const Allowance& one) {
        return one.counts_files != files
                   ? -1
                   : static_cast<double>(one.used) / std::max(1.0, static_cast<double>(one.limit));
    };
    const auto* check = files ? "files" : "space";
    const auto fullest = std::ranges::max_element(all, {}, share);
    if (fullest == all.end() || share(*fullest) < 0) return {check, Health::ok, "no limit is reported"};
    const auto amount = [&](std::uint64_t figure) { return files ? with_commas(figure) : format_size(figure); };
    Finding finding{check, Health::ok,
                    fmt::format("{} of {}{} used, by {}", amount(fullest->used), amount(fullest->limit),
                                files ? " files" : "", printable(fullest->what))};
    if (share(*fullest) < kNearlyFull) return finding;
    finding.health = share(*fullest) >= 1 ? Health::error : Health::warning;
    finding.advice =
        fmt::format("ferry clean --older-than 30d; {} there; or set `workspace` to a folder with more room",
                    files ? "remove small files, or pack them with tar," : "remove large files");
    return finding;
}

Finding check_locale() {
    std::string locale;
    for (const auto* name : {"LANG", "LC_CTYPE", "LC_ALL"}) locale = variable(name).empty() ? locale : variable(name);
    if (contains(lowercase(locale), "utf")) return {"locale", Health::ok, locale};
    return {"locale", Health::warning, "tasks get no UTF-8 locale, so R will mangle accented text",
            "set LANG in the login shell's start-up files to one that `locale -a` lists"};
}

}  // namespace

Finding check_program(const char* check, const char* program, Health if_missing, const char* advice) {
    if (const auto path = find_program(program, variable("PATH"), "/")) return {check, Health::ok, *path};
    return {check, if_missing, fmt::format("{} is not on PATH", program), advice};
}

bool attempt_check(const std::string& check, const Findings& tell, const std::function<void()>& body) {
    try {
        body();
        return true;
    } catch (const Error& error) {
        tell({check, Health::error, error.what(), error.next_step()});
        return false;
    }
}

void check_site(const Setup& setup, const Findings& tell) {
    if (setup.is_remote()) tell(check_program("rsync", "rsync", Health::error, "ask the site to install rsync"));
    SiteSurvey survey;
    const auto find_workspace = [&] { workspace_for(setup, layers_for(setup)); };
    if (!attempt_check("workspace", tell, find_workspace)) return;
    if (!attempt_check("scheduler", tell, [&] { survey = survey_site(setup); })) return;
    for (const auto& warning : survey.warnings) tell({"profile", Health::warning, warning, "mend the profile"});
    tell(check_scheduler(survey));
    if (!survey.site.embedded) tell(check_account(survey, setup.cluster));
    attempt_check("workspace", tell, [&] {
        prove_workspace(survey.workspace);
        tell({"workspace", Health::ok, survey.workspace});
    });
    Strings folders;
    for (const auto& folder : {survey.workspace, home_folder()}) {
        folders.push_back(real_path(existing_part_of(folder)).value_or(folder));
    }
    const auto allowances = allowances_for(folders);
    for (const bool files : {false, true}) tell(check_room(allowances, files));
    tell(check_locale());
    tell(check_program("R", "Rscript", Health::warning,
                       "install R, or load its module in the login shell's start-up files"));
}

}  // namespace ferry
