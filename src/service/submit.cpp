#include "service/submit.hpp"

#include <fmt/core.h>

#include "files/snapshots.hpp"
#include "model/command_template.hpp"
#include "plan/lessons.hpp"
#include "plan/packing.hpp"
#include "plan/tunables.hpp"
#include "repair/duties.hpp"
#include "repair/open_run.hpp"
#include "scheduler/job_script.hpp"
#include "service/calls.hpp"
#include "service/places.hpp"
#include "service/precedents.hpp"
#include "service/sessions.hpp"
#include "service/trials.hpp"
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

Layers checked(Layers layers, const Choices& typed) {
    check_together(typed, layers.all);
    return layers;
}

// A project's settings may name modules, and still be tried on a laptop that has none.
Settings without_idle_modules(const Setup& setup, const Settings& settings, const Choices& typed) {
    auto choices = settings.choices();
    const bool is_laptop =
        setup.scheduler == "local" && !setup.is_remote() && module_system_kind(task_environment(settings)).empty();
    if (is_laptop && !typed.contains("modules")) choices.erase("modules");
    return Settings(std::move(choices));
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

Error refused(const std::string& cluster, const Refusal& refusal) {
    return {Blame::cluster, fmt::format("{} did not accept the run:\n{}", cluster, refusal.message), refusal.advice};
}

Error over_budget(const Ledger& ledger) {
    return bad_input(fmt::format("a --budget of {:.4g} core hours leaves no room for a job; {:.4g} are spent",
                                 ledger.terms().budget / kHour, ledger.billed / kHour),
                     "a larger --budget; a cluster's shortest job is one minute");
}

void discard(RunHandle& run) {
    Strings jobs;
    for (const auto& seat : run.ledger().seats) {
        if (!seat.job.empty()) jobs.push_back(seat.job);
    }
    if (!jobs.empty()) run.scheduler->cancel(jobs);
}

Error just_resumed(const Spec& spec) {
    return bad_input(fmt::format("run {} has just been resumed", spec.number),
                     fmt::format("ferry wait {}", spec.number));
}

Choices typed_so_far(const RunHandle& run, const Resumption& asked) {
    auto choices = run.ledger().terms().typed;
    overlay(choices, asked.typed);
    return choices;
}

Choices profile_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup) {
    return asked.setup || !run.spec.origin ? profile_for(setup).choices : run.ledger().terms().profile;
}

// An epoch that has ended, or can no longer write, is closed first; a live one is refused.
void close_old_epoch(RunHandle& run) {
    const auto& ledger = run.ledger();
    if (ledger.epoch.closed) return;
    Repairer repairer(run);
    repairer.list(real_clock().now());
    repairer.tend();
    const auto patience = ledger.site().cache_time + 2 * tunable::kFinishGrace;
    if (!ledger.accepts_work() && stop_and_wait(run, {}, patience)) return;
    throw bad_input(fmt::format("run {} is still {}", run.spec.number, name_of(state_of(ledger))),
                    fmt::format("ferry wait {0}, or ferry cancel {0}", run.spec.number));
}

}  // namespace

// A run that was typed here reads this machine's settings again. One from a laptop keeps those that it came with,
// unless new ones come.
Setup setup_for_resume(const RunHandle& run, const Resumption& asked) {
    const auto& spec = run.spec;
    if (asked.setup && spec.origin) return *asked.setup;
    return {.cluster = spec.cluster,
            .scheduler = spec.scheduler,
            .settings = spec.origin ? run.ledger().terms().settings
                                    : SettingsFiles(spec.project).for_cluster(spec.cluster).choices()};
}

Directives directives_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup) {
    const auto& spec = run.spec;
    if (!run.ledger().terms().job_script) return {};
    auto path = spec.script;
    if (const auto inside = spec.has_copy() ? path_below(tidy_path(path), spec.project) : std::nullopt) {
        const auto& sent = asked.shipment.snapshot;
        path = join_path((sent.empty() ? run.ledger().terms().copy.snapshot : sent) + "/files", *inside);
    }
    const auto script = asked.script ? asked.script : read_script(path);
    return directives_in(plain_head(script.value_or(ScriptFile())), base_name(path), setup,
                         profile_for_resume(run, asked, setup), typed_so_far(run, asked), true);
}

Layers layers_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup,
                         const Directives& directives) {
    return checked({profile_for_resume(run, asked, setup), setup.settings,
                    directed(directives, setup.settings, typed_so_far(run, asked))},
                   asked.typed);
}

