#include "cli/json_figures.hpp"

#include <algorithm>
#include <cmath>

#include "cli/json_values.hpp"
#include "cli/outlook_words.hpp"

namespace ferry {
namespace {

Json whole(double amount) { return static_cast<std::uint64_t>(std::clamp(std::ceil(amount), 0.0, 0x1p62)); }

Json sizing_of(const Sizing& sizing) {
    return {{"mem_bytes", above_zero(sizing.memory)},
            {"time_seconds", sizing.time > 0 ? whole(sizing.time) : Json()},
            {"cpus", above_zero(sizing.cpus)}};
}

Json growth_of(const std::optional<Extrapolation>& growth) {
    if (!growth) return {};
    return {{"exponent", growth->exponent},
            {"likely", growth->likely},
            {"low", growth->low},
            {"high", growth->high},
            {"doubt", or_null(growth->doubt)}};
}

Json distribution_of(const Distribution& found) {
    if (found.count == 0) return {};
    return {{"count", found.count},
            {"least", known(found.least)},
            {"median", known(found.median)},
            {"most", known(found.most)},
            {"bins",
             array_of(found.bins,
                      [](const Bin& bin) { return Json{{"from", bin.from}, {"to", bin.to}, {"count", bin.count}}; })},
            {"outliers", array_of(found.outliers, [](const Outlier& one) {
                 return Json{{"label", one.label}, {"value", one.value}, {"params", params_of(one.names, one.values)}};
             })}};
}

Json occupancy_of(const Occupancy& amount) {
    return {{"allocated", amount.allocated}, {"idle", amount.idle}, {"other", amount.other}, {"total", amount.total()}};
}

Json stock_of(const Stock& stock, const std::string& name, bool with_fit) {
    Json value{{"name", name},
               {"cpus", occupancy_of(stock.cpus)},
               {"gpus", occupancy_of(stock.gpus)},
               {"nodes", occupancy_of(stock.nodes)},
               {"node_cpus", stock.largest_node.cpus},
               {"node_memory_bytes", above_zero(stock.largest_node.memory)},
               {"waiting_jobs", stock.waiting_jobs},
               {"waiting_cpus", stock.waiting_cpus}};
    if (!with_fit) return value;
    const auto room = stock.obstacle.empty() ? stock.room : 0;
    value["fit"] = {{"now", room > 0},
                    {"room", room},
                    {"obstacle", or_null(stock.obstacle)},
                    {"starts_in_seconds", known(stock.starts_in)}};
    return value;
}

Json share_of(const Share& share) {
    return {{"name", share.name},
            {"target", known(share.target)},
            {"use", known(share.use)},
            {"priority", known(share.priority)}};
}

Json problem_of(const std::optional<Error>& problem) { return problem ? Json(problem->what()) : Json(); }

}  // namespace

std::string to_json(const Estimate& estimate, const std::string& command) {
    auto value = sizing_of(estimate.sizing);
    const auto sample_of = [&](const Measurement& one) {
        return Json{{"task", one.sample.task},
                    {"params", params_of(estimate.names, one.sample.values)},
                    {"chosen_as", name_of(one.sample.pick)},
                    {"state", name_of(one.fate)},
                    {"seconds", known(one.seconds)},
                    {"cpu_seconds", known(one.cpu_seconds)},
                    {"max_rss_bytes", one.peak}};
    };
    value.update({{"tasks", estimate.tasks},
                  {"core_hours", estimate.core_hours},
                  {"command", or_null(command)},
                  {"samples", array_of(estimate.samples, sample_of)},
                  {"time_growth", growth_of(estimate.time_growth)},
                  {"memory_growth", growth_of(estimate.memory_growth)},
                  {"warnings", estimate.warnings}});
    return dump(value);
}

std::string to_json(const Account& account) {
    const auto hours = [](double core_seconds) { return Json(core_seconds / kHour); };
    return dump({{"title", account.title},
                 {"state", account.state},
                 {"count", account.total},
                 {"asked", sizing_of(account.asked)},
                 {"mem_bytes", distribution_of(account.memory)},
                 {"seconds", distribution_of(account.time)},
                 {"cpus", distribution_of(account.cores)},
                 {"wait_seconds", distribution_of(account.wait)},
                 {"core_hours",
                  {{"billed", hours(account.billed)},
                   {"used", account.used ? hours(*account.used) : Json()},
                   {"wasted", account.used ? hours(account.wasted()) : Json()}}},
                 {"next", sizing_of(account.next)},
                 {"notes", account.notes}});
}

std::string to_json(const Polled<Capacity>& polled) {
    const auto capacity = polled.answer.value_or(Capacity());
    auto value = stock_of(capacity.all, polled.cluster, capacity.ask.has_value());
    value["queues"] = array_of(capacity.queues, [&](const Stock& stock) {
        const auto& queue = stock.queue;
        auto own = stock_of(stock, queue.name, capacity.ask.has_value());
        own.update({{"default", queue.is_default},
                    {"closed", queue.is_closed},
                    {"max_seconds", above_zero(queue.max_time)},
                    {"max_cpus", above_zero(queue.max_cpus)},
                    {"max_memory_bytes", above_zero(queue.max_memory)}});
        return own;
    });
    value.update({{"unknown", capacity.unknown}, {"problem", problem_of(polled.problem)}});
    return dump(value);
}

std::string to_json(const Polled<Standing>& polled) {
    const auto standing = polled.answer.value_or(Standing());
    const auto own_of = [](const Share& share) {
        auto value = share_of(share);
        value["meaning"] = or_null(meaning_of(share));
        return value;
    };
    const auto group_of = [](const Group& group) {
        auto value = share_of(group.share);
        value["running_cpus"] = group.running_cpus;
        return value;
    };
    const auto waiter_of = [](const Waiter& waiter) {
        return Json{{"id", waiter.id},
                    {"reason", or_null(waiter.reason)},
                    {"ahead", waiter.ahead ? Json(*waiter.ahead) : Json()},
                    {"starts_in_seconds", known(waiter.starts_in)},
                    {"details", waiter.details},
                    {"backfill", waiter.backfill},
                    {"backfill_seconds", above_zero(waiter.backfill_time)}};
    };
    return dump({{"name", polled.cluster},
                 {"accounts", array_of(standing.own, own_of)},
                 {"half_life_seconds", above_zero(standing.half_life)},
                 {"heaviest", array_of(standing.heaviest, group_of)},
                 {"jobs", array_of(standing.waiters, waiter_of)},
                 {"unknown", standing.unknown},
                 {"problem", problem_of(polled.problem)}});
}

}  // namespace ferry
