// shell, debug and notebook: the commands that a person attends.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/choosing.hpp"
#include "client/sessions.hpp"
#include "service/places.hpp"
#include "util/platform.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

void clear_up(Link& link, Started& session, Dialogue& dialogue) {
    for (const auto& line : describe_fetch(close_session(link, session.run, dialogue), session.status)) say(line);
}

int attend_to_the_end(Link& link, Started session, const Arguments& arguments, Dialogue& dialogue) {
    if (link.setup().scheduler != "local")
        say(fmt::format("Waiting for a job on {}. Ctrl-C gives up; `ferry share` says why it waits.", link.cluster()));
    const auto status = attend(link, session, arguments.has("x11"));
    clear_up(link, session, dialogue);
    if (status) return *status;
    throw Error(Blame::cluster, "the job ended, or was refused, before its command was done",
                "mend what the scheduler said above; for more memory or time, give --mem or --time");
}

void require_display(const Arguments& arguments) {
    if (arguments.has("x11") && variable("DISPLAY").empty()) {
        throw bad_input("--x11 needs a display, and DISPLAY is not set",
                        "the same in a graphical session, or after ssh -X");
    }
}

Wish session_wish(const Arguments& arguments, SessionKind kind, const char* name) {
    auto wish = wish_from(arguments);
    wish.session = kind;
    wish.name = name;
    wish.typed = for_session(wish.typed);
    return wish;
}

class NotebookVisit {
public:
    NotebookVisit(Link& link, Started session, const Arguments& arguments)
        : link_(link), session_(std::move(session)), arguments_(arguments), dialogue_(arguments) {}

    int stay() {
        catch_signals({SIGINT});
        Progress progress(true);
        for (; !signal_is_pending(SIGINT); link_.rest(tunnel_ ? 1 : std::max(session_.status.pace, 0.2))) {
            const auto seen = link_.ask(op::Notebook{ref_of(session_.run)});
            session_.status = as_seen(session_.run, seen.status);
            if (session_.status.over) return conclude();
            progress.show(session_.status);
            if (tunnel_) mend(*tunnel_);
            if (tunnel_ || !seen.address) continue;
            progress.clear();
            announce(*seen.address);
            if (arguments_.has("detach")) break;
        }
        const auto where = " --on " + shell_quote(link_.cluster());
        say(fmt::format(
            "The notebook goes on.\n  rejoin it:  ferry notebook{0}\n  end it:     ferry notebook --stop{0}", where));
        return signal_is_pending(SIGINT) ? kExitDetached : 0;
    }

    int stop() {
        if (const auto address = link_.ask(op::Notebook{ref_of(session_.run)}).address) Tunnel(link_, *address).close();
        clear_up(link_, session_, dialogue_);
        say("The notebook has ended, and its job is freed.");
        return 0;
    }

private:
    void announce(const NotebookAddress& address) {
        const auto url = tunnel_.emplace(link_, address).url();
        print_data((arguments_.has("json") ? to_json(address, url, session_.run) : url) + "\n");
        if (address.kind != "jupyter")
            say(fmt::format("Sign in as {} with the password {}", address.user, address.secret));
        if (!link_.is_remote() && link_.cluster() != "local") {
            say(fmt::format("From another machine: ssh -N -L {1}:{0}:{1} {2}, and open it with 127.0.0.1 for {0}.",
                            address.host, address.port, platform::host_name()));
        }
        if (!arguments_.has("detach"))
            say("Open that address in a browser. Quitting there frees the job; Ctrl-C here only leaves.");
    }

    static void mend(Tunnel& tunnel) {
        const auto before = tunnel.url();
        tunnel.keep_open();
        if (tunnel.url() != before) say("The connection was made again, and the address is now " + tunnel.url());
    }

    void say_why_it_ended() {
        std::string reason = session_.status.stop ? "cancelled" : "";
        link_.ask(op::Tasks{{ref_of(session_.run)}}, [&](const Notice& notice) {
            const auto* row = std::get_if<notice::Task>(&notice);
            if (row != nullptr && row->last.finished && row->last.result.outcome == Outcome::cut_short)
                reason = name_of(Outcome::timeout);
            if (row != nullptr && !row->reason.empty()) reason = row->reason;
        });
        if (reason == name_of(Outcome::timeout)) say("Its time ran out. --time gives the next one more.");
        if (reason == name_of(Outcome::out_of_memory)) say("It ran out of memory. --mem gives the next one more.");
        if (reason == "cancelled") say("Its job was cancelled, or ended by the scheduler.");
    }

