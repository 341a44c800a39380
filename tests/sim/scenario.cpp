#include "sim/scenario.hpp"

namespace ferry::sim {
namespace {

Terms make_terms(Dice& dice, Seconds typical) {
    Terms terms{.memory = {kGiB, dice.pick<double>({kGiB, 4 * kGiB}), true},
                .parallel = dice.pick({0U, 0U, 1U, 3U, 5U}),
                .workers = dice.pick({0U, 0U, 2U, 4U}),
                .stagger = dice.pick({0.0, 0.0, 0.0, 2.0}),
                .retries = dice.pick({0U, 0U, 1U}),
                .keep_going = dice.chance(0.3),
                .whole_node = dice.chance(0.1),
                .notify = "true",
                .site = {.max_array = dice.pick({0U, 3U}),
                         .min_job_time = dice.pick({kMinute, 5 * kMinute}),
                         .max_job_time = dice.pick({0.0, 30 * kMinute}),
                         .common_node = {4, 16 * kGiB},
                         .largest_node = {4, 16 * kGiB},
                         .cache_time = dice.pick({0.0, 5.0, kMinute}),
                         .command_timeout = 20}};
    const auto limit = std::ceil(4 * typical);
    terms.time = {limit, dice.pick({limit, 4 * limit}), dice.chance(0.6)};
    if (dice.chance(0.1)) terms.budget = dice.between(2 * kMinute, kHour);
    if (dice.chance(0.2)) terms.mail_on = {MailEvent::begin, MailEvent::end, MailEvent::fail};
    return terms;
}

std::vector<TaskTruth> make_tasks(Dice& dice, Seconds typical) {
    std::vector<TaskTruth> tasks(typical < 1 ? 1 + dice.below(150) : 1 + dice.below(dice.pick({3U, 12U, 26U})));
    const auto oddness = dice.pick({0.0, 0.0, 0.02, 0.1});
    const bool all_fail = dice.chance(0.04);
    const bool all_large = dice.chance(0.05);
    for (auto& task : tasks) {
        task.seconds = typical * (dice.chance(oddness) ? dice.between(3, 20) : dice.between(0.3, 1.7));
        task.memory = all_large || dice.chance(oddness) ? dice.pick({3 * kGiB / 2, 3 * kGiB, 5 * kGiB}) : kGiB / 2;
        if (dice.chance(oddness)) task.temper = dice.pick({Temper::fails, Temper::fails_once, Temper::kills_worker});
        if (all_fail) task.temper = Temper::fails;
    }
    return tasks;
}

Faults make_faults(Dice& dice) {
    const auto now_and_then = [&](double most) { return dice.chance(0.5) ? dice.between(0, most) : 0; };
    return {.crash_at_write = now_and_then(0.02),
            .link_lies = now_and_then(0.2),
            .command_fails = now_and_then(0.2),
            .listing_drops_job = now_and_then(0.2),
            .job_struck = now_and_then(0.4),
            .disk_fills = dice.chance(0.05) ? 0.01 : 0,
            .bad_node = dice.chance(0.1),
            .no_accounting = dice.chance(0.5),
            .jobs_remembered = dice.pick({0.0, 300.0})};
}

}  // namespace

Scenario make_scenario(Dice& dice) {
    const auto typical = dice.pick({0.05, 5.0, 60.0});
    Scenario scenario{make_terms(dice, typical), make_tasks(dice, typical), make_faults(dice)};
    scenario.job_limit = dice.pick({0U, 0U, 0U, 12U});
    if (dice.chance(0.5)) scenario.terms.site.max_jobs = scenario.job_limit;
    scenario.longest_queue = dice.pick({1.0, kMinute, 10 * kMinute});
    scenario.attended = dice.chance(0.5);
    if (dice.chance(0.15)) scenario.dependant = dice.pick({After::success, After::any, After::each});
    // Without a closer, only a command can mend the worst.
    if (scenario.attended && dice.chance(0.3)) {
        auto& rules = scenario.terms.site.rules;
        rules.whole_nodes_only = dice.chance(0.6);
        rules.jobs_can_submit = rules.whole_nodes_only && dice.chance(0.5);
        scenario.terms.whole_node |= rules.whole_nodes_only;
    }
    return scenario;
}

void maybe_linger(Scenario& scenario, Dice& dice) {
    if (!scenario.dependant && dice.chance(0.1)) scenario.terms.linger = dice.pick({2.0, 20.0});
}

void maybe_checkpoint(Scenario& scenario, Dice& dice) {
    auto& terms = scenario.terms;
    if (terms.linger > 0 || scenario.tasks.size() > 12 || !dice.chance(0.2)) return;
    terms.time.ceiling = terms.time.start;
    terms.time.typed = true;
    terms.checkpoint = {CheckpointMethod::dmtcp, terms.time.start / 4, dice.pick({terms.time.start / 2, kHour})};
    for (auto& task : scenario.tasks) task.seconds = terms.time.start * dice.between(0.2, 4);
}

}  // namespace ferry::sim
