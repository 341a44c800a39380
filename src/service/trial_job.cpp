#include "service/trial_job.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "repair/open_run.hpp"
#include "service/binaries.hpp"
#include "service/complaints.hpp"
#include "service/control.hpp"
#include "service/logs.hpp"
#include "service/places.hpp"
#include "service/submit.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr Seconds kPatience = 10 * kMinute;

RunRequest trial_request(const Setup& setup) {
    RunRequest request{.uid = new_uid(),
                       .setup = setup,
                       .typed = {{"cpus", {"1"}},
                                 {"mem", {"100M"}},
                                 {"time", {"1m"}},
                                 {"mail", {}},
                                 {"notify", {}},
                                 {"gpus", {}},
                                 {"ranks", {}},
                                 {"nodes", {}},
                                 {"spawn", {}}},
                       .name = "doctor"};
    const auto workspace = workspace_for(setup, layers_for(setup));
    request.workdir = request.project = workspace;
    request.in = workspace;
    request.words = {program_path_in(workspace), kProbeCommand, run_directory_for(request, workspace)};
    install_program(request.words[0]);
    return request;
}

Finding judge_rules(Watch& watch) {
    TaskTable table(watch);
    std::string said;
    LogCursor cursor;
    follow_logs(table, RangeSet(1, 1), 0, cursor, [&](Stream /*stream*/, std::string_view bytes) { said += bytes; });
    const auto& run = watch.run();
    const auto& rules = run.ledger().site().rules;
    Strings found;
    Strings settings;
    for (const auto& [key, allowed, words] :
         {std::tuple{"home_writable", rules.home_writable, "the home folder is read-only in jobs"},
          {"jobs_can_submit", rules.jobs_can_submit, "jobs cannot submit jobs"}}) {
        if (!allowed || !contains(said, key)) continue;
        found.emplace_back(words);
        settings.push_back(fmt::format("`{} = false`", key));
    }
    if (found.empty()) return {"rules", Health::ok, "the job met no rule that ferry does not know of"};
    return {"rules", Health::warning, join(found, ", and "),
            fmt::format("set {} under [cluster.{}]", join(settings, " and "), run.spec.cluster)};
}

void follow_trial(Watch& watch, const Findings& tell, const std::function<bool(const std::string&)>& waiting) {
    const auto deadline = real_clock().now() + kPatience;
    for (watch.hold_off_listing(); !watch.is_over(); watch.refresh()) {
        const auto why = watch.status().waiting_reason;
        if (!waiting(why) || real_clock().now() > deadline) {
            return tell({"job", Health::warning, "it was accepted, but has not run: " + why,
                         "again when the queue is shorter"});
        }
        real_clock().sleep(std::max(watch.pace(), 0.1));
    }
    const auto status = watch.status();
    if (status.state == State::done) {
        tell({"job", Health::ok, "it ran, and ended after " + format_span(status.elapsed)});
        return tell(judge_rules(watch));
    }
    const auto complaints = complaints_about(watch);
    tell(
        {"job", Health::error, complaints.empty() ? "it failed" : complaints.back().what,
         "check that compute nodes can write and run programs in the workspace, or set `workspace` to where they can"});
}

}  // namespace

void try_job(const Setup& setup, const Findings& tell, const std::function<bool(const std::string& why)>& waiting) {
    attempt_check("job", tell, [&] {
        const auto request = trial_request(setup);
        Proposal proposal(request, std::make_shared<Preparation>(request), Freshness::recent);
        Watch watch(proposal.submit(0, {}, waiting, [](const std::string& /*note*/) {}));
        attempt_check("job", tell, [&] { follow_trial(watch, tell, waiting); });
        cancel_runs({{proposal.directory()}});
        remove_tree(proposal.directory());
    });
}

int run_probe(const std::string& directory) {
    std::string barred;
    const auto probe = home_folder() + "/.ferry-probe-" + to_hex(random_number());
    try {
        File::create(probe);
        remove_tree(probe);
    } catch (const SystemError& error) {
        if (!error.disk_full()) barred += "home_writable\n";
    }
    const auto run = open_run(directory, 0);
    if (!run) return 1;
    const auto& batches = run->ledger().batches;
    const auto own = std::ranges::find(batches, Role::worker, [](const Batch& batch) { return batch.intent.role; });
    if (own == batches.end()) return 1;
    const auto refusal = run->scheduler->rehearse(Repairer(*run).request_for(own->id, own->intent));
    if (refusal && refusal->objection == Objection::other) barred += "jobs_can_submit\n";
    write_all(STDOUT_FILENO, barred, "to standard output");
    return 0;
}

}  // namespace ferry
