#include "scheduler/slurm/gauge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scheduler/slurm/replies.hpp"

namespace ferry::slurm {
namespace {

constexpr const char* kQueueColumns =
    "--Format=JobArrayID:|,Partition:|,State:|,UserName:|,Account:|,TimeLimit:|,TimeUsed:|,PriorityLong:|,StartTime:|,"
    "tres-alloc:|,tres-per-node:|,Reason:|";

// In a line of `Key=value` words. Free text comes later than any key that is read.
std::string_view value_in(std::string_view line, std::string_view key) {
    for (auto at = line.find(key); at != std::string_view::npos; at = line.find(key, at + 1)) {
        const auto rest = line.substr(at + key.size());
        if ((at == 0 || line[at - 1] == ' ') && rest.starts_with('=')) return rest.substr(1, rest.find(' ') - 1);
    }
    return {};
}

double fraction_in(std::string_view text) {
    const auto number = to_number<double>(trim(text)).value_or(-1);
    return number >= 0 && number <= 1 ? number : -1;
}

// As in `gpu:t4:2(IDX:0,3),shard:8`, or a job's `gres:gpu:2`.
unsigned gpus_in(std::string_view resources, Strings& types) {
    unsigned count = 0;
    for (const auto resource : split(resources, ',')) {
        auto parts = fields_of(resource.substr(0, resource.find('(', resource.rfind("(null)") + 1)), ":/=");
        if (!parts.empty() && parts[0] == "gres") parts.erase(parts.begin());
        if (parts.empty() || parts[0] != "gpu") continue;
        const bool has_count = all_digits(parts.back());
        count += has_count ? count_in(parts.back()) : 1;
        if (parts.size() > (has_count ? 2U : 1U)) types.emplace_back(parts[1]);
    }
    return count;
}

std::optional<NodeLoad> read_node(std::string_view line) {
    const auto state = value_in(line, "State");
    if (!line.starts_with("NodeName=") || contains(state, "FUTURE")) return {};
    const auto mebibytes = [&](std::string_view key) { return count_in(value_in(line, key)) * kMiB; };
    const auto usable = value_in(line, "CPUEfctv");
    NodeLoad node{.size = {count_in(usable.empty() ? value_in(line, "CPUTot") : usable),
                           mebibytes("RealMemory") - std::min(mebibytes("RealMemory"), mebibytes("MemSpecLimit"))},
                  .taken = {count_in(value_in(line, "CPUAlloc")), mebibytes("AllocMem")}};
    Strings used_types;
    node.size.gpus = gpus_in(value_in(line, "Gres"), node.gpu_types);
    node.taken.gpus = gpus_in(value_in(line, "GresUsed"), used_types);
    // One that is only powered down is started when it is needed.
    node.is_open =
        !state.starts_with("DOWN") && !contains_any(state, {"DRAIN", "FAIL", "NOT_RESPONDING", "*", "MAINT", "RESERVED",
                                                            "INVAL", "UNKNOWN", "REBOOT", "BLOCKED"});
    for (const auto queue : fields_of(value_in(line, "Partitions"), ",")) node.queues.push_back({std::string(queue)});
    return node;
}

Queue read_partition(std::string_view line) {
    return {.name = std::string(value_in(line, "PartitionName")),
            .max_time = read_time(value_in(line, "MaxTime")).value_or(0),
            .is_default = value_in(line, "Default") == "YES",
            .is_closed = value_in(line, "State") != "UP" || value_in(line, "RootOnly") == "YES" ||
                         value_in(line, "ReqResv") == "YES"};
}

class SlurmGauge final : public Gauge {
public:
    explicit SlurmGauge(Inquiry inquiry) : inquiry_(std::move(inquiry)) {}

    Load load(Jobs wanted) override {
        Load load{.user = inquiry_.user};
        const auto partitions = inquiry_.demand({"scontrol", "--oneliner", "show", "partitions"});
        for (const auto line : lines_of(partitions)) {
            if (line.starts_with("PartitionName=")) load.queues.push_back(read_partition(line));
        }
        const auto nodes = inquiry_.demand({"scontrol", "--details", "--oneliner", "show", "nodes"});
        for (const auto line : lines_of(nodes)) {
            if (auto node = read_node(line)) load.nodes.push_back(std::move(*node));
        }
        const auto jobs = inquiry_.demand(in_seconds(
            {"squeue", "--all", "--noheader", wanted == Jobs::all ? "--states=PD,R" : "--states=PD", kQueueColumns}));
        for (const auto line : lines_of(jobs)) {
            if (auto job = read_job(split(line, '|'))) load.jobs.push_back(std::move(*job));
        }
        const auto kind = setting_in(config(), "SchedulerType");
        if (!kind.empty()) load.passing = kind == "sched/backfill" ? Passing::if_it_ends_in_time : Passing::never;
        if (contains(setting_in(config(), "PrivateData"), "jobs"))
            load.unknown.emplace_back("This site hides other people's jobs, so only yours are counted.");
        return load;
    }

