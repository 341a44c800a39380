#include "scheduler/pbs/pbs.hpp"
#include "scheduler/pbs/replies.hpp"

namespace ferry::pbs {
namespace {

bool admits(const Record& queue, const std::string& kind, const Strings& names) {
    if (!queue.is_true("acl_" + kind + "_enable")) return true;
    const auto list = queue["acl_" + kind + "s"];
    return std::ranges::any_of(fields_of(list, ",+ "), [&](std::string_view entry) {
        entry = entry.substr(0, entry.find('@'));
        return entry == "*" || std::ranges::count(names, entry) > 0;
    });
}

// Torque's is a number. PBS Pro has a list such as `[u:PBS_GENERIC=100],[u:ann=500]`.
unsigned job_limit(const Record& record, const std::string& user) {
    const auto list = record["max_queued"] + record["queued_jobs_threshold"];
    for (const auto& whom : {user, std::string("PBS_GENERIC")}) {
        for (const auto entry : fields_of(list, "[], ")) {
            if (entry.starts_with("u:" + whom + "=")) return count_in(entry.substr(whom.size() + 3));
        }
    }
    return count_in(record["max_user_queuable"]);
}

Queue queue_from(const Record& record, const Record& server, const SiteReplies& replies) {
    const auto most = [&](const std::string& resource) {
        const auto own = record["resources_max." + resource];
        return own.empty() ? server["resources_max." + resource] : own;
    };
    const auto& name = record.heading;
    const bool is_reservation = name.size() > 1 && contains("RSM", name.substr(0, 1)) && all_digits(name.substr(1));
    return {.name = name,
            .max_time = read_clock(most("walltime")).value_or(0),
            .min_time = read_clock(record["resources_min.walltime"]).value_or(0),
            .max_cpus = count_in(most("ncpus").empty() ? most("procct") : most("ncpus")),
            .min_cpus = count_in(record["resources_min.ncpus"]),
            .max_memory = read_memory(most("mem")).value_or(0),
            .is_default = name == server["default_queue"],
            .is_closed = !record.is_true("enabled") || record.is_true("from_route_only") || is_reservation ||
                         !admits(record, "user", {replies.user}) || !admits(record, "group", replies.groups),
            .is_for_gpus = count_in(record["resources_min.ngpus"]) > 0 || contains(lowercase(name), "gpu")};
}

// A routing queue is as long as the longest that it leads to.
void follow_route(const Record& record, Queue& route, const std::vector<Queue>& queues) {
    const auto destinations = record["route_destinations"];
    if (route.max_time > 0) return;
    Seconds longest = 0;
    for (const auto name : fields_of(destinations, ", ")) {
        const auto found = std::ranges::find(queues, name.substr(0, name.find('@')), &Queue::name);
        if (found == queues.end() || found->max_time == 0) return;
        longest = std::max(longest, found->max_time);
    }
    route.max_time = longest;
}

// PBS Pro may show one host as several parts.
std::vector<NodeFacts> read_nodes(std::string_view text) {
    std::map<std::string, NodeFacts> hosts;
    for (const auto& record : read_records(text, "")) {
        auto& node = hosts[host_of(record)];
        const auto part = size_of_node(record);
        node.size = {node.size.cpus + part.size.cpus, node.size.memory + part.size.memory};
        node.gpus += part.gpus;
    }
    std::vector<NodeFacts> nodes;
    nodes.reserve(hosts.size());
    for (const auto& [name, node] : hosts) nodes.push_back(node);
    return nodes;
}

}  // namespace

std::string host_of(const Record& node) {
    const auto host = node["resources_available.host"];
    return host.empty() ? node.heading : host;
}

NodeFacts size_of_node(const Record& node) {
    const auto memory = node["resources_available.mem"] + std::string(listed_value(node["status"], "physmem"));
    return {{count_in(node["resources_available.ncpus"]) + count_in(node["np"]),
             read_memory(memory).value_or(0) / kMiB * kMiB},
            count_in(node["resources_available.ngpus"]) + count_in(node["gpus"])};
}

void read_site(const SiteReplies& replies, const std::string& queue, Discovery& into) {
    auto& site = into.site;
    const auto servers = read_records(replies.server, "Server:");
    const auto server = servers.empty() ? Record() : servers[0];
    const auto records = read_records(replies.queues, "Queue:");
    site.max_array = count_in(server["max_array_size"] + server["max_job_array_size"]);
    site.max_jobs = job_limit(server, replies.user);
    for (const auto& record : records) into.queues.push_back(queue_from(record, server, replies));
    const auto limits_address_space = [](const Record& record) {
        return !(record["resources_default.vmem"] + record["default_chunk.vmem"] + record["resources_default.pvmem"])
                    .empty();
    };
    bool is_virtual = limits_address_space(server);
    for (std::size_t i = 0; i < records.size(); ++i) {
        auto& own = into.queues[i];
        follow_route(records[i], own, into.queues);
        if (queue.empty() ? !own.is_default : own.name != queue) continue;
        is_virtual |= limits_address_space(records[i]);
        into.routes_jobs = !records[i]["route_destinations"].empty();
        const auto limit = job_limit(records[i], replies.user);
        if (limit > 0 && (site.max_jobs == 0 || limit < site.max_jobs)) site.max_jobs = limit;
    }
    // A chunk's resources are for each host, and Torque's for the job.
    const auto per = site.dialect.flavour == kTorque ? Per::job : Per::host;
    site.dialect.memory = {{.name = "mem", .per = per}};
    if (is_virtual) site.dialect.memory.push_back({.name = "vmem", .per = per, .is_virtual = true});
    site.dialect.gpus = {.name = per == Per::job ? "gpus" : "ngpus"};
    site.deleting_strands = per == Per::host;
    site.queues = into.queues;
    summarise_nodes(read_nodes(replies.nodes), site);
    summarise_queues(into.queues, queue, site);
}

}  // namespace ferry::pbs
