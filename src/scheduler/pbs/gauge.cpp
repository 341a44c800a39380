#include "scheduler/pbs/gauge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include "scheduler/pbs/replies.hpp"

namespace ferry::pbs {
namespace {

bool is_listed(std::string_view list, std::string_view name) {
    return std::ranges::count(fields_of(list, ", "), name) > 0;
}

// Torque's list is as in `0-3/7.server,5,6/8.server`.
unsigned cores_in(std::string_view jobs) {
    unsigned count = 0;
    for (const auto entry : fields_of(jobs, ", ")) {
        const auto ends = split(entry.substr(0, entry.find('/')), '-');
        count += 1 + (count_in(ends.back()) > count_in(ends[0]) ? count_in(ends.back()) - count_in(ends[0]) : 0);
    }
    return count;
}

// A node may be kept for one queue, and a queue may want nodes with a label.
bool serves(const Record& node, const Record& queue, bool queue_has_own_nodes) {
    if (queue_has_own_nodes || !node["queue"].empty()) return node["queue"] == queue.heading;
    const auto label = queue["default_chunk.Qlist"] + queue["resources_default.neednodes"];
    return label.empty() || is_listed(node["resources_available.Qlist"] + node["properties"], label);
}

void add_part(const Record& part, bool is_torque, NodeLoad& node) {
    const auto size = size_of_node(part);
    node.size = {node.size.cpus + size.size.cpus, node.size.memory + size.size.memory, node.size.gpus + size.gpus};
    const auto state = part["state"];
    const auto cpus = is_torque ? cores_in(part["jobs"]) : count_in(part["resources_assigned.ncpus"]);
    node.taken.cpus += contains(state, "job-exclusive") ? size.size.cpus : cpus;
    node.taken.memory += read_memory(part["resources_assigned.mem"]).value_or(0);
    node.taken.gpus += count_in(part["resources_assigned.ngpus"]);
    node.is_open &= !contains_any(lowercase(state), {"down", "offline", "unknown", "stale", "unresolvable",
                                                     "maintenance", "resv-exclusive", "provisioning", "reserve"});
}

// Torque's is in a text such as `2:ppn=8:gpus=1`.
Ask ask_of(const Record& job) {
    const auto asked = [&](const std::string& name) { return job["Resource_List." + name]; };
    const auto shape = replaced(asked("nodes"), ":", ",");
    // Unlike chunks are taken as one, so that no core is lost to a division.
    const auto chunks = std::max(count_in(asked("nodect")), 1U);
    const auto nodes = count_in(asked("ncpus")) % chunks == 0 ? chunks : 1;
    const auto cpus = std::max(
        {count_in(asked("ncpus")) / nodes, count_in(asked("procs")) / nodes, count_in(listed_value(shape, "ppn")), 1U});
    return {.cpus = cpus,
            .memory =
                std::max(read_memory(asked("mem")).value_or(0) / nodes, read_memory(asked("pmem")).value_or(0) * cpus),
            .gpus = std::max(count_in(asked("ngpus")) / nodes, count_in(listed_value(shape, "gpus"))),
            .nodes = nodes,
            .time = read_clock(asked("walltime")).value_or(0),
            .queue = job["queue"],
            .account = job["Account_Name"]};
}

// Of a routing queue: where it sends jobs, by way of other routes too.
Strings destinations_of(const Record& route, const std::vector<Record>& queues) {
    Strings names;
    const auto add = [&](const Record& from) {
        const auto list = from["route_destinations"];
        for (const auto word : fields_of(list, ", ")) {
            const std::string name(word.substr(0, word.find('@')));
            if (std::ranges::count(names, name) == 0) names.push_back(name);
        }
    };
    add(route);
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (const auto next = std::ranges::find(queues, names[at], &Record::heading); next != queues.end()) add(*next);
    }
    return names;
}

class PbsGauge final : public Gauge {
public:
    PbsGauge(Inquiry inquiry, bool is_torque) : inquiry_(std::move(inquiry)), is_torque_(is_torque) {}

