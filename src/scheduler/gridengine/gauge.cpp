#include "scheduler/gridengine/gauge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "scheduler/gridengine/replies.hpp"
#include "scheduler/gridengine/xml.hpp"
#include "util/error.hpp"

namespace ferry::gridengine {
namespace {

constexpr std::size_t kMostReasons = 4;
constexpr std::initializer_list<const char*> kDates{"%a %b %d %H:%M:%S %Y", "%m/%d/%Y %H:%M:%S", "%Y-%m-%dT%H:%M:%S"};
// It is on nobody's PATH, and lacks the default root that Debian gives the other commands.
constexpr const char* kShareMonitor =
    R"(export SGE_ROOT="${SGE_ROOT:-/var/lib/gridengine}"; )"
    R"(PATH=$PATH:/usr/lib/gridengine:$SGE_ROOT/utilbin/$("$SGE_ROOT"/util/arch) exec sge_share_mon -c 1 -n -d '|')";

pugi::xml_document parsed(std::string_view xml, std::string_view root) {
    pugi::xml_document document;
    if (!load_xml(xml, root, document))
        throw Error(Blame::cluster, "Grid Engine's answer is not whole", "try again, or ferry doctor");
    return document;
}

// Such a count may be printed with decimals.
unsigned whole_in(std::string_view text) { return count_in(text.substr(0, text.find('.'))); }

// Such a time may end in `s`.
Seconds seconds_in(std::string_view text) { return read_clock(text.substr(0, text.find('s'))).value_or(-1); }

class GridEngineGauge final : public Gauge {
public:
    explicit GridEngineGauge(Inquiry inquiry) : inquiry_(std::move(inquiry)) {}

    Load load(Jobs /*wanted*/) override {
        Load load{.queues = site().queues, .jobs = queued_jobs("*"), .user = inquiry_.user};
        const auto& dialect = site().site.dialect;
        const Strings words{"qhost", "-q", "-xml", "-F",
                            dialect.memory.at(0).name + (dialect.gpus ? "," + dialect.gpus->name : "")};
        const auto hosts = parsed(inquiry_.demand(words), "<qhost");
        for (const auto host : hosts.child("qhost").children("host")) load.nodes.push_back(read_host(host));
        const auto reservations = value_of(policy(), "max_reservation");
        load.passing = reservations == "0" ? Passing::always : Passing::untold;
        load.unknown.emplace_back("Grid Engine does not tell when a job will start.");
        return load;
    }

    Shares shares() override {
        Shares shares{.half_life = count_in(value_of(policy(), "halftime")) * kHour};
        const auto text =
            value_of(policy(), "weight_tickets_share") == "0" ? "" : inquiry_.answer({"sh", "-c", kShareMonitor});
        for (const auto line : lines_of(text)) {
            const auto cells = replaced(std::string(line), "|", ",");
            const auto user = listed_value(cells, "user_name");
            const auto project = listed_value(cells, "project_name");
            if (user.empty() && project.empty()) continue;
            const auto part = [&](const char* key) { return to_number<double>(listed_value(cells, key)).value_or(-1); };
            const auto path = listed_value(cells, "node_name");
            // A fraction, despite its name.
            Share share{std::string(path.substr(path.starts_with('/') ? 1 : 0)), part("total%"), part("usage")};
            if (user == inquiry_.user) shares.own.push_back(share);
            if (!user.empty() || !contains(text, std::string(path) + "/")) shares.groups.push_back(share);
        }
        auto scaled = shares.groups;
        normalise(scaled);
        for (std::size_t i = 0; i < scaled.size(); ++i) {
            shares.groups[i].use = scaled[i].use;
            for (auto& own : shares.own) own.use = own.name == scaled[i].name ? scaled[i].use : own.use;
        }
        if (!shares.groups.empty()) {
            shares.unknown.emplace_back("Grid Engine gives a priority only to a job, and none to a user.");
        } else if (value_of(policy(), "weight_tickets_share") != "0" && inquiry_.ask({"qconf", "-sstree"}).ok()) {
            shares.unknown.emplace_back("This Grid Engine has a share tree, but sge_share_mon tells nothing of it.");
        } else if (count_in(value_of(policy(), "weight_tickets_functional")) > 0) {
            shares.unknown.emplace_back("This Grid Engine shares by what runs now, so past use does not count.");
        } else {
            shares.unknown.emplace_back("This Grid Engine shows no share tree, so past use seems not to count.");
        }
        return shares;
    }

