#include <future>
#include <map>
#include <set>

#include "scheduler/slurm/replies.hpp"
#include "util/signals.hpp"

namespace ferry::slurm {
namespace {

// sinfo writes `8+` for a mix.
unsigned leading_number(std::string_view text) {
    text = trim(text);
    return to_number<unsigned>(text.substr(0, text.find('+'))).value_or(0);
}

// As in `gpu:t4:2(S:0-1),shard:8`.
void read_gpus(std::string_view resources, NodeSize node, Discovery& into) {
    for (const auto resource : split(resources, ',')) {
        const auto parts = split(resource.substr(0, resource.find('(')), ':');
        if (parts[0] != "gpu" || parts.size() < 2) continue;
        if (parts.size() > 2 && std::ranges::count(into.gpu_types, parts[1]) == 0)
            into.gpu_types.emplace_back(parts[1]);
        const auto count = leading_number(parts.back());
        if (count > into.site.node_gpus) std::tie(into.site.node_gpus, into.site.gpu_node) = std::pair(count, node);
    }
}

void read_partitions(const SiteReplies& replies, const std::string& queue, Discovery& into) {
    auto& site = into.site;
    // Where nothing routes a job or refuses it, one that is too long for the default partition waits for ever.
    const auto routers = setting_in(replies.config, "JobSubmitPlugins");
    const bool others_reachable = queue.empty() && !routers.empty() && routers != "(null)";
    const auto named = split(queue, ',');
    std::set<Seconds> times;
    std::vector<NodeFacts> usual_nodes;
    into.routes_jobs = others_reachable;
    bool unlimited = false;
    for (const auto line : lines_of(replies.partitions)) {
        const auto cells = split(line, '|');
        if (cells.size() < 5) continue;
        const auto name = cells[0].substr(0, cells[0].find('*'));
        const bool usual = queue.empty() ? cells[0].ends_with('*') : std::ranges::count(named, name) > 0;
        const auto time = read_time(cells[1]);
        if (std::ranges::count(into.queues, name, &Queue::name) == 0) {
            into.queues.push_back(
                {.name = std::string(name), .max_time = time.value_or(0), .is_default = cells[0].ends_with('*')});
        }
        if (!usual && !others_reachable) continue;
        unlimited |= !time;
        if (time) times.insert(*time);
        const NodeSize node{leading_number(cells[2]), leading_number(cells[3]) * kMiB};
        site.largest_node = {std::max(site.largest_node.cpus, node.cpus),
                             std::max(site.largest_node.memory, node.memory)};
        if (cells.size() > 5) read_gpus(cells[5], node, into);
        if (!usual) continue;
        usual_nodes.push_back({.size = node, .count = leading_number(cells[4])});
        site.usual_queue_time = std::max(site.usual_queue_time, time.value_or(0));
    }
    site.queue_times.assign(times.begin(), times.end());
    if (unlimited || !times.empty()) site.max_job_time = unlimited ? 0 : *times.rbegin();
    summarise_nodes(usual_nodes, site);
}

void tighten(unsigned& limit, std::string_view other) {
    const auto number = leading_number(other);
    if (number != 0 && (limit == 0 || number < limit)) limit = number;
}

void read_accounts(const SiteReplies& replies, const std::string& account, Discovery& into) {
    std::set<std::string> accounts;
    for (const auto line : lines_of(replies.associations)) {
        const auto cells = split(line, '|');
        if (cells.size() < 5 || cells[0].empty()) continue;
        accounts.emplace(cells[0]);
        into.default_account = cells[1];
        if (cells[0] != (account.empty() ? cells[1] : account)) continue;
        tighten(into.site.max_jobs, cells[2]);
        for (const auto quality : lines_of(replies.qualities)) {
            const auto limit = split(quality, '|');
            if (limit.size() >= 2 && limit[0] == (cells[3].empty() ? cells[4] : cells[3])) {
                tighten(into.site.max_jobs, limit[1]);
            }
        }
    }
    into.accounts.assign(accounts.begin(), accounts.end());
    // Slurm would accept a longer job, and let it wait for ever.
    const auto longest = longest_job_of(account, replies);
    auto& site = into.site;
    if (longest == 0 || (site.max_job_time > 0 && site.max_job_time <= longest)) return;
    site.max_job_time = longest;
    site.usual_queue_time = site.usual_queue_time > 0 ? std::min(site.usual_queue_time, longest) : longest;
    std::erase_if(site.queue_times, [&](Seconds time) { return time >= longest; });
    site.queue_times.push_back(longest);
}

}  // namespace

// Both at once, since they are the slowest of the commands that a user waits for.
std::pair<std::string, std::string> ask_accounting(const std::function<std::string(const Strings&)>& answer,
                                                   const std::string& user) {
    const BrokenPipesIgnored guard;  // or two threads would undo each other's
    // Deferred only where no thread can be had.
    auto qualities = std::async(std::launch::async | std::launch::deferred, answer,
                                Strings{"sacctmgr", "-nP", "show", "qos", "format=Name,MaxSubmitPU,MaxWall"});
    auto associations = answer({"sacctmgr", "-nP", "show", "user", "withassoc", "name=" + user,
                                "format=Account,DefaultAccount,MaxSubmit,DefaultQOS,QOS,MaxWall"});
    return {std::move(associations), qualities.get()};
}

// A QOS's limit goes before the account's, and any QOS may be a partition's.
Seconds longest_job_of(const std::string& account, const SiteReplies& replies) {
    if (!contains_any(setting_in(replies.config, "AccountingStorageEnforce"), {"limits", "all", "safe"})) return 0;
    std::map<std::string_view, Seconds> limits;
    for (const auto line : lines_of(replies.qualities)) {
        const auto cells = split(line, '|');
        if (const auto time = cells.size() == 3 ? read_time(cells[2]) : std::nullopt) limits[cells[0]] = *time;
    }
    const auto has_limit = [&](std::string_view quality) { return limits.contains(quality); };
    Seconds longest = 0;
    for (const auto line : lines_of(replies.associations)) {
        const auto cells = split(line, '|');
        if (cells.size() != 6 || cells[0] != (account.empty() ? cells[1] : account)) continue;
        const auto own = read_time(cells[5]);
        if (!own && !std::ranges::all_of(split(cells[4], ','), has_limit)) return 0;
        longest = std::max(longest, own.value_or(0));
        for (const auto& [quality, time] : limits) longest = std::max(longest, time);
    }
    return longest;
}

void read_site(const SiteReplies& replies, const std::string& account, const std::string& queue, Discovery& into) {
    // The setting is one above the highest index, and 0 turns arrays off.
    const auto array_size = to_number<unsigned>(setting_in(replies.config, "MaxArraySize")).value_or(1001);
    into.site.max_array = std::max(array_size, 2U) - 1;
    const auto plugin = setting_in(replies.config, "MpiDefault");
    if (plugin == "none" || plugin == "(null)") into.site.dialect.mpi_plugin = "none";
    into.site.starts_ranks = true;
    read_partitions(replies, queue, into);
    read_accounts(replies, account, into);
}

}  // namespace ferry::slurm
