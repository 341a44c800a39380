#include "scheduler/lsf/replies.hpp"

namespace ferry::lsf {
namespace {

constexpr unsigned kUsualArraySize = 1000;

// A remark may follow it.
std::string word_set_in(std::string_view text, std::string_view name) {
    const auto value = setting_in(text, name);
    return lowercase(value.substr(0, value.find_first_of(" \t#")));
}

std::vector<Queue> read_queues(std::string_view text) {
    std::vector<Queue> queues;
    std::string_view previous;
    bool in_defaults = false;
    for (const auto line : lines_of(text)) {
        if (line.starts_with("QUEUE: ")) {
            const auto name = trim(line.substr(7));
            queues.push_back({.name = std::string(name), .is_for_gpus = contains(lowercase(name), "gpu")});
            in_defaults = false;
        }
        if (queues.empty()) continue;
        auto& queue = queues.back();
        if (contains(line, " LIMITS:")) in_defaults = line.starts_with("DEFAULT");
        queue.is_default |= contains_any(line, {"is the default queue", "one of the default queues"});
        queue.is_closed |= contains(line, "Closed:") || (contains(line, "ONLY_INTERACTIVE") && !queue.is_interactive());
        if (!in_defaults && contains(previous, "LIMIT")) read_limits(previous, line, queue);
        previous = line;
    }
    return queues;
}

std::vector<NodeFacts> read_nodes(const SiteReplies& replies) {
    std::vector<NodeFacts> nodes;
    auto slots = column(replies.slots, "MAX");
    auto cores = column(replies.hosts, "ncpus");
    for (const auto& [host, memory] : column(replies.hosts, "maxmem")) {
        if (!replies.slots.empty() && !slots.contains(host)) continue;
        const auto cpus = to_number<unsigned>(slots[host]).value_or(to_number<unsigned>(cores[host]).value_or(0));
        nodes.push_back({{cpus, read_size(memory, kMiB).value_or(0) / kMiB * kMiB}});
    }
    return nodes;
}

}  // namespace

// The cell under this heading, by the row's first cell.
std::map<std::string_view, std::string_view> column(std::string_view table, std::string_view heading) {
    std::map<std::string_view, std::string_view> found;
    std::optional<std::size_t> place;
    for (const auto line : lines_of(table)) {
        const auto cells = fields_of(line);
        if (place && *place < cells.size()) found[cells[0]] = cells[*place];
        if (const auto at = std::ranges::find(cells, heading); !place && at != cells.end()) place = at - cells.begin();
    }
    return found;
}

// A line names some limits, and the next has their values: each a number with its unit, or several numbers.
void read_limits(std::string_view names, std::string_view values, Queue& queue) {
    const auto cells = fields_of(values);
    const auto is_number = [&](std::size_t at) { return at < cells.size() && to_number<double>(cells[at]); };
    std::size_t at = 0;
    for (const auto name : fields_of(names)) {
        if (!is_number(at)) return;
        const auto first = at;
        const bool is_count = name == "PROCLIMIT" || name == "TASKLIMIT";
        for (++at; at < cells.size() && is_number(at) == is_count;) ++at;
        if (name == "RUNLIMIT") queue.max_time = read_clock(cells[first]).value_or(0) * kMinute;
        if (name == "MEMLIMIT" && at > first + 1) {
            queue.max_memory = read_size(std::string(cells[first]).append(cells[first + 1])).value_or(0);
        }
        if (is_count) queue.max_cpus = to_number<unsigned>(cells[at - 1]).value_or(0);
        if (is_count && at > first + 1) queue.min_cpus = to_number<unsigned>(cells[first]).value_or(0);
    }
}

void read_site(const SiteReplies& replies, const std::string& queue, Discovery& into) {
    auto& site = into.site;
    const auto unit = read_size("1" + word_set_in(replies.config, "LSF_UNIT_FOR_LIMITS"), 0).value_or(0);
    site.dialect.limit_unit = unit > 0 ? unit : contains(replies.identity, "volclava") ? kMiB : kKiB;
    site.dialect.reserve_unit = unit > 0 ? unit : kMiB;
    const bool for_each_slot = word_set_in(replies.parameters, "RESOURCE_RESERVE_PER_TASK") == "y" ||
                               word_set_in(replies.parameters, "RESOURCE_RESERVE_PER_SLOT") == "y";
    site.dialect.memory = {{.name = "mem", .per = for_each_slot ? Per::core : Per::host}};
    site.max_array =
        to_number<unsigned>(word_set_in(replies.parameters, "MAX_JOB_ARRAY_SIZE")).value_or(kUsualArraySize);
    for (const auto& [user, limit] : column(replies.user, "MPEND"))
        site.max_jobs = to_number<unsigned>(limit).value_or(0);
    site.queues = into.queues = read_queues(replies.queues);
    summarise_nodes(read_nodes(replies), site);
    summarise_queues(into.queues, queue, site);
}

}  // namespace ferry::lsf