    Load load(Jobs /*wanted*/) override {
        const SiteReplies replies{.server = inquiry_.demand({"qstat", "-B", "-f"}),
                                  .queues = inquiry_.demand({"qstat", "-Q", "-f"}),
                                  .user = inquiry_.user,
                                  .groups = groups()};
        Discovery found;
        read_site(replies, "", found);
        Load load{.user = inquiry_.user};
        std::vector<Record> queues;
        const auto records = read_records(replies.queues, "Queue:");
        Strings reachable;
        for (std::size_t i = 0; i < records.size(); ++i) {
            const auto names = destinations_of(records[i], records);
            if (!names.empty()) load.routes[records[i].heading] = join(names, ",");
            if (!found.queues[i].is_closed) append(reachable, names);
        }
        for (std::size_t i = 0; i < records.size(); ++i) {
            if (!records[i]["route_destinations"].empty()) continue;
            queues.push_back(records[i]);
            auto& queue = load.queues.emplace_back(found.queues[i]);
            if (records[i].is_true("from_route_only"))
                queue.is_closed = !records[i].is_true("enabled") || std::ranges::count(reachable, queue.name) == 0;
            queue.is_closed |= lowercase(records[i]["started"]) == "false";
        }
        load.nodes = read_nodes(inquiry_.demand({"pbsnodes", "-a"}), queues);
        // Torque's record of an array does not count its elements.
        const auto jobs = inquiry_.demand(is_torque_ ? Strings{"qstat", "-f", "-t"} : Strings{"qstat", "-f"});
        for (const auto& record : read_records(jobs, "Job Id:")) add_job(record, load.jobs);
        const auto has_estimate = [](const QueuedJob& job) { return job.starts_in >= 0; };
        if (std::ranges::any_of(load.jobs, has_estimate)) load.passing = Passing::if_it_ends_in_time;
        load.unknown.emplace_back(
            is_torque_ ? "Torque does not tell when a job will start, nor what memory and GPUs are taken."
                       : "PBS tells when a job will start only once it is among the first in the queue.");
        if (contains(lowercase(replies.server), "query_other_jobs = false"))
            load.unknown.emplace_back("This site hides other people's jobs, so only yours are counted.");
        if (contains(lowercase(replies.server), "scheduling = false"))
            load.unknown.emplace_back("Scheduling is turned off, so no job starts for now.");
        return load;
    }

    // Its lines are as in `ann : Grp: 0 cgrp: 1 Shares: 10 Usage: 5 Perc: 25.000%`.
    Shares shares() override {
        if (is_torque_)
            return {.unknown = {"Torque leaves fair-share to Maui or Moab: see `diagnose -f` or `mdiag -f`."}};
        Shares shares;
        const auto text = inquiry_.answer({"pbsfs"});
        const auto rows = lines_of(text);
        for (const auto row : rows) {
            const auto cells = fields_of(row, " :%");
            if (cells.size() != 11 || cells[1] != "Grp" || cells[0] == "unknown") continue;
            const auto is_child = [&](std::string_view other) {
                return contains(other, fmt::format(" Grp: {} ", cells[4]));
            };
            if (cells[4] != "-1" && std::ranges::any_of(rows, is_child)) continue;
            if (cells[0] != "TREEROOT")
                shares.groups.push_back({std::string(cells[0]), to_number<double>(cells[10]).value_or(-1),
                                         cells[8] == "1" ? 0 : to_number<double>(cells[8]).value_or(-1)});  // 1 is none
        }
        normalise(shares.groups);
        auto names = groups();
        names.push_back(inquiry_.user);
        std::ranges::copy_if(shares.groups, std::back_inserter(shares.own),
                             [&](const Share& one) { return std::ranges::count(names, one.name) > 0; });
        if (shares.groups.empty()) shares.unknown.emplace_back("PBS shows fair shares only to its administrators.");
        return shares;
    }

    Usage usage(const std::string& id) override {
        auto text = is_torque_ ? "" : inquiry_.answer({"qstat", "-x", "-f", "-t", id});
        if (text.empty()) text = inquiry_.answer({"qstat", "-f", "-t", id});
        if (text.empty() && all_digits(id)) return usage(id + "[]");
        Usage used{.unknown = {"PBS samples memory, so it can miss a brief peak."}};
        std::map<std::string, Job> listed;
        for (const auto& job : read_qstat(text, is_torque_)) listed.emplace(job.id, job);
        for (const auto& record : read_records(text, "Job Id:")) {
            const auto found = listed.find(short_id(record.heading));
            if (found == listed.end()) continue;
            const auto ask = ask_of(record);
            const auto& [name, known] = *found;
            const auto start =
                known.state < JobState::running ? inquiry_.now : date_in(record["stime"] + record["start_time"]);
            const auto peak = read_memory(record["resources_used.mem"]).value_or(0);
            used.jobs.push_back({name,
                                 record.heading,
                                 known.name,
                                 known.state,
                                 {ask.memory * ask.nodes, ask.time, ask.all_cpus()},
                                 span_between(date_in(record["qtime"]), start),
                                 read_clock(record["resources_used.walltime"]).value_or(-1),
                                 read_clock(record["resources_used.cput"]).value_or(-1),
                                 peak > 0 ? static_cast<double>(peak) : -1});
        }
        return used;
    }

