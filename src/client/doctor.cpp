#include "client/doctor.hpp"

#include "client/link.hpp"
#include "client/program.hpp"
#include "remote/globus.hpp"
#include "service/places.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

bool examine_this_machine(const Strings& clusters, const std::string& project, const Findings& tell) {
    bool uses_globus = false;
    const bool readable = attempt_check("settings", tell, [&] {
        const SettingsFiles files(project);
        for (const auto& name : clusters) uses_globus |= !files.for_cluster(name).text("globus_endpoint").empty();
        all_profiles({});
        tell({"settings", Health::ok, "the project is " + project});
    });
    const auto if_missing = std::ranges::all_of(clusters, means_this_machine) ? Health::warning : Health::error;
    tell(check_program("ssh", "ssh", if_missing, "install OpenSSH's client"));
    tell(check_program("rsync", "rsync", if_missing, "install rsync"));
    if (uses_globus) {
        const auto trouble = globus_trouble();
        tell(trouble ? Finding{"globus", Health::error, *trouble, "install globus-cli, then: globus login"}
                     : Finding{"globus", Health::ok, "logged in"});
    }
    return readable;
}

bool reach(Link& link, const Findings& tell) {
    return attempt_check("connection", tell,
                         [&] {
                             link.persist([] {});
                             tell({"connection", Health::ok, "logged in to " + link.record().host});
                         }) &&
           attempt_check("program", tell, [&] {
               const auto machine = check_machine(*link.connection(), link.settings());
               link.ask(op::Look{});
               tell({"program", Health::ok, "ferry starts on " + machine});
           });
}

}  // namespace

void examine(const std::string& cluster, bool with_job, const Diagnosis& tell, Dialogue& dialogue) {
    if (!cluster.empty() && !means_this_machine(cluster)) read_cluster(cluster);
    auto clusters = cluster.empty() ? added_clusters() : Strings{cluster};
    if (cluster.empty()) clusters.insert(clusters.begin(), scheduler_of_this_machine());
    const auto project = current_project();
    if (!examine_this_machine(clusters, project, [&](const Finding& finding) { tell("local", finding); })) return;
    for (const auto& name : clusters) {
        if (signal_is_pending(SIGINT)) return;
        const Findings report = [&](const Finding& finding) { tell(name, finding); };
        attempt_check("connection", report, [&] {
            Link link(name, project);
            if (link.is_remote() && !reach(link, report)) return;
            if (with_job) catch_signals({SIGINT});  // so that the job is cancelled
            link.ask(op::Checkup{link.setup(), with_job}, [&](const Notice& notice) {
                if (const auto* finding = std::get_if<Finding>(&notice)) report(*finding);
                dialogue.listener()(notice);
            });
        });
    }
}

}  // namespace ferry
