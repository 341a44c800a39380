#include "service/submit.hpp"

#include <fmt/core.h>

#include "files/snapshots.hpp"
#include "model/command_template.hpp"
#include "plan/packing.hpp"
#include "repair/open_run.hpp"
#include "scheduler/job_script.hpp"
#include "service/binaries.hpp"
#include "service/calls.hpp"
#include "service/precedents.hpp"
#include "service/sessions.hpp"
#include "service/trials.hpp"
#include "software/support.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

// What was typed together must agree. A setting's ceiling simply gives way to a typed limit.
void check_together(const Choices& typed, const Settings& all) {
    const Settings options(typed);
    for (const std::string name : {"mem", "time"}) {
        const auto ceiling = options.amount("max_" + name);
        if (ceiling && all.amount(name) > ceiling) {
            throw bad_input(fmt::format("--max-{0} is below --{0}", name), fmt::format("a larger --max-{}", name));
        }
    }
    if (typed.contains("fetch") && typed.contains("no_fetch")) {
        throw bad_input("--fetch and --no-fetch contradict each other", "one of them");
    }
    for (const auto& glob : all.list("fetch")) {
        if (!glob.starts_with('/')) continue;
        throw bad_input("--fetch " + in_quotes(glob) + " is a full path",
                        "a pattern relative to where the tasks start");
    }
    if ((typed.contains("checkpoint_warning") || typed.contains("checkpoint_every")) &&
        all.text("checkpoint").empty()) {
        throw bad_input("--checkpoint-warning and --checkpoint-every need a method", "--checkpoint signal or dmtcp");
    }
    if (typed.contains("mail_on") && all.text("mail").empty()) {
        throw bad_input("--mail-on needs an address", "--mail ADDRESS");
    }
}

bool starts_ranks_itself(const Spec& spec) {
    const auto program = base_name(spec.words.at(0));
    return program == "srun" || starts_with_any(program, {"mpirun", "mpiexec"});
}

std::string fingerprint_of(const Spec& spec, const Strings& typed_words) {
    if (spec.trial) return spec.uid;  // it is no run of the script to learn from
    if (spec.calls) return spec.uid;  // every such run has the same command
    const auto names = parameter_names(spec.axes);
    // A copy's paths are different for every run.
    auto text = spec.origin ? join_path(spec.origin->project, spec.origin->folder) : spec.workdir;
    text += shell_line(spec.origin ? typed_words : spec.words) + shell_line(names);
    if (std::ranges::any_of(spec.axes, &Axis::holds_commands)) text += spec.name;
    return to_hex(hash_of(text));
}

void discard(RunHandle& run) {
    Strings jobs;
    for (const auto& seat : run.ledger().seats) {
        if (!seat.job.empty()) jobs.push_back(seat.job);
    }
    if (!jobs.empty()) run.scheduler->cancel(jobs);
}

}  // namespace

Layers checked_layers(Layers layers, const Choices& typed) {
    check_together(typed, layers.all);
    return layers;
}

Settings without_idle_modules(const Setup& setup, const Settings& settings, const Choices& typed) {
    auto choices = settings.choices();
    const bool is_laptop =
        setup.scheduler == "local" && !setup.is_remote() && module_system_kind(task_environment(settings)).empty();
    if (is_laptop && !typed.contains("modules")) choices.erase("modules");
    return Settings(std::move(choices));
}

Error run_refused(const std::string& cluster, const std::string& message, const std::string& advice) {
    return {Blame::cluster, fmt::format("{} did not accept the run:\n{}", cluster, message), advice};
}

Error over_budget(const Ledger& ledger) {
    return bad_input(fmt::format("a --budget of {:.4g} core hours leaves no room for a job; {:.4g} are spent",
                                 ledger.terms().budget / kHour, ledger.billed / kHour),
                     "a larger --budget; a cluster's shortest job is one minute");
}

Preparation::Preparation(const RunRequest& request)
    : profile(profile_for(request.setup)),
      directives(directives_for(request, profile.choices)),
      layers(checked_layers(
          {profile.choices, request.setup.settings, directed(directives, request.setup.settings, request.typed)},
          request.typed)),
      workspace(workspace_for(request.setup, layers)),
      provision(request.setup, without_idle_modules(request.setup, layers.all, request.typed), workspace,
                request.clues),
      draft(draft_run(request, directives, workspace, provision)) {}

