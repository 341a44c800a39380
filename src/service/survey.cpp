#include "service/survey.hpp"

#include <fmt/core.h>

#include "service/binaries.hpp"
#include "service/set_terms.hpp"
#include "software/module_system.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

std::string on_path(const char* program) { return find_program(program, variable("PATH"), "/").value_or(""); }

std::string find_scheduler(const Setup& setup) {
    auto kind = setup.scheduler.empty() ? scheduler_of_this_machine() : setup.scheduler;
    if (setup.scheduler.empty() ? kind != "local" : has_commands_of(kind)) return kind;
    throw Error(Blame::cluster,
                fmt::format("a login shell on {} finds no {}", setup.cluster,
                            kind == "local" ? "scheduler" : product_name(kind)),
                "--scheduler none, if the machine is yours to compute on; or load the scheduler's module in its "
                "start-up files");
}

}  // namespace

void prove_workspace(const std::string& workspace) {
    const auto probe = workspace + "/.probe-" + to_hex(random_number());
    try {
        make_folders(workspace);
        create_once(probe, "probe");
        remove_tree(probe);
        install_program(program_path_in(workspace));
    } catch (const Error& error) {
        throw Error(Blame::cluster, fmt::format("the workspace {} will not do: {}", printable(workspace), error.what()),
                    "free some space there, or set `workspace` under [cluster.NAME] in the settings");
    }
}

SiteSurvey survey_site(Setup setup) {
    setup.scheduler = find_scheduler(setup);
    auto profile = profile_for(setup);
    const Layers layers(std::move(profile.choices), setup.settings, {});
    auto workspace = workspace_for(setup, layers);
    auto found = discover_site(setup, layers, workspace, Freshness::fresh);
    const auto account = layers.all.text("account");
    return {.version = FERRY_VERSION,
            .scheduler = setup.scheduler,
            .workspace = std::move(workspace),
            .profile = profile.name,
            .title = profile.title,
            .notes = profile.notes,
            .warnings = profile.warnings,
            .accounts = std::move(found.accounts),
            .account = account.empty() ? found.default_account : account,
            .modules = module_system_kind(current_environment()),
            .rsync = on_path("rsync"),
            .queues = std::move(found.queues),
            .site = std::move(found.site)};
}

}  // namespace ferry
