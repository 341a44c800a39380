// run, wait, resume and fetch: the commands that stay with a run until its results are home.
#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/choosing.hpp"
#include "client/history.hpp"
#include "client/start.hpp"
#include "service/places.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

void show_plan(const reply::Plan& plan, Link& link) {
    print_data(fmt::format("{} on {}. Nothing was submitted.\n", counted(plan.tasks, "task"), link.cluster()));
    print_data(fmt::format("Task 1 runs: {}\n", printable(shell_line(plan.first_command))));
    print_lines(plan.explanation);
    if (link.setup().scheduler == "local") return;
    for (const auto& submission : plan.submissions) {
        print_data(fmt::format("\n{} <<'END'\n{}END\n", printable(shell_line(submission.command)), submission.script));
    }
}

void say_how_to_return(const RunStatus& status) {
    say(fmt::format("  follow it:  ferry wait {0}\n  stop it:    ferry cancel {0}", status.id));
}

// A run, from now until its results are home.
class Attachment {
public:
    Attachment(Link& link, Registration run, const Arguments& arguments)
        : link_(link), run_(std::move(run)), json_(arguments.has("json")), dialogue_(arguments) {}

    // Output from attempts before `since` is not shown again.
    int follow(RunStatus status, EntryNumber since) {
        status_ = std::move(status);
        catch_signals({SIGINT});
        try {
            if (await_end(since)) return conclude();
        } catch (const Unreachable& error) {
            if (!signal_is_pending(SIGINT)) {
                const auto* fate = status_.over ? "has ended, and its results are safe there" : "goes on";
                throw Error(Blame::cluster, fmt::format("{}\n{} {}.", error.what(), title_of(status_), fate),
                            fmt::format("ferry wait {}", status_.id));
            }
        }
        if (json_) print_data(to_json(status_) + "\n");
        say(fmt::format("Detached; {} {}.", title_of(status_),
                        status_.over ? "has results still to fetch" : "goes on"));
        say_how_to_return(status_);
        return kExitDetached;
    }

private:
    bool await_end(EntryNumber since) {
        const bool streams = !json_ && status_.tasks.total == 1;
        op::Follow look{ref_of(run_), streams ? std::optional(LogCursor()) : std::nullopt, {}, since};
        Progress progress(streams);
        bool mid_line = false;
        const Listener show_output = [&](const Notice& notice) {
            const auto* output = std::get_if<notice::Output>(&notice);
            if (output == nullptr) return;
            const auto& bytes = output->data.bytes;
            progress.clear();
            if (!signal_is_pending(SIGINT)) relay(output->stream, bytes);
            if (output->stream == Stream::errors || isatty(STDOUT_FILENO) == 1) mid_line = !bytes.ends_with('\n');
        };
        for (; !signal_is_pending(SIGINT); link_.rest(status_.pace)) {
            auto seen = link_.ask(look, show_output);
            flush_data();
            status_ = as_seen(run_, std::move(seen.status));
            if (streams) look.cursor = seen.cursor;
            if (status_.over) {
                progress.clear();
                if (mid_line) say("");
                return true;
            }
            progress.show(status_);
        }
        return false;
    }

    void bring_results() {
        if (!status_.origin) return;
        if (!link_.is_remote()) {
            return say(fmt::format("  its files are in {}; ferry fetch {} copies them", printable(status_.workdir),
                                   status_.id));
        }
        for (const auto& line : describe_fetch(fetch_results(link_, run_, {}, false, dialogue_), status_)) say(line);
    }