    std::vector<LinkedJob> links() override {
        return read_links(inquiry_.demand({"qstat", "-f", "-t"}), inquiry_.user, is_torque_);
    }
    LogPlace log_place() override { return pbs::log_place(is_torque_); }

    std::optional<std::string> tell_ended(const EndedWish& /*wish*/, const GiveText& give) override {
        return pbs::tell_ended(inquiry_, is_torque_, give);
    }

private:
    [[nodiscard]] Strings groups() const {
        const auto text = inquiry_.answer({"id", "-Gn"});
        const auto names = fields_of(text);
        return {names.begin(), names.end()};
    }

    [[nodiscard]] std::optional<Seconds> date_in(std::string_view text) const {
        return read_date(text, {kDateFormat}, inquiry_.now);
    }

    [[nodiscard]] std::vector<NodeLoad> read_nodes(std::string_view text, const std::vector<Record>& queues) const {
        const auto parts = read_records(text, "");
        std::set<std::string> with_own_nodes;
        for (const auto& part : parts) with_own_nodes.insert(part["queue"]);
        std::map<std::string, NodeLoad> hosts;
        for (const auto& part : parts) {
            auto& node = hosts[host_of(part)];
            add_part(part, is_torque_, node);
            for (const auto& queue : queues) {
                if (serves(part, queue, with_own_nodes.contains(queue.heading)) &&
                    std::ranges::count(node.queues, queue.heading, &Membership::queue) == 0)
                    node.queues.push_back({queue.heading});
            }
        }
        std::vector<NodeLoad> nodes;
        nodes.reserve(hosts.size());
        for (auto& [name, node] : hosts) nodes.push_back(std::move(node));
        return nodes;
    }

    // An array tells only how many of its elements wait, and how many run.
    void add_job(const Record& record, std::vector<QueuedJob>& jobs) const {
        Job listed;
        set_state(record, is_torque_, listed);
        const auto owner = record["Job_Owner"];
        QueuedJob job{short_id(record.heading), owner.substr(0, owner.find('@')), listed.state, 1, ask_of(record)};
        if (job.id.empty() || is_final(job.state) || record["job_state"] == "S") return;
        if (contains_any(record["job_state"], {"H", "W"})) job.state = JobState::held;
        job.starts_in = span_between(inquiry_.now, date_in(record["estimated.start_time"]));
        // PBS plans five years for a job that has no time limit.
        if (job.starts_in > 365 * kDay) job.starts_in = -1;
        job.elapsed = read_clock(record["resources_used.walltime"]).value_or(-1);
        job.reason = listed.reason;
        job.is_at_a_limit = contains_any(lowercase(record["comment"]), {"limit", "never run", "not started"});
        const auto counts = replaced(record["array_state_count"], ":", "=");
        if (counts.empty()) return jobs.push_back(std::move(job));
        const auto most = count_in(record["max_run_subjobs"]);
        if (most > 0 && count_in(listed_value(counts, "Running")) >= most) {
            job.is_at_a_limit = true;
            job.reason = fmt::format("its array may run only {} at once", most);
        }
        for (const auto* state : {"Queued", "Running"}) {
            auto part = job;
            part.count = count_in(listed_value(counts, state));
            part.state = *state == 'R'                 ? JobState::running
                         : job.state == JobState::held ? job.state
                                                       : JobState::waiting;
            if (part.count > 0) jobs.push_back(std::move(part));
        }
    }

    Inquiry inquiry_;
    bool is_torque_;
};

}  // namespace

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry, bool is_torque) {
    return std::make_unique<PbsGauge>(std::move(inquiry), is_torque);
}

}  // namespace ferry::pbs