    Shares shares() override {
        if (setting_in(config(), "PriorityType") == "priority/basic")
            return {.unknown = {"This Slurm has no fair-share: jobs start in the order of their submission."}};
        const auto result =
            inquiry_.ask({"sshare", "-nP", "--format=Account,User,RawShares,NormShares,NormUsage,FairShare"});
        auto shares = read_shares(result.output);
        shares.half_life = read_time(setting_in(config(), "PriorityDecayHalfLife")).value_or(0);
        if (shares.own.empty())
            shares.unknown.push_back(fmt::format("sshare names no account of yours. {}", trim(result.errors)));
        if (setting_in(config(), "PriorityWeightFairShare") == "0")
            shares.unknown.emplace_back(
                "This site gives fair-share no weight, so it does not change whose turn it is.");
        if (contains(setting_in(config(), "PrivateData"), "usage"))
            shares.unknown.emplace_back("This site hides other groups' use.");
        return shares;
    }

    Forecast foresee(const Ask& ask) override {
        if (const auto longest = ask.time > 0 ? longest_job_of(ask.account, accounting()) : 0;
            longest > 0 && ask.time > longest) {
            return {.refusal = fmt::format("your account allows a job only {}", format_span(longest))};
        }
        Strings words{"sbatch",
                      "--test-only",
                      "--wrap=true",
                      fmt::format("--nodes={}", ask.nodes),
                      "--ntasks-per-node=1",
                      fmt::format("--cpus-per-task={}", ask.cpus)};
        if (ask.memory > 0) words.push_back(fmt::format("--mem={}M", divide_up(ask.memory, kMiB)));
        if (ask.time > 0) words.push_back(fmt::format("--time={}", std::ceil(ask.time / kMinute)));
        if (ask.gpus > 0)
            words.push_back(
                fmt::format("--gpus-per-node={}{}", ask.gpu_type.empty() ? "" : ask.gpu_type + ":", ask.gpus));
        if (!ask.queue.empty()) words.push_back("--partition=" + ask.queue);
        if (!ask.account.empty()) words.push_back("--account=" + ask.account);
        const auto result = inquiry_.ask(in_seconds(words));
        for (const auto line : lines_of(result.errors)) {
            const auto cells = fields_of(line);
            if (!contains(line, " to start at ") || cells.size() < 8) continue;
            return {span_between(inquiry_.now, date_in(cells[6], inquiry_.now)),
                    std::string(contains(line, " in partition ") ? cells.back() : "")};
        }
        const auto refusal = read_sbatch(result, 1).refusal;
        return {.refusal = refusal ? replaced(replaced(refusal->message, "sbatch: error: ", ""), "\n", "; ") : ""};
    }

    Strings explain(const QueuedJob& job) override {
        const auto text = inquiry_.answer(
            {"sprio", "--noheader", "--jobs=" + job.id.substr(0, job.id.find('_')), "--format=%F|%A|%J|%P|%Q"});
        const auto cells = fields_of(std::string_view(text).substr(0, text.find('\n')), "| ");
        constexpr std::array kNames{"fair-share", "waiting", "its size", "its queue", "its QOS"};
        Strings parts;
        for (std::size_t i = 0; i < std::min(cells.size(), kNames.size()); ++i) {
            if (count_in(cells[i]) > 0)
                parts.push_back(fmt::format("{} for {}", with_commas(count_in(cells[i])), kNames.at(i)));
        }
        return parts.empty() ? Strings() : Strings{"Its priority is " + join(parts, ", ") + "."};
    }

    Usage usage(const std::string& id) override { return usage_of(inquiry_, id); }

    std::vector<LinkedJob> links() override {
        return read_links(
            inquiry_.demand(in_seconds({"squeue", "--all", "--noheader", "--user=" + inquiry_.user, kLinksFormat})));
    }

    std::optional<std::string> tell_ended(const EndedWish& wish, const GiveText& give) override {
        return slurm::tell_ended(inquiry_, wish, give);
    }

private:
    const std::string& config() {
        if (!config_) config_ = inquiry_.answer({"scontrol", "show", "config"});
        return *config_;
    }