    Strings explain(const QueuedJob& job) override {
        const auto result = inquiry_.ask({"qalter", "-w", "p", job.id.substr(0, job.id.find('.'))});
        const auto text = result.output + result.errors;
        Strings reasons;
        for (const auto line : lines_of(text)) {
            if (line.starts_with("Job ") && reasons.size() < kMostReasons)
                reasons.push_back(fmt::format("Grid Engine says: {}", line));
        }
        return reasons;
    }

    Usage usage(const std::string& id) override {
        const auto number = id.substr(0, id.find('.'));
        std::map<std::string, JobUsage> jobs;
        add_ended(inquiry_.answer({"qacct", "-j", number}), jobs);
        add_live(number, jobs);
        Usage usage{.unknown = {"Grid Engine may know only the memory of an ended job's largest process, and only a "
                                "running one's virtual memory."}};
        for (auto& [key, job] : jobs) usage.jobs.push_back(std::move(job));
        return usage;
    }

    // Only exit status 100 keeps a job's dependants waiting.
    std::vector<LinkedJob> links() override {
        const auto listing = parsed(inquiry_.demand({"qstat", "-u", inquiry_.user, "-r", "-xml"}), "<job_info");
        std::vector<LinkedJob> jobs;
        for (const auto found : listing.select_nodes("/job_info/*/job_list")) {
            const auto entry = found.node();
            auto& job = jobs.emplace_back(LinkedJob{entry.child_value("JB_job_number"), entry.child_value("JB_name"),
                                                    listed_state(entry).state,
                                                    read_indices(entry.child_value("tasks")).size()});
            for (const auto parent : entry.children("predecessor_jobs"))
                job.after.push_back({parent.child_value(), WaitKind::any});
            for (const auto parent : entry.children("ad_predecessor_jobs"))
                job.after.push_back({parent.child_value(), WaitKind::each});
            if (job.state == JobState::held && !job.after.empty()) job.state = JobState::waiting;
        }
        return jobs;
    }

    LogPlace log_place() override { return {common_folder(), "accounting"}; }

private:
    static Job listed_state(pugi::xml_node entry) {
        Job listed;
        set_state(entry, false, listed);
        return listed;
    }

    const Discovery& site() {
        if (site_) return *site_;
        const auto names = inquiry_.demand({"qconf", "-sql"});
        const auto queues = fields_of(names);
        read_site({.complexes = inquiry_.demand({"qconf", "-sc"}),
                   .queues = inquiry_.answer({"qconf", "-sq", join({queues.begin(), queues.end()}, ",")}),
                   .open_queues = inquiry_.answer({"qselect", "-U", inquiry_.user})},
                  "", "", site_.emplace());
        return *site_;
    }

    const Record& policy() {
        if (policy_.empty()) policy_ = read_records(inquiry_.answer({"qconf", "-ssconf"}) + "\n", "");
        return policy_.at(0);
    }

    [[nodiscard]] std::optional<Seconds> date_in(std::string_view text) const {
        return read_date(text, kDates, inquiry_.now);
    }

