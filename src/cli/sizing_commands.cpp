// estimate and report: what to ask for, before a run and after it.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json_figures.hpp"
#include "cli/progress.hpp"
#include "cli/sizing_words.hpp"
#include "cli/terminal.hpp"
#include "client/choosing.hpp"
#include "client/estimating.hpp"
#include "client/other_jobs.hpp"
#include "client/runs.hpp"
#include "service/places.hpp"

namespace ferry {
namespace {

constexpr Seconds kUsualTrialTime = 5 * kMinute;
constexpr unsigned kMostSamples = 1000;

TrialWish trial_from(const Arguments& arguments) {
    TrialWish trial{.within = kUsualTrialTime};
    if (const auto within = arguments.value("within")) {
        check_value({.name = "within", .option = "within", .kind = ValueKind::span}, *within, "--within");
        trial.within = std::max(parse_span(*within), 1.0);
    }
    if (const auto samples = arguments.value("samples")) {
        trial.samples = to_number<unsigned>(*samples).value_or(0);
        if (trial.samples == 0 || trial.samples > kMostSamples)
            throw bad_input(fmt::format("--samples {} is not a number from 1 to {}", in_quotes(*samples), kMostSamples),
                            "one such as --samples 8");
    }
    const auto scale = arguments.value("scale");
    if (!scale && arguments.has("full"))
        throw bad_input("--full needs the small sizes to measure", "--scale NAME=SMALL,SMALL,SMALL");
    if (!scale) return trial;
    const auto equals = scale->find('=');
    if (equals == 0 || equals == std::string::npos)
        throw bad_input("--scale " + in_quotes(*scale) + " names no parameter",
                        "one such as --scale n=1000,2000,4000 --full 1000000");
    trial.scaled = scale->substr(0, equals);
    for (const auto size : split(std::string_view(*scale).substr(equals + 1), ',')) trial.sizes.emplace_back(size);
    return trial;
}

// `--full SIZE` is the run's `--each NAME=SIZE`.
Arguments as_for_run(Arguments arguments, const TrialWish& trial) {
    for (auto& [name, value] : arguments.options) {
        if (name != "full") continue;
        name = "each";
        if (!value.starts_with(trial.scaled + "=")) value.insert(0, trial.scaled + "=");
    }
    return arguments;
}

std::string command_to_run(const Arguments& arguments, const Estimate& estimate) {
    if (estimate.sizing.time == 0) return {};
    const auto left_out = std::string(" within samples scale json yes time cpus max-time ") +
                          (estimate.sizing.memory > 0 ? "mem max-mem " : "");
    const auto specs = setting_options();
    Strings words{"ferry", "run"};
    append(words, arguments.operands);
    for (const auto& [name, value] : arguments.options) {
        if (contains(left_out, " " + name + " ")) continue;
        const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
        const bool takes_value = spec == specs.end() || spec->takes_value;
        append(words, !takes_value             ? Strings{"--" + name}
                      : value.starts_with('-') ? Strings{fmt::format("--{}={}", name, value)}
                                               : Strings{"--" + name, value});
    }
    const auto& rest = arguments.after_dashes;
    return shell_line(words) + " " + options_for(estimate) + (rest.empty() ? "" : " -- " + shell_line(rest));
}

// A trial cannot be resumed.
std::string for_a_trial(const std::string& next_step, std::uint32_t run) {
    const auto first = next_step.substr(0, next_step.find('\n'));
    if (first.starts_with("ferry logs ")) return first + "\n" + replaced(first, "ferry logs ", "ferry debug ");
    return replaced(next_step, fmt::format("ferry resume {}", run), "ferry estimate ...");
}

Account report_on_job(const std::string& id, const Arguments& arguments) {
    check_job_id(id);
    const auto named = arguments.value("on");
    const auto answers = poll<std::optional<Account>>(
        named ? Strings{*named} : known_clusters(), current_project(), named ? Asking::if_possible : Asking::never,
        [&](Link& link) { return link.ask(op::Report{{}, link.setup(), id}).account; });
    Strings places;
    std::optional<Account> found;
    for (const auto& polled : answers) {
        if (!polled.answer || !*polled.answer) continue;
        places.push_back(polled.cluster);
        found = *polled.answer;
    }
    if (places.size() > 1)
        throw bad_input(fmt::format("there is a job {} on each of {}", id, join(places, " and ")), "--on CLUSTER");
    if (found) return *found;
    for (const auto& polled : answers) {
        if (polled.problem) throw Error(*polled.problem);
    }
    if (named == "local") throw bad_input("`local` has runs, and no jobs of other kinds", "ferry report RUN");
    const auto what = arguments.has("job") ? "job" : "run or job";
    throw bad_input(
        fmt::format("no {} {} is known; a scheduler that keeps no accounts forgets one soon after its end", what, id),
        "ferry status --all-jobs");
}

// A number is a run's if there is such a run, and otherwise a job's.
std::optional<std::string> job_meant(const Arguments& arguments) {
    if (arguments.has("job") && !arguments.operands.empty())
        throw bad_input("ferry report takes a run or --job ID, and not both", "one of them");
    if (arguments.operands.size() != 1) return arguments.value("job");
    const auto& word = arguments.operands[0];
    if (!all_digits(word.substr(0, 1))) return {};
    try {
        const auto cluster = find_run(word).cluster;
        if (cluster == arguments.value("on").value_or(cluster)) return {};
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;
    }
    return word;
}

}  // namespace

int estimate_command(const Arguments& arguments) {
    const auto trial = trial_from(arguments);
    const auto for_run = as_for_run(arguments, trial);
    auto wish = wish_from(for_run);
    wish.trial = trial;
    TerminalDialogue dialogue(arguments);
    auto link = link_for(wish, dialogue);
    Progress progress(false);
    const auto [estimate, complaints, kept, was_interrupted] =
        run_trial(link, wish, dialogue, [&](const RunStatus& status) { progress.show(status); });
    progress.clear();
    const auto command = command_to_run(for_run, estimate);
    arguments.has("json") ? print_data(to_json(estimate, command) + "\n") : print_lines(describe(estimate, command));
    for (const auto& warning : estimate.warnings) say_warning(warning);
    if (std::ranges::any_of(
            estimate.samples,
            [](const Measurement& one) { return one.fate == Fate::unfinished || one.fate == Fate::unstarted; }) &&
        complaints.empty())
        say(fmt::format("  a longer trial: --within {}; or small sizes: --scale NAME=SMALL,...",
                        format_span(4 * trial.within)));
    for (const auto& [what, next_step] : complaints) say_error(what, for_a_trial(next_step, kept.value_or(0)));
    if (was_interrupted) return kExitDetached;
    return kept || estimate.sizing.time == 0 ? kExitFailed : 0;
}

int report_command(const Arguments& arguments) {
    Account account;
    if (const auto job = job_meant(arguments)) {
        account = report_on_job(*job, arguments);
    } else {
        const auto run = named_run(arguments, "report");
        account = Link(run.cluster, run.project).ask(op::Report{ref_of(run)}).account.value_or(Account());
        account.title = fmt::format("run {} ({})", run.number, printable(run.name));
    }
    arguments.has("json") ? print_data(to_json(account) + "\n") : print_lines(describe(account));
    return 0;
}

}  // namespace ferry
