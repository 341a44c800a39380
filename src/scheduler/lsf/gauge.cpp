#include "scheduler/lsf/gauge.hpp"

#include <fmt/core.h>

#include <set>

#include <algorithm>
#include "scheduler/lsf/replies.hpp"
#include "util/file.hpp"

namespace ferry::lsf {
namespace {

constexpr std::size_t kMostOwnJobs = 20;  // whose requests are looked up
using Names = std::set<std::string, std::less<>>;

// The number just before these words.
unsigned count_before(std::string_view text, std::string_view words) {
    const auto cells = fields_of(text.substr(0, contains(text, words) ? text.find(words) : 0));
    return cells.empty() ? 0 : count_in(cells.back());
}

// The date that begins the first line with any of these words.
std::optional<Seconds> date_of(std::string_view events, std::initializer_list<std::string_view> words, Seconds now) {
    for (const auto line : lines_of(events)) {
        if (contains_any(line, words))
            return read_date(line.substr(0, line.find(": ")), {"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S"}, now);
    }
    return {};
}

Ask ask_in(std::string_view events) {
    Queue limits;
    const auto lines = lines_of(events);
    for (std::size_t i = 1; i < lines.size(); ++i) {
        if (lines[i - 1].starts_with(' ') && contains(lines[i - 1], "LIMIT"))
            read_limits(lines[i - 1], lines[i], limits);
    }
    const auto cpus = std::max({count_before(events, " Processors Requested"), count_before(events, " Task(s)"),
                                count_before(events, " Hosts/Processors"), 1U});
    const auto [amount, is_per_task] = reserved_in(events, "mem");
    const auto reserved = read_size(amount, kMiB).value_or(0) * (is_per_task ? cpus : 1);
    return {.cpus = cpus, .memory = limits.max_memory > 0 ? limits.max_memory : reserved, .time = limits.max_time};
}

// `4*a:b:b`
unsigned slots_in(std::string_view hosts) {
    unsigned count = 0;
    for (const auto host : split(hosts, ':'))
        count += contains(host, "*") ? count_in(host.substr(0, host.find('*'))) : 1;
    return count;
}

// The hosts that a list names, by the groups of `bmgroup -r -w`. `all` and `others` are every host.
Names hosts_in(std::string_view list, std::string_view groups, const Names& all) {
    Names hosts;
    for (auto word : fields_of(list)) {
        const bool is_excluded = word.starts_with('~');
        word = word.substr(is_excluded ? 1 : 0);
        word = word.substr(0, word.find_first_of("+/"));
        const auto members = fields_of(between(groups, fmt::format("\n{} ", word), "\n"));
        Names named(members.begin(), members.end());
        if (named.empty()) named.emplace(word);
        if (named.contains("all") || named.contains("others")) named = all;
        if (!is_excluded) hosts.insert(named.begin(), named.end());
        std::erase_if(hosts, [&](const std::string& host) { return is_excluded && named.contains(host); });
    }
    return hosts;
}

class LsfGauge final : public Gauge {
public:
    explicit LsfGauge(Inquiry inquiry) : inquiry_(std::move(inquiry)) {}

    Load load(Jobs wanted) override {
        Discovery found;
        read_site({.queues = queues()}, "", found);
        for (const auto section : sections_of(queues(), "QUEUE: ")) {
            const auto queue =
                std::ranges::find(found.queues, trim(section.substr(0, section.find('\n'))), &Queue::name);
            if (queue != found.queues.end()) queue->is_closed |= contains(section, ":Inact");
        }
        Load load{found.queues, read_nodes(found.queues), read_jobs(wanted), inquiry_.user};
        load.unknown.emplace_back(
            "LSF does not tell when a job will start. Its GPUs and reserved memory are not counted, and a waiting job "
            "of someone else's counts as one core.");
        return load;
    }

