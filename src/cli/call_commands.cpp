// _call, _feed and _collect: the commands behind the R package. Each prints one JSON value.
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/calls.hpp"
#include "client/choosing.hpp"
#include "client/start.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

template <class Number>
Number number_from(const Arguments& arguments, const std::string& option) {
    const auto text = arguments.value(option).value_or("0");
    if (const auto number = to_number<Number>(text)) return *number;
    throw bad_input("--" + option + " " + in_quotes(text) + " is not a number", "an R package of this ferry's version");
}

}  // namespace

int call_command(const Arguments& arguments) {
    auto wish = wish_from(arguments);
    wish.calls = CallsWish{.tasks = std::max(1U, number_from<TaskId>(arguments, "tasks")),
                           .linger = number_from<Seconds>(arguments, "linger"),
                           .directives = arguments.value("directives").value_or(""),
                           .folder = arguments.value("inputs").value_or(""),
                           .packages = arguments.values("package")};
    TerminalDialogue dialogue(arguments);
    auto link = link_for(wish, dialogue);
    print_data(to_json(start_run(link, wish, dialogue).status) + "\n");
    return 0;
}

int feed_command(const Arguments& arguments) {
    const auto run = named_run(arguments, "_feed");
    Link link(run.cluster, run.project);
    TerminalDialogue dialogue(arguments);
    if (const auto folder = arguments.value("inputs")) send_inputs(link, run.directory, *folder, dialogue);
    const auto seen =
        link.ask(op::AddTasks{ref_of(run), {number_from<TaskId>(arguments, "tasks"), arguments.has("last")}});
    print_data(to_json(as_seen(run, seen.status)) + "\n");
    return 0;
}

int collect_command(const Arguments& arguments) {
    auto run = named_run(arguments, "_collect");
    Link link(run.cluster, run.project);
    TerminalDialogue dialogue(arguments);
    CollectWish wish{.folder = arguments.value("into").value_or("."),
                     .patience = number_from<Seconds>(arguments, "patience"),
                     .failed = number_from<std::uint64_t>(arguments, "failed")};
    if (arguments.has("length")) wish.length = number_from<std::uint64_t>(arguments, "length");
    catch_signals({SIGINT});
    const auto got = collect(link, run, wish, dialogue);
    if (!got.fetched.files.empty() || !got.fetched.kept_both.empty()) {
        for (const auto& line : describe_fetch(got.fetched, got.status)) say(line);
    }
    print_data(to_json(got) + "\n");
    return signal_is_pending(SIGINT) ? kExitDetached : 0;
}

}  // namespace ferry