    const SiteReplies& accounting() {
        if (accounting_) return *accounting_;
        if (contains(config(), "accounting_storage/none")) return accounting_.emplace();
        const auto [associations, qualities] =
            ask_accounting([this](const Strings& words) { return inquiry_.answer(words); }, inquiry_.user);
        return accounting_.emplace(
            SiteReplies{.config = config(), .associations = associations, .qualities = qualities});
    }

    [[nodiscard]] std::optional<QueuedJob> read_job(const std::vector<std::string_view>& cells) const {
        if (cells.size() < 12 || !all_digits(cells[0].substr(0, 1))) return {};
        const auto resources = cells[9];
        const auto reason = cells[11];
        QueuedJob job{std::string(cells[0]), std::string(cells[3]), read_state(cells[2]), elements_in(cells[0])};
        auto& ask = job.ask = {.nodes = std::max(count_in(listed_value(resources, "node")), 1U),
                               .time = read_time(cells[5]).value_or(0),
                               .queue = std::string(cells[1]),
                               .account = std::string(cells[4] == "(null)" ? "" : cells[4])};
        ask.cpus = std::max(count_in(listed_value(resources, "cpu")) / ask.nodes, 1U);
        ask.memory = read_size(listed_value(resources, "mem"), kMiB).value_or(0) / ask.nodes;
        Strings types;
        ask.gpus = std::max(gpus_in(cells[10], types), count_in(listed_value(resources, "gres/gpu")) / ask.nodes);
        if (!types.empty()) ask.gpu_type = types[0];
        job.priority = to_number<std::uint32_t>(cells[7]).value_or(0);
        job.elapsed = read_time(cells[6]).value_or(-1);
        if (job.state == JobState::running) return job;
        if (contains_any(reason, {"Held", "held", "Dependency", "BeginTime"})) job.state = JobState::held;
        job.starts_in = span_between(inquiry_.now, date_in(cells[8], inquiry_.now));
        job.reason = in_plain_words(reason);
        job.is_at_a_limit = contains_any(reason, {"Assoc", "QOS", "Limit", "Partition", "License", "Reservation"});
        return job;
    }

    // Under Fair Tree an account's share is of its parent's. Each space before its name is a level.
    Shares read_shares(std::string_view text) {
        const bool is_relative =
            !contains_any(setting_in(config(), "PriorityFlags"), {"NO_FAIR_TREE", "DEPTH_OBLIVIOUS"});
        Shares shares{.are_accounts = true};
        std::vector<double> targets;
        std::map<std::string, Share, std::less<>> accounts;
        std::string previous;
        for (const auto line : lines_of(text)) {
            const auto cells = split(line, '|');
            if (cells.size() != 6 || trim(cells[0]).empty()) continue;
            const std::string name(trim(cells[0]));
            if (cells[1] == inquiry_.user && std::ranges::count(shares.own, name, &Share::name) == 0)
                shares.own.push_back({.name = name, .priority = fraction_in(cells[5])});
            if (!cells[1].empty()) continue;
            const auto depth = cells[0].find_first_not_of(' ');
            if (depth >= targets.size() && !targets.empty())
                std::erase_if(shares.groups, [&](const Share& one) { return one.name == previous; });
            targets.resize(depth, targets.empty() ? 1 : targets.back());
            const auto above = targets.empty() ? 1 : targets.back();
            const auto own = fraction_in(cells[3]);
            targets.push_back(depth == 0 || cells[2] == "parent" || own < 0 ? above : own * (is_relative ? above : 1));
            accounts[name] = {name, targets.back(), std::max(fraction_in(cells[4]), 0.0)};
            if (depth > 0) shares.groups.push_back(accounts[name]);
            previous = name;
        }
        for (auto& own : shares.own) {
            if (const auto found = accounts.find(own.name); found != accounts.end())
                std::tie(own.target, own.use) = std::pair(found->second.target, found->second.use);
        }
        return shares;
    }

    Inquiry inquiry_;
    std::optional<std::string> config_;
    std::optional<SiteReplies> accounting_;
};

}  // namespace

Strings in_seconds(const Strings& words) {
    Strings all{"env", "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"};
    append(all, words);
    return all;
}

std::optional<Seconds> date_in(std::string_view text, Seconds now) { return read_date(text, {kDateFormat}, now); }

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry) { return std::make_unique<SlurmGauge>(std::move(inquiry)); }

}  // namespace ferry::slurm
