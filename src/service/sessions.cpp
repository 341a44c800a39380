#include "service/sessions.hpp"

#include <unistd.h>

#include "plan/packing.hpp"
#include "repair/open_run.hpp"
#include "scheduler/job_script.hpp"
#include "service/binaries.hpp"
#include "service/control.hpp"
#include "service/trials.hpp"
#include "software/support.hpp"
#include "util/process.hpp"
#include "util/pseudo_terminal.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

// Torque takes nothing but a file's name for an interactive job's command.
std::string attendant_of(const std::string& directory) { return support_folder(directory) + "/bin/attend"; }

// The same run, for one task, with a copy of its own.
Spec stand_in_for(const RunHandle& run, const DebugWish& wish, const std::string& directory) {
    auto spec = run.spec;
    spec.stands_for = {spec.number, static_cast<TaskId>(wish.task), spec.tasks};
    spec.uid = wish.uid;
    spec.number = wish.number;
    spec.name = "debug";
    spec.tasks = 1;
    spec.calls = false;
    spec.created = calendar_time();
    if (!spec.has_copy()) spec.dependencies.clear();
    for (auto* path : {&spec.project, &spec.workdir, &spec.script, spec.words.data()}) {
        const auto inside = path_below(*path, run.directory.path());
        if (inside && inside->starts_with("calls/")) continue;
        if (inside && (!inside->starts_with("script/") || wish.how.script)) *path = join_path(directory, *inside);
    }
    return spec;
}

// False if there is no debugger to use but gdb, which may have to be loaded.
bool use_interpreters_debugger(Spec& spec) {
    const auto is_rscript = [](const std::string& word) { return base_name(word) == "Rscript"; };
    const auto script =
        std::ranges::find_if(spec.words, [](const auto& word) { return lowercase(word).ends_with(".r"); });
    const bool is_r_command = spec.launcher.empty() && is_rscript(spec.words[0]) && script != spec.words.end();
    if (is_r_command) spec.words.erase(spec.words.begin(), script);
    if (is_r_command || spec.launcher_name == "batch" || std::ranges::any_of(spec.launcher, is_rscript)) {
        spec.launcher = {"bash", "{support}/debug_r.sh"};
    } else if (spec.launcher_name == "python" && !spec.launcher.empty()) {
        append(spec.launcher, {"-m", "pdb", "-c", "continue"});
    }
    return !spec.launcher.empty();
}

// Gives what the run's software changes, with what gdb needs.
Environment changes_for_gdb(const RunHandle& run, const Setup& setup) {
    const auto& terms = run.ledger().terms();
    auto changes = run.directory.read_environment(terms.software.changes_file);
    if (!terms.software.wrapper.empty()) return changes;
    auto before = with_assignments(run.directory.read_environment(terms.environment_file), terms.env);
    for (const auto& [name, value] : changes) before[name] = value;
    Toolbox toolbox(before, tool_orders(setup, Settings({})));
    const Launcher gdb{.name = "gdb", .program = "gdb", .modules = {"gdb"}};
    if (!toolbox.provide(gdb)) throw toolbox.why_missing(gdb);
    for (const auto& [name, value] : toolbox.environment()) {
        if (value != value_of(before, name)) changes[name] = value;
    }
    return changes;
}