Preparation::Preparation(const RunRequest& request)
    : profile(profile_for(request.setup)),
      directives(directives_for(request, profile.choices)),
      layers(checked(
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
    for (const auto& more : {preparation_->profile.warnings, draft_.notes, preparation_->provision.take_notes()}) {
        notes.insert(notes.end(), more.begin(), more.end());
    }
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

Strings Proposal::first_command() const {
    Parameters parameters(spec().axes, [&](auto offset, auto length) { return draft_.rows.substr(offset, length); });
    return CommandTemplate(spec()).fill(1, parameters.of(1));
}

std::optional<Refusal> Proposal::rehearse(const JobRequest& request) const {
    return arrangement_.scheduler->rehearse(request);
}

std::unique_ptr<RunHandle> Proposal::submit(std::uint32_t number, const Shipment& shipment,
                                            const KeepTrying& keep_trying, const Provision::Tell& tell) {
    // A dependant submits no worker yet, and a refusal should not wait for the weekend.
    if (!spec().dependencies.empty()) {
        if (const auto refusal = rehearse()) {
            throw refused(spec().cluster, *refusal);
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
        throw refused(spec().cluster, *refusal);
    }
    return run;
}

std::unique_ptr<Provision> provision_for_resume(const RunHandle& run, const Resumption& asked) {
    const auto& spec = run.spec;
    if (asked.typed.contains("with"))
        throw bad_input("a run keeps the launcher that it began with", "a new run, with --with");
    const auto& saving = run.ledger().terms().checkpoint;
    if (const auto method = Settings(asked.typed).text("checkpoint");
        saving && !method.empty() && method != name_of(saving->method)) {
        throw bad_input("a run keeps its way to checkpoint", "a new run");
    }
    const auto setup = setup_for_resume(run, asked);
    const auto settings =
        without_idle_modules(setup, layers_for_resume(run, asked, setup, directives_for_resume(run, asked, setup)).all,
                             typed_so_far(run, asked));
    const auto& earlier = run.ledger().terms().software;
    auto clues = asked.clues;
    if (!asked.setup) clues.requirements = earlier.requirements;
    auto provision = std::make_unique<Provision>(setup, settings, parent_of(run.directory.path()), clues, &earlier);
    const auto& first = spec.launcher.empty() ? spec.words.at(0) : spec.launcher[0];
    auto launcher = provision->launchers().for_program(first, spec.launcher_name);
    if (spec.launcher.empty()) launcher.prepare.clear();
    // A #! line names its own program.
    if (with_support(launcher.command, support_folder(run.directory.path())) != spec.launcher) launcher.program = first;
    launcher.command = spec.launcher;
    const auto finder = provision->finder(spec);
    if (!finder.provide(launcher) && !spec.launcher.empty()) throw finder.why_missing(launcher);
    provision->aim_at(spec, launcher, asked.script);
    return provision;
}

void resume(RunHandle& run, const Resumption& asked, std::unique_ptr<Provision> provision,
            const KeepTrying& keep_trying, const Provision::Tell& tell) {
    const auto& ledger = run.ledger();
    const auto& spec = run.spec;
    const auto setup = setup_for_resume(run, asked);
    if (ledger.terms().session) {
        throw bad_input(fmt::format("run {} was interactive, and cannot be resumed", spec.number),
                        "ferry " + spec.name);
    }
    if (spec.trial)
        throw bad_input(fmt::format("run {} was a trial, and cannot be resumed", spec.number), "ferry estimate again");
    if (ledger.terms().linger > 0) {
        throw bad_input(fmt::format("run {} served an R session's futures, and cannot be resumed", spec.number),
                        "make those futures again");
    }
    const auto directives = directives_for_resume(run, asked, setup);
    const auto layers = layers_for_resume(run, asked, setup, directives);
    close_old_epoch(run);
    if (ledger.succeeded()) return;
    if (!spec.script.empty() && !spec.has_copy() && !asked.script && !path_exists(spec.script)) {
        throw bad_input("the run's script, " + printable(spec.script) + ", is gone", "put it back");
    }

    if (!provision) provision = provision_for_resume(run, asked);
    auto made = arrange(setup, layers, parent_of(run.directory.path()), Freshness::fresh,
                        {directives.script ? directives.script : ledger.terms().job_script});
    auto& terms = made.terms;
    append(made.notes, directives.notes);
    if (terms.uses_dmtcp())
        made.notes.emplace_back("A task that has a checkpoint goes on with its program as it was, without your edits.");
    provision->provide_for_ranks(terms);
    terms.typed = typed_so_far(run, asked);
    if (spec.origin) terms.settings = setup.settings;
    if (is_timed(ledger)) terms.remembered_task_time = ledger.epoch.timing.mean();
    for (const auto& parent : spec.dependencies) {
        ClaimLog log(RunDirectory(real_disk(), parent.directory), real_clock());
        log.catch_up();
        terms.parents_seen.push_back(log.ledger().length);
    }
    auto next = ledger;
    next.apply(Events{event::Begin{terms, spec.tasks}});
    const bool spent = ledger.epoch.stop && ledger.epoch.stop->reason == StopReason::budget;
    const bool unchanged = spent && terms.budget > 0 && terms.budget <= ledger.terms().budget;
    if (const auto packing = pack(next, 0); unchanged || (packing.over_budget && packing.orders.empty())) {
        throw over_budget(next);
    }
    install_program(terms.program);
    run.directory.renew_spare();
    auto lock = hold_copy_still(run);
    if (!ledger.epoch.closed) throw just_resumed(spec);
    if (asked.script) store_script(spec, *asked.script);
    const auto& sent = asked.shipment.snapshot;
    terms.software = provision->settle(run.directory, sent.empty() ? ledger.terms().copy.snapshot : sent, tell);
    if (spec.has_copy()) renew_copy(run, asked.shipment, terms.copy);
    write_helpers(support_folder(run.directory.path()), terms);
    terms.environment_file = run.directory.save_environment(made.environment);
    const bool begun = run.log.transact([&](const Ledger& now) {
        return now.epoch.closed ? Events{event::Begin{terms, spec.tasks, false, calendar_time()}} : Events();
    });
    lock.close();
    if (!begun) throw just_resumed(spec);
    connect_scheduler(run);
    if (const auto refusal = launch(run, keep_trying)) {
        stop_and_wait(run, {StopReason::refused, refusal->message}, tunable::kFinishGrace);
        throw refused(spec.cluster, *refusal);
    }
    for (const auto& note : made.notes) tell(note);
}

}  // namespace ferry
