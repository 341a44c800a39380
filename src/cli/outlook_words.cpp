#include "cli/outlook_words.hpp"

#include <fmt/core.h>

#include "cli/terminal.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMostNamed = 6;
constexpr Seconds kAtOnce = 30;
constexpr double kNearTarget = 1.25;

std::string four_of(const Occupancy& amount) {
    return amount.total() == 0
               ? "-"
               : fmt::format("{}/{}/{}/{}", amount.allocated, amount.idle, amount.other, amount.total());
}

std::string start_in_words(Seconds wait) { return wait <= kAtOnce ? "now" : "in " + format_span(wait); }

std::string limits_of(const Stock& stock) {
    const auto& queue = stock.queue;
    Strings limits;
    if (queue.is_closed) limits.emplace_back("closed");
    if (queue.max_time > 0) limits.push_back(format_span(queue.max_time));
    if (queue.max_cpus > 0) limits.push_back(counted(queue.max_cpus, "core"));
    if (queue.max_memory > 0) limits.push_back(format_size(queue.max_memory));
    return limits.empty() ? "-" : join(limits, ", ");
}

std::string fit_in(const Stock& stock) {
    if (!stock.obstacle.empty()) return "no: " + printable(stock.obstacle);
    const auto room = stock.room > 0 ? "room for " + with_commas(stock.room) : "no room now";
    return stock.starts_in < 0 ? room : room + "; starts " + start_in_words(stock.starts_in);
}

std::string verdict_on(const Capacity& capacity) {
    const auto& all = capacity.all;
    if (!all.obstacle.empty()) return fmt::format("cannot run here: {}.", printable(all.obstacle));
    Strings roomy;
    const Stock* soonest = all.starts_in >= 0 ? &all : nullptr;
    for (const auto& stock : capacity.queues) {
        if (stock.obstacle.empty() && stock.room > 0) roomy.push_back(printable(stock.queue.name));
        if (stock.starts_in >= 0 && (soonest == nullptr || stock.starts_in + kAtOnce < soonest->starts_in))
            soonest = &stock;
    }
    if (const auto count = roomy.size(); count > kMostNamed) {
        roomy.resize(kMostNamed - 1);
        roomy.push_back(fmt::format("and {} more", count - roomy.size()));
    }
    auto verdict = roomy.empty() ? "fits nowhere now." : fmt::format("fits now in {}.", join(roomy, ", "));
    if (soonest == nullptr) return verdict;
    const auto& queue = soonest->queue.name;
    return fmt::format("{} The scheduler would start it {}{}.", verdict, start_in_words(soonest->starts_in),
                       queue.empty() ? "" : ", in " + printable(queue));
}

std::string percent(double share) {
    return share < 0 ? "-" : fmt::format("{:.{}f}%", 100 * share, share < 0.001 && share > 0 ? 3 : share < 0.1 ? 1 : 0);
}

void add_table(const std::vector<Strings>& rows, Strings& lines) {
    for (const auto& line : tabulate(rows)) lines.push_back("  " + line);
}

void add_own(const Standing& standing, Strings& lines) {
    if (standing.own.empty()) return;
    std::vector<Strings> rows{{standing.are_accounts ? "account" : "share", "target", "use", "priority", ""}};
    for (const auto& share : standing.own) {
        rows.push_back({printable(share.name), percent(share.target), percent(share.use),
                        share.priority < 0 ? "-" : fmt::format("{:.2f}", share.priority), meaning_of(share)});
    }
    add_table(rows, lines);
    lines.emplace_back(
        "  The target is the part of the cluster that is meant for it; use is its part of what was used lately.");
    if (standing.half_life > 0)
        lines.push_back(fmt::format("  Past use counts half as much after {}.", format_span(standing.half_life)));
    lines.emplace_back("  Use counts what you ask for, so asking for less raises your priority: see ferry report.");
    const auto& best = standing.own[0];
    if (standing.are_accounts && best.priority > standing.own.back().priority)
        lines.push_back(fmt::format("  Your jobs start soonest with --account {}.", printable(shell_quote(best.name))));
}

void add_heaviest(const std::vector<Group>& groups, Strings& lines) {
    if (groups.empty()) return;
    std::vector<Strings> rows{{"heaviest", "target", "use", "cores now"}};
    for (const auto& [share, cpus] : groups)
        rows.push_back(
            {printable(share.name), percent(share.target), percent(share.use), cpus > 0 ? with_commas(cpus) : "-"});
    lines.emplace_back();
    add_table(rows, lines);
}

void add_waiter(const Waiter& waiter, Strings& lines) {
    append(lines, {"", fmt::format("  Job {} ({}) waits{}.", printable(waiter.id), describe(waiter.ask),
                                   waiter.reason.empty() ? "" : ": " + printable(waiter.reason))});
    Strings facts;
    if (waiter.ahead)
        facts.push_back(waiter.ahead == 0 ? "It is first in line."
                                          : "Ahead of it: " + counted(*waiter.ahead, "job") + ".");
    if (waiter.starts_in >= 0)
        facts.push_back(fmt::format("The scheduler expects to start it {}; jobs often end early.",
                                    start_in_words(waiter.starts_in)));
    append(facts, waiter.details);
    facts.push_back(waiter.backfill);
    for (const auto& fact : facts) lines.push_back("    " + printable(fact));
}

}  // namespace

Strings describe(const Capacity& capacity, const std::string& cluster) {
    std::vector<Strings> rows{
        {"queue", "cores", "GPUs", "nodes", "largest node", "limits", "waiting", capacity.ask ? "your job" : ""}};
    const auto add = [&](const Stock& stock, const std::string& name, const std::string& limits,
                         const std::string& fit) {
        const auto& [cpus, memory] = stock.largest_node;
        rows.push_back({name, four_of(stock.cpus), four_of(stock.gpus), four_of(stock.nodes),
                        counted(cpus, "core") + (memory > 0 ? ", " + format_size(memory) : ""), limits,
                        with_commas(stock.waiting_jobs), fit});
    };
    for (const auto& stock : capacity.queues)
        add(stock, printable(stock.queue.name) + (stock.queue.is_default ? "*" : ""), limits_of(stock),
            capacity.ask ? fit_in(stock) : "");
    if (capacity.queues.size() != 1) add(capacity.all, "total", "", "");
    Strings lines{fmt::format("{}: {} of {} idle (allocated/idle/other/total below)", cluster,
                              with_commas(capacity.all.cpus.idle), counted(capacity.all.cpus.total(), "core"))};
    add_table(rows, lines);
    if (capacity.ask) lines.push_back(fmt::format("  A job of {} {}", describe(*capacity.ask), verdict_on(capacity)));
    for (const auto& sentence : capacity.unknown) lines.push_back("  " + sentence);
    return lines;
}

std::string meaning_of(const Share& share) {
    if (share.target < 0 || share.use < 0) return "";
    if (share.use > kNearTarget * share.target) return "over its target, which lowers its priority";
    return kNearTarget * share.use < share.target ? "under its target, which raises its priority" : "near its target";
}

Strings describe(const Standing& standing, const std::string& cluster) {
    Strings lines{cluster + ":"};
    add_own(standing, lines);
    for (const auto& sentence : standing.unknown) lines.push_back("  " + printable(trim(sentence)));
    add_heaviest(standing.heaviest, lines);
    for (const auto& waiter : standing.waiters) add_waiter(waiter, lines);
    if (standing.waiting_jobs > standing.waiters.size())
        lines.push_back(
            fmt::format("  {} wait in all; ferry share --job ID explains any.", counted(standing.waiting_jobs, "job")));
    return lines;
}

}  // namespace ferry