void create_debug_run(const RunHandle& run, const DebugWish& wish, const RunDirectory& directory) {
    const auto& earlier = run.ledger().terms();
    const auto setup = setup_for_resume(run, wish.how);
    auto spec = stand_in_for(run, wish, directory.path());
    auto terms = arrange(setup, layers_for_resume(run, wish.how, setup, directives_for_resume(run, wish.how, setup)),
                         parent_of(directory.path()), Freshness::recent, {earlier.job_script, SessionKind::terminal})
                     .terms;
    if (terms.spread.ranks > 0) terms.spread.start = earlier.spread.start;
    terms.software = earlier.software;
    terms.software.r_words = 0;
    const bool needs_gdb = !use_interpreters_debugger(spec);
    const bool traces_ranks = needs_gdb && terms.spread.start == Start::each_rank;
    if (needs_gdb) spec.launcher = {"bash", "{support}/debug_program.sh"};
    if (traces_ranks) {
        spec.launcher = {"bash", "{support}/debug_rank.sh", traces_folder(directory.path()),
                         std::to_string(terms.spread.ranks)};
    }
    const auto changes =
        needs_gdb ? changes_for_gdb(run, setup) : run.directory.read_environment(earlier.software.changes_file);
    const auto support = support_folder(directory.path());
    spec.launcher = with_support(spec.launcher, support);
    directory.create(spec, run.directory.read_rows());
    if (spec.trial) lay_out_trial(spec, directory.path());
    write_support(spec.launcher, support);
    write_support({support + "/debug.R"}, support);
    write_helpers(support, terms);
    if (traces_ranks) make_folders(traces_folder(directory.path()));
    if (wish.how.script) store_script(spec, *wish.how.script);
    if (spec.has_copy()) {
        auto shipment = wish.how.shipment;
        if (shipment.snapshot.empty()) shipment = earlier_shipment(run);
        plan_copy(directory.path(), spec, shipment, {}, terms.copy);
    }
    terms.software.changes_file = directory.save_environment(changes);
    terms.environment_file = directory.save_environment(run.directory.read_environment(earlier.environment_file));
    install_program(terms.program);
    log_beginning(directory, {terms, 1, false, spec.created});
}

}  // namespace

void log_beginning(const RunDirectory& directory, const event::Begin& begin) {
    Events events{begin};
    if (begin.terms.session == SessionKind::terminal) {
        Ledger ledger;
        ledger.apply(events);
        const event::Intent intent{.shape = pack(ledger, 0).orders.at(0).shape};
        const JobRequest request{.terms = &begin.terms, .directory = directory.path(), .intent = intent};
        if (const auto refusal = request.misfit()) throw Error(Blame::cluster, refusal->message, refusal->advice);
        write_program(attendant_of(directory.path()),
                      "#!/bin/sh\nexec " + shell_line({begin.terms.program, "_job", directory.path(), "0"}) + "\n");
        events.emplace_back(intent);
    }
    ClaimLog(directory, real_clock()).transact([&](const Ledger& /*empty*/) { return events; });
}

int ask_for_terminal(const std::string& directory, bool x11) {
    const auto run = open_run(directory, 0);
    const auto* batch = run ? run->ledger().batch(0) : nullptr;
    if (batch == nullptr) throw Error(Blame::cluster, "the session has ended before it began", "the same again");
    if (x11 && variable("DISPLAY").empty()) {
        throw Error(Blame::cluster, "--x11 finds no display on " + run->spec.cluster,
                    "log in again from where DISPLAY is set (ferry logout, or ssh -X); the site's sshd must allow X11");
    }
    auto environment = run->directory.read_environment(run->ledger().terms().environment_file);
    for (const auto* name : kTerminalVariables) {
        environment.erase(name);
        if (!variable(name).empty()) environment[name] = variable(name);
    }
    const bool has_terminal = isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
    const auto line = run->scheduler->terminal_line(Repairer(*run).request_for(0, batch->intent),
                                                    {attendant_of(directory)}, {has_terminal, x11});
    if (chdir(directory.c_str()) != 0) throw SystemError("enter " + directory);
    if (!has_terminal && run->spec.scheduler == "pbs") return run_on_pseudo_terminal(line, environment, "qsub: ");
    // Over ssh, only this end sees a Ctrl-C, and the scheduler's status does not tell of it.
    if (variable("SSH_TTY").empty()) return become(line, environment);
    catch_signals({SIGINT});
    const int status = run_in_foreground(line, environment);
    return signal_is_pending(SIGINT) ? 128 + SIGINT : status;
}

std::unique_ptr<RunHandle> begin_debugging(const RunHandle& run, const DebugWish& wish) {
    const RunDirectory directory(real_disk(), debug_directory(run.directory.path(), wish.uid));
    try {
        create_debug_run(run, wish, directory);
        return open_run(directory.path(), 0);
    } catch (const Error&) {
        remove_run(directory.path());
        throw;
    }
}

}  // namespace ferry