    // `requests` is a list such as `h_rt=60,h_vmem=1G`.
    Ask ask_from(std::string_view requests, unsigned slots) {
        const auto& dialect = site().site.dialect;
        Ask ask{.cpus = std::max(slots, 1U), .time = read_clock(listed_value(requests, "h_rt")).value_or(0)};
        const auto times = [&](const Resource& resource) { return resource.per == Per::core ? ask.cpus : 1; };
        for (const auto& resource : dialect.memory) {
            if (ask.memory == 0)
                ask.memory = read_memory(listed_value(requests, resource.name)).value_or(0) * times(resource);
        }
        if (ask.memory == 0) ask.memory = read_memory(listed_value(requests, "h_vmem")).value_or(0) * ask.cpus;
        if (dialect.gpus) ask.gpus = whole_in(listed_value(requests, dialect.gpus->name)) * times(*dialect.gpus);
        return ask;
    }

    std::vector<QueuedJob> queued_jobs(const std::string& user) {
        const auto listing = parsed(inquiry_.demand({"qstat", "-u", user, "-r", "-ext", "-urg", "-xml"}), "<job_info");
        std::vector<QueuedJob> jobs;
        for (const auto section : listing.child("job_info").children()) {
            for (const auto entry : section.children("job_list")) jobs.push_back(read_job(entry));
        }
        return jobs;
    }

    QueuedJob read_job(pugi::xml_node entry) {
        const auto listed = listed_state(entry);
        const std::string_view indices = entry.child_value("tasks");
        QueuedJob job{fmt::format("{}{}{}", entry.child_value("JB_job_number"), indices.empty() ? "" : ".", indices),
                      entry.child_value("JB_owner"), is_final(listed.state) ? JobState::held : listed.state,
                      read_indices(indices).size()};
        std::string requests;
        for (const auto request : entry.children("hard_request"))
            requests += fmt::format("{}={},", request.attribute("name").value(), request.child_value());
        job.ask = ask_from(requests, count_in(entry.child_value("slots")));
        const std::string_view project = entry.child_value("JB_project");
        job.ask.account = project == "NA" ? "" : project;
        const std::string_view place =
            entry.child_value(job.state == JobState::running ? "queue_name" : "hard_req_queue");
        if (!contains_any(place.substr(0, place.find('@')), {"*", "?"}))
            job.ask.queue = place.substr(0, place.find('@'));
        if (job.state == JobState::running) gpus_taken_[std::string(place.substr(place.find('@') + 1))] += job.ask.gpus;
        job.priority = entry.child("JAT_prio").text().as_double(-1);
        job.elapsed = span_between(date_in(entry.child_value("JAT_start_time")), inquiry_.now);
        job.reason = listed.reason.substr(0, listed.reason.find(';'));
        return job;
    }

    NodeLoad read_host(pugi::xml_node host) {
        const auto& dialect = site().site.dialect;
        NodeLoad node{.size = {.memory = read_memory(named(host, "hostvalue", "mem_total")).value_or(0)},
                      .is_open = false};
        for (const auto instance : host.children("queue")) {
            const auto count = [&](const char* name) { return count_in(named(instance, "queuevalue", name)); };
            // An alarm only says that the host is busy.
            const bool is_open =
                named(instance, "queuevalue", "state_string").find_first_of("udDEcosSC") == std::string_view::npos;
            node.queues.push_back({instance.attribute("name").value(), count("slots"), count("slots_used"), is_open});
            // Queues share a host's cores.
            node.size.cpus = std::max(node.size.cpus, count("slots"));
            node.taken.cpus += count("slots_used");
            node.is_open |= is_open;
        }
        node.size.cpus = std::max(node.size.cpus, node.taken.cpus);
        if (const auto left = read_memory(named(host, "resourcevalue", dialect.memory.at(0).name))) {
            node.size.memory = std::max(node.size.memory, *left);
            node.taken.memory = node.size.memory - *left;
        }
        // A host tells only how many are free.
        node.taken.gpus = gpus_taken_[host.attribute("name").value()];
        if (dialect.gpus) node.size.gpus = node.taken.gpus + whole_in(named(host, "resourcevalue", dialect.gpus->name));
        return node;
    }

