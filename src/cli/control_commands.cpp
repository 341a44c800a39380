// cancel and clean.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/ending.hpp"
#include "util/error.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

// The runs are named, or else chosen by an option; never both, and never neither.
std::vector<Registration> named_runs(const Arguments& arguments, const std::string& command,
                                     const std::string& option) {
    if (arguments.operands.empty() != arguments.has(option)) {
        throw bad_input(fmt::format("ferry {} takes either runs or --{}", command, option),
                        fmt::format("ferry {} last", command));
    }
    std::vector<Registration> runs;
    for (const auto& operand : arguments.operands) {
        auto run = find_run(operand);
        if (std::ranges::count(runs, run.number, &Registration::number) == 0) runs.push_back(std::move(run));
    }
    return runs;
}

// Nothing says where such a run is, so it can only be forgotten.
bool forget_if_unreadable(const Arguments& arguments) {
    const auto number = arguments.operands.size() == 1 ? to_number<std::uint32_t>(arguments.operands[0]) : std::nullopt;
    if (!number || !arguments.has("force") || arguments.has("older-than")) return false;
    try {
        static_cast<void>(registry().find(*number));
        return false;
    } catch (const LaterFormat&) {
        throw;
    } catch (const SystemError&) {
        throw;
    } catch (const Error&) {
        forget_run({.number = *number});
        say(fmt::format("Forgot run {}. If it is on a cluster, `ferry status` finds it again.", *number));
        if (arguments.has("json")) print_array(std::vector<Registration>());
        return true;
    }
}

Seconds parse_age(const std::string& text) {
    if (all_digits(text)) throw bad_input("--older-than " + text + " has no unit", text + "d for days");
    return parse_span(text);
}

int cancel_one_job(const std::string& id, const Arguments& arguments) {
    if (!arguments.operands.empty() || arguments.has("all")) {
        throw bad_input("ferry cancel takes runs, --all or --job, and only one of them", "ferry cancel --job ID");
    }
    auto jobs = cancel_job(id, arguments.value("on").value_or(""));
    say(fmt::format("Cancelled job {} ({}) on {}.", printable(id), printable(jobs[0].job.name), jobs[0].cluster));
    if (!jobs[0].job.run.empty()) say("It was one of ferry's, which may replace it. To stop its run: ferry cancel RUN");
    for (auto& other : jobs) other.job.state = JobState::cancelled;
    if (arguments.has("json")) print_array(jobs);
    return 0;
}

}  // namespace

int cancel_command(const Arguments& arguments) {
    if (const auto id = arguments.value("job")) return cancel_one_job(*id, arguments);
    auto runs = named_runs(arguments, "cancel", "all");
    if (arguments.has("on") && !arguments.has("all")) {
        throw bad_input("--on goes with --all or --job", "ferry cancel --all --on CLUSTER");
    }
    if (arguments.has("all")) {
        runs = live_runs(arguments.value("on").value_or(""));
        Strings names;
        for (const auto& run : runs) names.push_back(fmt::format("{} ({})", run.number, printable(run.name)));
        if (runs.empty()) say("No run is live.");
        if (!runs.empty() && !arguments.has("yes") && !confirm(fmt::format("Cancel run {}?", join(names, ", ")))) {
            runs.clear();
        }
    }
    JsonArray array;
    cancel_everywhere(runs, [&](const RunStatus& status) {
        say(fmt::format("{} is {}: {}", title_of(status), name_of(status.state), progress_of(status)));
        if (arguments.has("json")) array.add(to_json(status));
    });
    if (arguments.has("json")) array.close();
    return 0;
}

int clean_command(const Arguments& arguments) {
    if (forget_if_unreadable(arguments)) return 0;
    auto runs = named_runs(arguments, "clean", "older-than");
    TerminalDialogue dialogue(arguments);
    if (const auto age = arguments.value("older-than"))
        runs = runs_older_than(parse_age(*age), arguments.has("force"), dialogue);
    clean_everywhere(runs, arguments.has("force"), dialogue);
    say(fmt::format("Removed the records of {}.", counted(runs.size(), "run")));
    if (arguments.has("json")) print_array(runs);
    return 0;
}

}  // namespace ferry
