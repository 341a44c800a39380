// capacity and share: what is free, and whose turn it is.
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_figures.hpp"
#include "cli/json_output.hpp"
#include "cli/outlook_words.hpp"
#include "cli/terminal.hpp"
#include "service/places.hpp"

namespace ferry {
namespace {

// As `ferry login` and `ferry doctor` take it.
Arguments with_cluster_as_option(Arguments arguments) {
    auto& operands = arguments.operands;
    if (operands.size() != 1 || arguments.has("on") || all_digits(operands[0].substr(0, 1))) return arguments;
    if (means_this_machine(operands[0]) || std::ranges::count(added_clusters(), operands[0]) > 0)
        arguments.options.emplace_back("on", std::exchange(operands, {})[0]);
    return arguments;
}

// Throws unless some cluster answers.
template <class Answer>
std::vector<Polled<Answer>> ask_clusters(const Arguments& arguments, const std::function<Answer(Link&)>& ask) {
    const auto named = arguments.value("on");
    const bool is_one = named && named != kAuto;
    auto clusters = is_one ? Strings{*named} : known_clusters();
    if (clusters.empty()) clusters = {"local"};
    auto answers = poll<Answer>(clusters, current_project(), is_one ? Asking::if_possible : Asking::never, ask);
    if (const auto& problem = answers[0].problem; problem && answers.size() == 1) throw Error(*problem);
    return answers;
}

template <class Answer>
int show(const std::vector<Polled<Answer>>& answers, const Arguments& arguments) {
    JsonArray array;
    bool any = false;
    for (const auto& polled : answers) {
        if (arguments.has("json")) array.add(to_json(polled));
        if (polled.answer && !arguments.has("json")) {
            if (any) print_data("\n");
            print_lines(describe(*polled.answer, polled.cluster));
        }
        any |= polled.answer.has_value();
    }
    if (arguments.has("json")) array.close();
    for (const auto& polled : answers) {
        if (polled.problem)
            say_warning(fmt::format("{} did not answer: {}", polled.cluster, polled.problem->what()),
                        polled.problem->next_step());
    }
    return any ? 0 : kExitCluster;
}

}  // namespace

int capacity_command(const Arguments& typed_arguments) {
    const auto arguments = with_cluster_as_option(typed_arguments);
    if (!arguments.operands.empty())
        throw bad_input("ferry capacity takes no " + in_quotes(arguments.operands[0]),
                        "--on CLUSTER, or --cpus N --mem SIZE --time SPAN");
    const auto typed = arguments.choices();
    return show(
        ask_clusters<Capacity>(arguments, [&](Link& link) { return link.ask(op::Capacity{link.setup(), typed}); }),
        arguments);
}

int share_command(const Arguments& typed_arguments) {
    const auto arguments = with_cluster_as_option(typed_arguments);
    if (arguments.operands.size() > (arguments.has("job") ? 0U : 1U))
        throw bad_input("ferry share explains one job at a time", "ferry share --job ID");
    const auto job = arguments.operands.empty() ? arguments.value("job") : arguments.operands[0];
    if (job) check_job_id(*job);
    auto answers =
        ask_clusters<Standing>(arguments, [&](Link& link) { return link.ask(op::Share{link.setup(), job}); });
    if (job) std::erase_if(answers, [](const auto& polled) { return polled.answer && polled.answer->waiters.empty(); });
    if (answers.empty())
        throw bad_input(fmt::format("no job {} is waiting", job.value_or("")),
                        "ferry status --all-jobs, or ferry report --job " + job.value_or(""));
    return show(answers, arguments);
}

}  // namespace ferry
