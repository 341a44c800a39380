// A packing, told to the user.
#include <fmt/core.h>

#include "plan/lessons.hpp"
#include "plan/packing.hpp"
#include "plan/tunables.hpp"

namespace ferry {
namespace {

std::string describe(const Order& order, unsigned count) {
    const auto& shape = order.shape;
    auto text = fmt::format("{}, {}with {}", counted(count, "worker"), count == 1 ? "" : "each ",
                            shape.whole_node ? "a whole node" : counted(shape.cpus, "core"));
    if (shape.memory > 0 && !shape.whole_node) text += ", " + format_size(shape.memory);
    if (shape.time > 0) text += " for up to " + format_span(shape.time);
    text += fmt::format(", running {} at a time", counted(shape.slots, "task"));
    if (order.tasks_each > 1) text += fmt::format(" and about {} in all", with_commas(order.tasks_each * shape.slots));
    return text + ".";
}

}  // namespace

Strings explain(const Ledger& ledger, const Packing& packing) {
    if (packing.orders.empty()) return {"No worker fits within --budget."};
    const auto& order = packing.orders.front();
    const auto& terms = ledger.terms();
    unsigned count = 0;
    for (const auto& part : packing.orders) count += part.count;
    Strings lines{describe(order, count)};
    if (!order.capped_by.empty()) lines.push_back("The number is set by " + order.capped_by + ".");
    if (const auto used = order.shape.slots * terms.task_cpus(); order.shape.whole_node && used < order.shape.cpus) {
        lines.push_back(fmt::format("Only {} of a node's {} are used.", used, counted(order.shape.cpus, "core")));
    }
    if (const auto& spread = terms.spread; spread.ranks > 0) {
        lines.push_back(fmt::format("A task has {} of {} on {}.", counted(spread.ranks, "rank"),
                                    counted(terms.cpus, "core"), counted(spread.nodes, "node")));
    }
    if (terms.gpus > 0) lines.push_back(fmt::format("A task has {}.", counted(terms.gpus, "GPU")));
    if (terms.checkpoint && terms.time.start > 0) {
        lines.push_back(fmt::format("A task is checkpointed {} before its limit of {}, and then goes on.",
                                    format_span(terms.checkpoint->warning), format_span(terms.time.start)));
    }
    if (terms.stagger > 0) lines.push_back(fmt::format("Tasks start about {} apart.", format_span(terms.stagger)));
    if (!terms.mail.empty() && !terms.mail_on.empty()) {
        Strings events;
        for (const auto event : terms.mail_on)
            events.emplace_back(event == MailEvent::begin ? "start" : event == MailEvent::end ? "end" : "failure");
        lines.push_back(fmt::format("Mail goes to {} at the run's {}.", printable(terms.mail), join(events, " and ")));
    }
    if (terms.site.embedded || terms.session) return lines;
    const auto each = expected_time(ledger, order.shape.fit);
    if (ledger.tasks > 1 && each) {
        lines.push_back(fmt::format("A task takes about {} ({}), and a job should last {} or more.", format_span(*each),
                                    terms.time.typed ? "its time limit" : "as in the last run",
                                    format_span(terms.site.min_job_time)));
    } else if (ledger.tasks > 1) {
        lines.emplace_back("No task has been timed, so few workers start; more follow once times are known.");
    }
    if (!terms.memory.typed && terms.memory.second == 0) lines.push_back("Memory is a guess: set it with --mem.");
    if (!terms.time.typed && terms.time.second == 0) lines.push_back("The time limit is a guess: set it with --time.");
    if (const auto& rules = terms.site.rules; !rules.jobs_can_submit) {
        lines.push_back(fmt::format("Jobs cannot submit jobs here, so {} of spares wait behind the workers.",
                                    counted(tunable::kSpareRounds, "round")));
    } else if (!rules.whole_nodes_only) {
        lines.emplace_back("One small closing job waits behind the workers, to replace any that die.");
    }
    return lines;
}

}  // namespace ferry