    int conclude() {
        say_why_it_ended();
        const bool never_listened = !tunnel_ && session_.status.state == State::failed;
        if (never_listened) {
            link_.ask(op::Logs{{ref_of(session_.run)}}, [](const Notice& notice) {
                if (const auto* output = std::get_if<notice::Output>(&notice)) print_errors(output->data.bytes);
            });
        }
        stop();
        if (!never_listened) return 0;
        say_error("the notebook's server did not start", "mend what it said above");
        return kExitFailed;
    }

    Link& link_;
    Started session_;
    const Arguments& arguments_;
    TerminalDialogue dialogue_;
    std::optional<Tunnel> tunnel_;
};

}  // namespace

int shell_command(const Arguments& arguments) {
    require_display(arguments);
    auto wish = session_wish(arguments, SessionKind::terminal, "shell");
    // dash would drop the exported functions, such as `module`.
    if (wish.words.empty())
        wish.words = {"bash", "-c", R"(command -v "$SHELL" >/dev/null && exec "$SHELL"; exec bash)"};
    TerminalDialogue dialogue(arguments);
    auto link = link_for(wish, dialogue);
    if (const auto added = added_clusters(); wish.cluster.empty() && link.cluster() == "local" && !added.empty())
        say("This shell is on this machine. For a cluster: --on " + join(added, ", or --on "));
    return attend_to_the_end(link, start_run(link, wish, dialogue), arguments, dialogue);
}

int debug_command(const Arguments& arguments) {
    require_display(arguments);
    const auto run = named_run(arguments, "debug");
    Link link(run.cluster, run.project.empty() ? current_project() : run.project);
    auto task = chosen_task(arguments);
    if (!task && link.ask(op::Follow{ref_of(run)}).status.tasks.total > 1) {
        TaskId failed = 0;
        link.ask(op::Tasks{{ref_of(run), true}}, [&](const Notice& notice) {
            if (const auto* row = std::get_if<notice::Task>(&notice); row != nullptr && failed == 0) failed = row->task;
        });
        throw bad_input(fmt::format("run {} has several tasks, so name one with --task N", run.number),
                        failed > 0
                            ? fmt::format("ferry debug {} --task {}   (the first that failed)", run.number, failed)
                            : fmt::format("ferry tasks {}", run.number));
    }
    TerminalDialogue dialogue(arguments);
    return attend_to_the_end(link, start_debugging(link, run, task.value_or(1), arguments.choices(), dialogue),
                             arguments, dialogue);
}

int notebook_command(const Arguments& arguments) {
    auto wish = session_wish(arguments, SessionKind::notebook, "notebook");
    if (!wish.words.empty())
        throw bad_input("ferry notebook takes no file: it shows the whole project", "ferry notebook");
    wish.words = {arguments.has("rstudio") ? "rstudio" : arguments.has("jupyter") ? "jupyter" : "any"};
    const auto project = current_project();
    TerminalDialogue dialogue(arguments);
    if (const auto own = cluster_of_notebook(project); own && (wish.cluster.empty() || wish.cluster == kAuto))
        wish.cluster = *own;
    auto link = arguments.has("stop") && cluster_named(wish.cluster, project) == kAuto ? Link("local", project)
                                                                                       : link_for(wish, dialogue);
    auto session = find_notebook(link, project);
    if (arguments.has("stop")) {
        if (session) return NotebookVisit(link, *session, arguments).stop();
        throw bad_input("this project has no notebook on " + link.cluster(), "ferry status, or --on CLUSTER");
    }
    if (session && !session->status.over) {
        say(fmt::format("Rejoining {}, with what it was started with.", title_of(session->status)));
        return NotebookVisit(link, *session, arguments).stay();
    }
    // The files of one that ended unattended come home first, so that the new one starts from them.
    if (session) NotebookVisit(link, *session, arguments).stop();
    return NotebookVisit(link, start_run(link, wish, dialogue), arguments).stay();
}

}  // namespace ferry