    void add_ended(const std::string& accounts, std::map<std::string, JobUsage>& jobs) {
        for (const auto& record : read_records(accounts, "qname")) {
            const auto index = count_in(value_of(record, "taskid"));
            auto& job = jobs[value_of(record, "jobnumber") + (index > 0 ? fmt::format(".{}", index) : "")];
            const auto ask = ask_from(value_of(record, "category"), count_in(value_of(record, "slots")));
            job.asked = {ask.memory, ask.time, ask.cpus};
            job.waited = span_between(date_in(value_of(record, "qsub_time")), date_in(value_of(record, "start_time")));
            job.seconds = seconds_in(value_of(record, "ru_wallclock"));
            job.cpu_seconds = std::max(job.cpu_seconds, 0.0) + std::max(seconds_in(value_of(record, "cpu")), 0.0);
            // ru_maxrss counts kilobytes, also where it is printed as if they were bytes.
            const auto peak = std::max(read_size(value_of(record, "maxrss")).value_or(0),
                                       read_size(value_of(record, "ru_maxrss")).value_or(0) * kKiB);
            if (peak > 0) job.peak = std::max(job.peak, static_cast<double>(peak));
        }
        for (const auto& ended : read_qacct(accounts)) {
            auto& job = jobs[ended.id];
            std::tie(job.id, job.name, job.state) = std::tuple(ended.id, ended.name, ended.state);
        }
    }

    void add_live(const std::string& number, std::map<std::string, JobUsage>& jobs) {
        const auto details = inquiry_.answer({"qstat", "-j", number});
        Record facts;
        for (const auto line : lines_of(details)) {
            const auto key = fields_of(line.substr(0, line.find(':')));
            facts.emplace(join({key.begin(), key.end()}, " "), trim(line.substr(line.find(':') + 1)));
        }
        if (!facts.contains("owner")) return;
        const auto since_submission = span_between(date_in(value_of(facts, "submission_time")), inquiry_.now);
        for (const auto& queued : queued_jobs(facts["owner"])) {
            if (queued.id.substr(0, queued.id.find('.')) != number) continue;
            auto& job = jobs[queued.id] = {
                queued.id,
                "",
                value_of(facts, "job_name"),
                queued.state,
                {queued.ask.memory, queued.ask.time, queued.ask.cpus},
                std::max(since_submission - std::max(queued.elapsed, 0.0), std::min(since_submission, 0.0)),
                queued.elapsed};
            const auto use =
                value_of(facts, "usage " + (queued.id == number ? "1" : queued.id.substr(number.size() + 1)));
            job.cpu_seconds = read_span(listed_value(use, "cpu"));
            const auto peak = read_memory(listed_value(use, contains(use, "maxrss=") ? "maxrss" : "maxvmem"));
            if (peak > 0) job.peak = static_cast<double>(peak.value_or(0));
        }
    }

    // `[days:]hours:minutes:seconds`
    static Seconds read_span(std::string_view text) {
        if (std::ranges::count(text, ':') < 3) return read_clock(text).value_or(-1);
        return count_in(text.substr(0, text.find(':'))) * kDay +
               read_clock(text.substr(text.find(':') + 1)).value_or(0);
    }

    Inquiry inquiry_;
    std::optional<Discovery> site_;
    std::vector<Record> policy_;
    std::map<std::string, unsigned> gpus_taken_;
};

}  // namespace

// Debian's commands find their own root.
std::string common_folder() {
    const auto root = variable("SGE_ROOT").empty() ? "/var/lib/gridengine" : variable("SGE_ROOT");
    return fmt::format("{}/{}/common", root, variable("SGE_CELL").empty() ? "default" : variable("SGE_CELL"));
}

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry) { return std::make_unique<GridEngineGauge>(std::move(inquiry)); }

}  // namespace ferry::gridengine