    // Each queue has its own table: name, shares, priority, and further on the CPU time and the run time.
    Shares shares() override {
        Shares shares;
        for (const auto part : sections_of(queues(), "SHARE_INFO_FOR: ")) {
            const auto table = part.substr(0, part.find("\n\n"));
            const auto queue = table.substr(0, table.find_first_of("/\n"));
            std::vector<Share> rows;
            auto priorities = column(table, "PRIORITY");
            auto run_times = column(table, "RUN_TIME");
            auto cpu_times = column(table, "CPU_TIME");
            const auto number = [](std::string_view text) {
                return std::max(to_number<double>(text).value_or(0), 0.0);
            };
            double best = 0;
            for (const auto& [name, count] : column(table, "SHARES")) {
                rows.push_back({std::string(name), number(count), number(cpu_times[name]) + number(run_times[name]),
                                number(priorities[name])});
                best = std::max(best, rows.back().priority);
            }
            normalise(rows);
            for (auto& row : rows) {
                const bool is_own = row.name == inquiry_.user;
                row.name += fmt::format(" in {}", queue);
                row.priority = best > 0 ? row.priority / best : -1;
                if (is_own) shares.own.push_back(row);
                shares.groups.push_back(row);
            }
        }
        if (shares.groups.empty()) {
            shares.unknown.emplace_back("None of your LSF queues shows fair shares.");
        } else if (shares.own.empty()) {
            shares.unknown.emplace_back(
                "LSF lists no share in your name: you have run nothing lately, or a group's is yours.");
        }
        return shares;
    }

    Usage usage(const std::string& id) override {
        auto text = inquiry_.answer({"bjobs", "-l", id});
        if (!contains(text, "Job <")) text = inquiry_.answer({"bhist", "-n", "0", "-l", id});
        Usage usage{.unknown = {"LSF samples memory, so it can miss a brief peak."}};
        for (const auto& [listed, events] : read_accounts(text)) {
            const auto ask = ask_in(events);
            const auto start = date_of(
                events, {"Started on", " Task(s) on", "Dispatched ", "] started ", "] dispatched "}, inquiry_.now);
            const auto end =
                is_final(listed.state) ? date_of(events, {"Done successfully", "Exited"}, inquiry_.now) : inquiry_.now;
            const auto peak = read_size(between(events, "MAX MEM: ", ";")).value_or(0);
            const auto last = events.substr(std::min(events.rfind("The CPU time used is "), events.size()));
            usage.jobs.push_back({listed.id,
                                  "",
                                  listed.name,
                                  listed.state,
                                  {ask.memory, ask.time, ask.cpus},
                                  span_between(date_of(events, {"Submitted from"}, inquiry_.now), start ? start : end),
                                  span_between(start, end),
                                  read_clock(between(last, "used is ", " ")).value_or(-1),
                                  peak > 0 ? static_cast<double>(peak) : -1});
        }
        return usage;
    }

    std::vector<LinkedJob> links() override { return read_links(listing({"bjobs", "-l"})); }

    // The open relatives have no folder for each cluster.
    LogPlace log_place() override {
        const auto shared = setting_in(read_configuration(variable("LSF_ENVDIR")), "LSB_SHAREDIR");
        const auto identity = inquiry_.answer({"lsid"});
        const auto own = fmt::format("{}/{}/logdir", shared, trim(between(identity, "My cluster name is ", "\n")));
        return {shared.empty() ? "LSB_SHAREDIR" : is_folder(shared + "/logdir") ? shared + "/logdir" : own, "lsb.acct"};
    }

private:
    // Some versions call an empty queue a failure.
    [[nodiscard]] std::string listing(const Strings& words) const {
        const auto result = inquiry_.ask(words);
        return !contains(result.output, "Job <") && contains(result.output + result.errors, "No unfinished job")
                   ? ""
                   : output_of(words, result);
    }

    const std::string& queues() {
        if (!queues_) queues_ = inquiry_.demand({"bqueues", "-l", "-u", inquiry_.user});
        return *queues_;
    }

