#include "service/resume.hpp"

#include <fmt/core.h>

#include "plan/lessons.hpp"
#include "plan/packing.hpp"
#include "plan/tunables.hpp"
#include "repair/open_run.hpp"
#include "service/binaries.hpp"
#include "software/support.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

Error just_resumed(const Spec& spec) {
    return bad_input(fmt::format("run {} has just been resumed", spec.number),
                     fmt::format("ferry wait {}", spec.number));
}

Choices typed_so_far(const RunHandle& run, const Resumption& asked) {
    auto choices = run.ledger().terms().typed;
    overlay(choices, asked.typed);
    return choices;
}

std::string snapshot_for(const RunHandle& run, const Resumption& asked) {
    return asked.shipment.snapshot.empty() ? run.ledger().terms().copy.snapshot : asked.shipment.snapshot;
}

Choices profile_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup) {
    return asked.setup || !run.spec.origin ? profile_for(setup).choices : run.ledger().terms().profile;
}

void require_resumable(const Spec& spec, const Terms& terms) {
    if (terms.session) {
        throw bad_input(fmt::format("run {} was interactive, and cannot be resumed", spec.number),
                        "ferry " + spec.name);
    }
    if (spec.trial)
        throw bad_input(fmt::format("run {} was a trial, and cannot be resumed", spec.number), "ferry estimate again");
    if (terms.linger > 0) {
        throw bad_input(fmt::format("run {} served an R session's futures, and cannot be resumed", spec.number),
                        "make those futures again");
    }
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
    if (!run.ledger().terms().job_script) return {};
    const auto path = path_as_sent(run.spec, snapshot_for(run, asked), run.spec.script);
    const auto script = asked.script ? asked.script : read_script(path);
    return directives_in(plain_head(script.value_or(ScriptFile())), base_name(path), setup,
                         profile_for_resume(run, asked, setup), typed_so_far(run, asked), true);
}

Layers layers_for_resume(const RunHandle& run, const Resumption& asked, const Setup& setup,
                         const Directives& directives) {
    return checked_layers({profile_for_resume(run, asked, setup), setup.settings,
                           directed(directives, setup.settings, typed_so_far(run, asked))},
                          asked.typed);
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
    require_resumable(spec, ledger.terms());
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
    terms.software = provision->settle(run.directory, snapshot_for(run, asked), tell);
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
        throw run_refused(spec.cluster, refusal->message, refusal->advice);
    }
    for (const auto& note : made.notes) tell(note);
}

}  // namespace ferry