Proposal::Proposal(const RunRequest& request, std::shared_ptr<Preparation> preparation, Freshness freshness)
    : preparation_(std::move(preparation)),
      trial_(request.trial),
      draft_(preparation_->draft),
      arrangement_(arrange(request.setup, preparation_->layers, preparation_->workspace, freshness,
                           {preparation_->directives.script, request.session})) {
    auto& notes = arrangement_.notes;
    append(notes, preparation_->profile.warnings);
    append(notes, draft_.notes);
    append(notes, preparation_->provision.take_notes());
    const auto& spec = draft_.spec;
    auto& terms = arrangement_.terms;
    if (!terms.site.rules.home_writable && is_in_home(spec.workdir)) {
        notes.push_back("Jobs here cannot write in the home folder, where the tasks start. Work in scratch space.");
    }
    if (const auto hub = preparation_->layers.all.text("jupyterhub");
        !hub.empty() && request.session == SessionKind::notebook) {
        notes.push_back("This site also has a JupyterHub, which needs no tunnel: " + printable(hub));
    }
    if (terms.spread.is_launched() && starts_ranks_itself(spec)) {
        throw bad_input(
            fmt::format("--ranks starts the ranks, so {} would start them all again in each", printable(spec.words[0])),
            "the program alone, as in: ferry run --ranks 4 -- ./solver; the setting mpi_launcher takes a launcher's "
            "options");
    }
    preparation_->provision.provide_for_ranks(terms);
    fingerprint_ = fingerprint_of(spec, request.words);
    if (request.carries_script) carried_ = request.script;
    terms.typed = request.typed;
    if (request.calls) {
        terms.linger = request.calls->linger;
        terms.typed = directed(preparation_->directives, request.setup.settings, request.typed);
    }
    terms.parents_seen = draft_.parents_seen;
    if (trial_) {
        set_trial_terms(*trial_, preparation_->layers.all, draft_, terms);
    } else {
        const auto [precedent, task_time] = remember(request, fingerprint_, spec.tasks, terms.site);
        terms.remembered_task_time = task_time;
        if (auto note = precedent ? follow(*precedent, preparation_->layers.all, spec.tasks, terms) : std::nullopt)
            notes.push_back(std::move(*note));
    }
    if (workers() == 0) throw over_budget(ready_ledger());
}

Ledger Proposal::ready_ledger() const {
    Ledger ledger;
    ledger.apply(Events{event::Begin{arrangement_.terms, spec().tasks}});
    return ledger;
}

std::vector<JobRequest> Proposal::first_requests() const {
    std::vector<JobRequest> requests;
    for (const auto& order : pack(ready_ledger(), arrangement_.terms.site.other_jobs).orders) {
        requests.push_back({&spec(),
                            &arrangement_.terms,
                            draft_.directory,
                            static_cast<EntryNumber>(1 + 2 * requests.size()),
                            {.shape = order.shape, .count = order.count}});
    }
    return requests;
}

unsigned Proposal::workers() const {
    unsigned count = 0;
    for (const auto& request : first_requests()) count += request.intent.count;
    return count;
}

Strings Proposal::explanation() const {
    const auto ledger = ready_ledger();
    return explain(ledger, pack(ledger, arrangement_.terms.site.other_jobs));
}

std::vector<PlannedSubmission> Proposal::submissions() const {
    std::vector<PlannedSubmission> planned;
    for (const auto& request : first_requests()) {
        planned.push_back({arrangement_.scheduler->command_for(request), job_script(request)});
    }
    return planned;
}

Strings Proposal::first_command() const { return CommandTemplate(spec()).fill(1, draft_.parameters().of(1)); }

std::optional<Refusal> Proposal::rehearse(const JobRequest& request) const {
    return arrangement_.scheduler->rehearse(request);
}

std::unique_ptr<RunHandle> Proposal::submit(std::uint32_t number, const Shipment& shipment,
                                            const KeepTrying& keep_trying, const Provision::Tell& tell) {
    // A dependant submits no worker yet, and a refusal should not wait for the weekend.
    if (!spec().dependencies.empty()) {
        if (const auto refusal = rehearse()) {
            throw run_refused(spec().cluster, refusal->message, refusal->advice);
        }
    }
    install_program(arrangement_.terms.program);
    draft_.spec.number = number;
    try {
        return create_and_launch(shipment, keep_trying, tell);
    } catch (const Error&) {
        remove_tree(draft_.directory);
        if (spec().has_copy()) Snapshots::take_back_user(shipment.snapshot, spec().uid);
        throw;
    }
}

std::unique_ptr<RunHandle> Proposal::create_and_launch(const Shipment& shipment, const KeepTrying& keep_trying,
                                                       const Provision::Tell& tell) {
    const RunDirectory directory(real_disk(), draft_.directory);
    if (trial_) choose_trial(*trial_, shipment.snapshot, draft_);
    directory.create(spec(), draft_.rows);
    if (trial_) lay_out_trial(spec(), directory.path());
    if (carried_) store_script(spec(), *carried_);
    if (spec().calls) move_inputs_in(directory.path());
    if (spec().has_copy()) plan_copy(directory.path(), spec(), shipment, {}, arrangement_.terms.copy);
    arrangement_.terms.software = preparation_->provision.settle(directory, shipment.snapshot, tell);
    arrangement_.terms.environment_file = directory.save_environment(arrangement_.environment);
    write_helpers(support_folder(directory.path()), arrangement_.terms);
    log_beginning(directory, {arrangement_.terms, spec().tasks, !spec().dependencies.empty(), spec().created});
    for (const auto& parent : spec().dependencies) {
        RunDirectory(real_disk(), parent.directory).add_dependant(spec().uid, directory.path());
    }
    auto run = open_run(directory.path(), 0);
    if (arrangement_.terms.session == SessionKind::terminal) return run;
    if (const auto refusal = launch(*run, keep_trying)) {
        discard(*run);
        throw run_refused(spec().cluster, refusal->message, refusal->advice);
    }
    return run;
}

}  // namespace ferry
