#include <set>

#include "scheduler/gridengine/replies.hpp"
#include "scheduler/gridengine/xml.hpp"

namespace ferry::gridengine {
namespace {

struct Complex {
    std::string name;
    std::string relation;
    bool is_forced = false;
    std::optional<Per> consumed;
};

std::vector<Complex> read_complexes(std::string_view text) {
    std::vector<Complex> complexes;
    for (const auto line : lines_of(text)) {
        const auto cells = fields_of(line);
        if (cells.size() < 7 || line.starts_with('#') || cells[4] == "NO") continue;
        auto& complex =
            complexes.emplace_back(Complex{std::string(cells[0]), std::string(cells[3]), cells[4] == "FORCED"});
        if (cells[5] != "NO")
            complex.consumed = cells[5] == "YES" ? Per::core : cells[5] == "HOST" ? Per::host : Per::job;
    }
    return complexes;
}

// `wanted` is as -q takes it: a list or an expression, whose queues may have a host or a wildcard.
bool is_among(const std::string& name, std::string_view wanted) {
    return std::ranges::count(fields_of(wanted, ", @|&()*"), name) > 0;
}

// Without the exceptions for single hosts, which follow in brackets.
std::string general(const Record& queue, std::string_view key) {
    const auto value = value_of(queue, key);
    return value.substr(0, value.find(",["));
}

Queue queue_from(const Record& record, const SiteReplies& replies, const std::vector<Complex>& complexes) {
    Queue queue{.name = value_of(record, "qname"), .max_time = read_clock(general(record, "h_rt")).value_or(0)};
    const auto is_demanded = [&](const Complex& complex) {
        return complex.is_forced && !complex.consumed &&
               contains("," + general(record, "complex_values"), "," + complex.name + "=");
    };
    queue.is_closed =
        (!replies.open_queues.empty() && !contains("\n" + replies.open_queues, "\n" + queue.name + "@")) ||
        !contains(value_of(record, "qtype"), "BATCH") || std::ranges::any_of(complexes, is_demanded);
    return queue;
}

// What is set aside must be asked for, and so must a limit that would otherwise be the queue's.
void choose_memory(const std::vector<Complex>& complexes, Bytes queue_limit, Dialect& dialect) {
    for (const std::string name :
         {"h_vmem", "h_data", "m_mem_free", "mem_free", "h_rss", "virtual_free", "ram_free", "mem"}) {
        const auto complex = std::ranges::find(complexes, name, &Complex::name);
        if (complex == complexes.end()) continue;
        const bool is_limit = name == "h_vmem" && queue_limit > 0;
        if (!complex->consumed && !complex->is_forced && !is_limit) continue;
        dialect.memory.push_back({.name = name,
                                  .per = complex->consumed.value_or(Per::core),
                                  .is_virtual = name == "h_vmem" || name == "h_data",
                                  .most = is_limit ? queue_limit : 0});
    }
    if (dialect.memory.empty()) dialect.memory.push_back({.name = "mem_free", .is_measured = true});
}

void choose_resources(const std::vector<Complex>& complexes, Dialect& dialect) {
    for (const auto& complex : complexes) {
        if (complex.relation == "EXCL") dialect.exclusive = complex.name;
        const auto name = lowercase(complex.name);
        const bool is_plain = name == "gpu" || name == "gpus" || name == "ngpus";
        const bool counts_gpus = complex.consumed && contains(name, "gpu") && !contains_any(name, {"mem", "ram"});
        if (counts_gpus && (is_plain || !dialect.gpus))
            dialect.gpus = {complex.name, complex.consumed.value_or(Per::core)};
    }
}

void read_hosts(const SiteReplies& replies, const std::string& wanted, Discovery& into) {
    pugi::xml_document document;
    load_xml(replies.hosts, "<qhost", document);
    std::vector<NodeFacts> nodes;
    std::map<std::string, std::uint64_t> slots;
    bool any_submits = false;
    for (const auto host : document.child("qhost").children("host")) {
        NodeFacts node{.size = {.memory = read_memory(named(host, "hostvalue", "mem_total")).value_or(0)}};
        for (const auto instance : host.children("queue")) {
            const std::string name = instance.attribute("name").value();
            const auto queue = std::ranges::find(into.queues, name, &Queue::name);
            if (queue == into.queues.end() || (queue->is_closed && !is_among(name, wanted))) continue;
            const auto count = instance.find_child_by_attribute("queuevalue", "name", "slots").text().as_uint();
            node.size.cpus = std::max(node.size.cpus, count);
            slots[name] += count;
        }
        nodes.push_back(node);
        any_submits |= contains("\n" + replies.submit_hosts, std::string("\n") + host.attribute("name").value() + "\n");
    }
    summarise_nodes(nodes, into.site);
    if (!replies.submit_hosts.empty() && !nodes.empty()) into.site.rules.jobs_can_submit = any_submits;
    const auto largest = std::ranges::max_element(slots, {}, [](const auto& entry) { return entry.second; });
    for (auto& queue : into.queues) queue.is_default = largest != slots.end() && queue.name == largest->first;
}

void read_config(std::string_view text, Site& site) {
    constexpr Seconds kUsualFlush = 15;
    const auto records = read_records(text, "");
    const auto config = records.empty() ? Record() : records[0];
    site.max_jobs = to_number<unsigned>(value_of(config, "max_u_jobs")).value_or(0);
    site.max_array = to_number<unsigned>(value_of(config, "max_aj_tasks")).value_or(0);
    auto flush = kUsualFlush;
    const auto reporting = value_of(config, "reporting_params");
    for (const std::string_view key : {"flush_time=", "accounting_flush_time="}) {
        for (const auto part : fields_of(reporting, " ,")) {
            if (part.starts_with(key)) flush = read_clock(part.substr(key.size())).value_or(flush);
        }
    }
    site.accounting_lag = contains(reporting, "accounting=false") ? 0 : std::min(flush, kMinute) + 1;
}

}  // namespace

Strings offered_environments(const SiteReplies& replies) {
    std::set<std::string> names;
    for (const auto& record : read_records(replies.queues, "qname")) {
        if (queue_from(record, replies, {}).is_closed) continue;
        const auto list = value_of(record, "pe_list");
        for (const auto word : fields_of(list, " ,]")) names.emplace(word.substr(word.find('=') + 1));
    }
    std::erase_if(names, [](const std::string& name) { return name.empty() || name == "NONE" || name[0] == '-'; });
    return {names.begin(), names.end()};
}

void read_site(const SiteReplies& replies, const std::string& account, const std::string& queue, Discovery& into) {
    auto& dialect = into.site.dialect;
    const auto complexes = read_complexes(replies.complexes);
    std::set<Bytes> limits;
    for (const auto& record : read_records(replies.queues, "qname")) {
        const auto& added = into.queues.emplace_back(queue_from(record, replies, complexes));
        if (queue.empty() ? added.is_closed : !is_among(added.name, queue)) continue;
        limits.insert(read_memory(general(record, "h_vmem")).value_or(0));
    }
    choose_memory(complexes, limits.empty() || limits.contains(0) ? 0 : *limits.rbegin(), dialect);
    choose_resources(complexes, dialect);
    for (const auto& record : read_records(replies.environments, "pe_name")) {
        dialect.environments.push_back({value_of(record, "pe_name"), value_of(record, "allocation_rule"),
                                        value_of(record, "control_slaves") == "TRUE"});
    }
    dialect.has_project = contains("\n" + replies.projects, "\n" + account + "\n");
    read_config(replies.config, into.site);
    read_hosts(replies, queue, into);
    summarise_queues(into.queues, queue, into.site);
    into.routes_jobs = true;
}

}  // namespace ferry::gridengine