    int conclude() {
        const bool done = status_.state == State::done;
        say(fmt::format("{} {} after {}: {}", title_of(status_),
                        paint(name_of(status_.state), done ? Colour::green : Colour::red), format_span(status_.elapsed),
                        progress_of(status_)));
        const auto review = link_.ask(op::Review{ref_of(run_)});
        for (const auto& warning : review.warnings) say_warning(warning);
        for (const auto& [what, next_step] : review.complaints) say_error(what, next_step);
        if (const auto lines = lines_of(status_.r_start); lines.size() > 1) say("  " + printable(lines[1]));
        if (review.waste) say(fmt::format("  {} (ferry report {})", *review.waste, status_.id));
        if (review.precedent) keep_in_history(run_.history, *review.precedent);
        bring_results();
        if (json_) print_data(to_json(status_) + "\n");
        if (status_.calls) say(fmt::format("  its results, in R: ferry_collect({})", status_.id));
        if (done && status_.tasks.total > 1 && !json_) say(fmt::format("  their output: ferry logs {}", status_.id));
        return done ? 0 : kExitFailed;
    }

    Link& link_;
    Registration run_;
    bool json_;
    TerminalDialogue dialogue_;
    RunStatus status_;
};

int follow_or_detach(Link& link, const Started& started, const Arguments& arguments) {
    const auto& status = started.status;
    const auto since = started.since.value_or(0);
    const auto count = status.tasks.total - (since > 0 ? status.tasks.done : 0);
    say(fmt::format("{}: {} on {}", title_of(status), counted(count, "task"), status.cluster));
    if (!arguments.has("detach")) return Attachment(link, started.run, arguments).follow(status, since);
    if (arguments.has("json")) print_data(to_json(status) + "\n");
    say_how_to_return(status);
    return 0;
}

}  // namespace

int run_command_line(const Arguments& arguments) {
    auto wish = wish_from(arguments);
    TerminalDialogue dialogue(arguments);
    auto link = link_for(wish, dialogue);
    if (!arguments.has("dry-run")) return follow_or_detach(link, start_run(link, wish, dialogue), arguments);
    const auto plan = rehearse_run(link, wish, dialogue);
    arguments.has("json") ? print_data(to_json(plan, link.cluster()) + "\n") : show_plan(plan, link);
    if (const auto& refusal = plan.refusal) {
        say_warning("the scheduler would refuse this:\n" + refusal->what, refusal->next_step);
    }
    return 0;
}

int wait_command(const Arguments& arguments) {
    const auto run = named_run(arguments, "wait");
    Link link(run.cluster, run.project);
    auto status = as_seen(run, link.ask(op::Follow{ref_of(run)}).status);
    return Attachment(link, run, arguments).follow(std::move(status), 0);
}

int resume_command(const Arguments& arguments) {
    const auto typed = arguments.choices();
    const auto run = named_run(arguments, "resume");
    Link link(run.cluster, run.project.empty() ? current_project() : run.project);
    TerminalDialogue dialogue(arguments);
    const auto started = resume_run(link, run, typed, dialogue);
    if (started.since) return follow_or_detach(link, started, arguments);
    if (arguments.has("json")) print_data(to_json(started.status) + "\n");
    say(title_of(started.status) + " is done, so there is nothing to resume");
    return 0;
}

int fetch_command(const Arguments& arguments) {
    auto run = named_run(arguments, "fetch");
    Link link(run.cluster, run.project);
    TerminalDialogue dialogue(arguments);
    const auto status = as_seen(run, link.ask(op::Follow{ref_of(run)}).status);
    const auto globs = Settings(arguments.choices()).list("fetch");
    const bool is_elsewhere = link.is_remote() || status.origin;
    const auto fetched = is_elsewhere ? fetch_results(link, run, globs, true, dialogue) : Fetched();
    const auto lines = describe_fetch(fetched, status);
    for (const auto& line : lines) say(line);
    if (lines.empty()) {
        const bool in_place = !status.origin || !status.origin->copied;
        say(in_place ? fmt::format("Nothing was fetched. {} works in {}{}", title_of(status), printable(status.workdir),
                                   is_elsewhere ? "; --fetch GLOB names what to bring from there." : ".")
                     : fmt::format("{} has made no {}files.", title_of(status), globs.empty() ? "" : "such "));
    }
    if (is_elsewhere && !status.over)
        say(title_of(status) + " has not ended, so more may come, and a file may be half written.");
    if (arguments.has("json")) print_data(to_json(fetched, run.number) + "\n");
    return 0;
}

}  // namespace ferry
