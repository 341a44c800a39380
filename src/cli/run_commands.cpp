// run, wait and resume: the commands that stay with a run until it ends.
#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "service/logs.hpp"
#include "service/runs.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

RunRequest request_from(const Arguments& arguments) {
    RunRequest request{.words = arguments.operands,
                       .cluster = arguments.value("on").value_or(""),
                       .name = arguments.value("name"),
                       .typed = arguments.choices()};
    request.words.insert(request.words.end(), arguments.after_dashes.begin(), arguments.after_dashes.end());
    for (const auto& [name, value] : arguments.options) {
        if (name == "each") request.sources.push_back({Source::Kind::each, value});
        if (name == "table") request.sources.push_back({Source::Kind::table, value});
        if (name == "commands") request.sources.push_back({Source::Kind::commands, value});
        if (name == "after") request.after.emplace_back(After::success, value);
        if (name == "after-any") request.after.emplace_back(After::any, value);
        if (name == "after-each") request.after.emplace_back(After::each, value);
    }
    return request;
}

void show_plan(const Proposal& proposal) {
    const auto& spec = proposal.spec();
    print_data(fmt::format("{} on {}. Nothing was submitted.\n", counted(spec.tasks, "task"), spec.cluster));
    print_data(fmt::format("Task 1 runs: {}\n", printable(shell_line(proposal.first_command()))));
    for (const auto& line : proposal.explanation()) print_data(line + "\n");
    if (spec.scheduler == "local") return;
    for (const auto& submission : proposal.submissions()) {
        print_data(fmt::format("\n{} <<'END'\n{}END\n", printable(shell_line(submission.command)), submission.script));
    }
}

KeepTrying patient_until_interrupted() {
    return [told = std::string()](const std::string& trouble) mutable {
        if (!trouble.empty() && std::exchange(told, trouble) != trouble) {
            say("The scheduler gave no clear answer, so ferry is checking and will try again. It said: " +
                printable(trouble));
        }
        return !signal_is_pending(SIGINT);
    };
}

void say_how_to_return(const RunStatus& status) {
    say(fmt::format("  follow it:  ferry wait {0}\n  stop it:    ferry cancel {0}", status.id));
}

int conclude(Watch& watch, bool json) {
    const auto status = watch.status();
    if (json) print_data(to_json(status) + "\n");
    const bool done = status.state == State::done;
    say(fmt::format("{} {} after {}: {}", title_of(status),
                    paint(name_of(status.state), done ? Colour::green : Colour::red), format_span(status.elapsed),
                    progress_of(status)));
    for (const auto& warning : warnings_about(watch.run())) print_errors(error_text(warning, "", "warning:"));
    for (const auto& complaint : complaints_about(watch)) say_error(complaint.what, complaint.next_step);
    if (done && status.tasks.total > 1 && !json) say(fmt::format("  their output: ferry logs {}", status.id));
    return done ? 0 : kExitFailed;
}

// Output from attempts before `since` is not shown again.
int attach(Watch& watch, const Arguments& arguments, EntryNumber since) {
    const bool json = arguments.has("json");
    const bool streams = !json && watch.run().spec.tasks == 1;
    std::optional<TaskTable> table;
    std::optional<LogFollower> follower;
    if (streams) follower.emplace(table.emplace(watch), RangeSet(1, 1), since);
    Progress progress(streams);
    bool mid_line = false;
    for (; !signal_is_pending(SIGINT); sleep_until_signal(watch.pace())) {
        watch.refresh();
        if (table && follower) {
            table->update();
            follower->advance([&](Stream stream, std::string_view bytes) {
                progress.clear();
                if (!signal_is_pending(SIGINT)) relay(stream, bytes);
                if (stream == Stream::errors || isatty(STDOUT_FILENO) == 1) mid_line = !bytes.ends_with('\n');
            });
            flush_data();
        }
        if (watch.is_over()) {
            progress.clear();
            if (mid_line) say("");
            return conclude(watch, json);
        }
        progress.show(watch.status());
    }
    progress.clear();
    const auto status = watch.status();
    if (json) print_data(to_json(status) + "\n");
    say(fmt::format("Detached; {} goes on.", title_of(status)));
    say_how_to_return(status);
    return kExitDetached;
}

int follow_or_detach(std::unique_ptr<RunHandle> run, const Arguments& arguments, EntryNumber since) {
    Watch watch(std::move(run));
    watch.hold_off_listing();
    const auto status = watch.status();
    const auto count = status.tasks.total - (since > 0 ? status.tasks.done : 0);
    say(fmt::format("{}: {} on {}", title_of(status), counted(count, "task"), status.cluster));
    if (!arguments.has("detach")) return attach(watch, arguments, since);
    if (arguments.has("json")) print_data(to_json(status) + "\n");
    say_how_to_return(status);
    return 0;
}

}  // namespace

int run_command_line(const Arguments& arguments) {
    Proposal proposal(request_from(arguments));
    for (const auto& note : proposal.notes()) say(note);
    if (arguments.has("dry-run")) {
        arguments.has("json") ? print_data(to_json(proposal) + "\n") : show_plan(proposal);
        if (const auto refusal = proposal.rehearse()) {
            print_errors(
                error_text("the scheduler would refuse this:\n" + refusal->message, refusal->advice, "warning:"));
        }
        return 0;
    }
    catch_signals({SIGINT});  // a submission is never left half made
    return follow_or_detach(proposal.submit(patient_until_interrupted()), arguments, 0);
}

int wait_command(const Arguments& arguments) {
    Watch watch(open_registered(named_run(arguments, "wait")));
    catch_signals({SIGINT});
    return attach(watch, arguments, 0);
}

int resume_command(const Arguments& arguments) {
    const auto typed = arguments.choices();
    auto run = open_registered(named_run(arguments, "resume"));
    const auto since = run->ledger().length;
    if (!run->ledger().succeeded()) {
        catch_signals({SIGINT});
        for (const auto& note : resume(*run, typed, patient_until_interrupted())) say(note);
        return follow_or_detach(std::move(run), arguments, since);
    }
    const auto status = Watch(std::move(run)).status();
    if (arguments.has("json")) print_data(to_json(status) + "\n");
    say(title_of(status) + " is done, so there is nothing to resume");
    return 0;
}

}  // namespace ferry