    std::vector<NodeLoad> read_nodes(const std::vector<Queue>& known) {
        const auto slots = inquiry_.demand({"bhosts", "-w"});
        const auto hardware = inquiry_.answer({"lshosts", "-w"});
        const auto loads = inquiry_.answer({"lsload", "-w"});
        const auto groups = contains(queues(), "/ ") || contains(queues(), "/\n") || contains(queues(), "/+")
                                ? "\n" + inquiry_.answer({"bmgroup", "-r", "-w"})
                                : "";
        const auto states = column(slots, "STATUS");
        Names all;
        for (const auto& [host, state] : states) all.emplace(host);
        std::map<std::string, Names> hosts_of;
        for (const auto section : sections_of(queues(), "QUEUE: ")) {
            const auto list = between(section, "\nHOSTS:", "\n");
            hosts_of[std::string(trim(section.substr(0, section.find('\n'))))] =
                list.empty() ? all : hosts_in(list, groups, all);
        }
        auto most = column(slots, "MAX");
        auto taken = column(slots, "NJOBS");
        auto cores = column(hardware, "ncpus");
        auto memory = column(hardware, "maxmem");
        auto free_memory = column(loads, "mem");
        std::vector<NodeLoad> nodes;
        for (const auto& [host, state] : states) {
            auto& node = nodes.emplace_back(NodeLoad{.size = {count_in(most[host] == "-" ? cores[host] : most[host]),
                                                              read_size(memory[host], kMiB).value_or(0)},
                                                     .taken = {count_in(taken[host])},
                                                     .is_open = state == "ok" || state == "closed_Full"});
            if (state == "closed_Excl") node.taken.cpus = node.size.cpus;
            node.taken.memory =
                node.size.memory -
                std::min(node.size.memory, read_size(free_memory[host], kMiB).value_or(node.size.memory));
            for (const auto& queue : known) {
                if (hosts_of[queue.name].contains(host)) node.queues.push_back({queue.name});
            }
        }
        return nodes;
    }

    [[nodiscard]] std::vector<QueuedJob> read_jobs(Jobs wanted) const {
        std::vector<QueuedJob> jobs;
        Strings own;
        const auto text = listing({"bjobs", "-u", "all", "-w"});
        for (const auto line : lines_of(text)) {
            const auto listed = read_bjobs(line);
            if (listed.empty() || is_final(listed[0].state)) continue;
            const auto cells = fields_of(line);
            const bool runs = listed[0].state >= JobState::running;
            jobs.push_back({listed[0].id,
                            std::string(cells[1]),
                            runs ? JobState::running : listed[0].state,
                            1,
                            {.cpus = runs ? slots_in(cells[5]) : 1, .queue = std::string(cells[3])}});
            if (!runs && cells[1] == inquiry_.user && own.size() < kMostOwnJobs) own.push_back(listed[0].id);
        }
        if (std::ranges::count(jobs, JobState::running, &QueuedJob::state) < std::ssize(jobs)) add_reasons(jobs);
        if (wanted == Jobs::waiting || own.empty()) return jobs;
        Strings words{"bjobs", "-l"};
        append(words, own);
        for (const auto& [listed, events] : read_accounts(inquiry_.answer(words))) {
            const auto job = std::ranges::find(jobs, listed.id, &QueuedJob::id);
            if (job == jobs.end()) continue;
            const auto queue = job->ask.queue;
            job->ask = ask_in(events);
            job->ask.queue = queue;
            job->is_size_known = true;
        }
        return jobs;
    }

    void add_reasons(std::vector<QueuedJob>& jobs) const {
        std::map<std::string, std::string> reasons;
        for (const auto& explained : read_bjobs(inquiry_.answer({"bjobs", "-u", "all", "-p", "-w"})))
            reasons[explained.id] = explained.reason;
        for (auto& job : jobs) {
            job.reason = reasons[job.id];
            job.is_size_known = job.state == JobState::running;
            job.is_at_a_limit = contains_any(
                job.reason, {"user's", "User has reached", "queue has reached", "array", "inactivated", "reserving"});
            if (!contains_any(job.reason, {"ependency", "start time"})) continue;
            job.state = JobState::held;
            job.reason = replaced(job.reason, "it waits for its turn", "it waits for another job or a date");
        }
    }

    Inquiry inquiry_;
    std::optional<std::string> queues_;
};

}  // namespace

std::string read_configuration(const std::string& folder) {
    return read_if_present((folder.empty() ? "/etc" : folder) + "/lsf.conf").value_or("");
}

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry) { return std::make_unique<LsfGauge>(std::move(inquiry)); }

}  // namespace ferry::lsf
