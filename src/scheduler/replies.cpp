#include "scheduler/replies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include <set>

#include "util/clock.hpp"

namespace ferry {
namespace {

constexpr double kLargest = 0x1p60;

// These readers allocate nothing, since an import gives them millions of values.
std::size_t length_of_number(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::find_if(text, [](char c) { return (c < '0' || c > '9') && c != '.'; }) - text.begin());
}

std::optional<double> read_amount(std::string_view text) {
    if (const auto whole = to_number<std::uint32_t>(text)) return *whole;
    return length_of_number(text) == text.size() ? to_number<double>(text) : std::nullopt;
}

}  // namespace

std::optional<Seconds> read_clock(std::string_view text) {
    text = trim(text);
    if (text.empty()) return {};
    if (const auto plain = time_of_day(text)) return *plain;
    Seconds time = 0;
    for (int parts = 0; parts < 3; ++parts) {
        const auto part = text.substr(0, text.find(':'));
        const auto amount = part.empty() ? 0 : read_amount(part);
        if (!amount || *amount > UINT32_MAX) return {};
        time = time * 60 + *amount;
        if (part.size() == text.size()) return time;
        text.remove_prefix(part.size() + 1);
    }
    return {};
}

std::string clock_text(Seconds span) {
    const auto seconds = static_cast<std::uint64_t>(std::ceil(span));
    return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<Bytes> read_size(std::string_view text, Bytes unit) {
    text = trim(text);
    const auto digits = length_of_number(text);
    const auto amount = read_amount(text.substr(0, digits));
    const auto lower = lowercase(trim(text.substr(digits)));
    const std::string_view suffix = lower;
    const auto power = suffix.empty() ? 0 : std::string_view("bkmgtp").find(suffix[0]);
    const auto rest = suffix.substr(std::min<std::size_t>(suffix.size(), 1));
    if (!amount || power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "bytes")) return {};
    const auto size =
        suffix.empty() ? *amount * static_cast<double>(unit) : std::ldexp(*amount, 10 * static_cast<int>(power));
    return size > kLargest ? std::nullopt : std::optional(static_cast<Bytes>(size));
}

unsigned count_in(std::string_view text) { return to_number<unsigned>(trim(text)).value_or(0); }

std::string_view listed_value(std::string_view list, std::string_view key) {
    const auto is_gap = [](char c) { return c == ',' || c == ' '; };
    for (auto at = list.find(key); at != std::string_view::npos; at = list.find(key, at + 1)) {
        const auto rest = list.substr(at + key.size());
        if ((at == 0 || is_gap(list[at - 1])) && rest.starts_with('='))
            return {rest.begin() + 1, std::ranges::find_if(rest, is_gap)};
    }
    return {};
}

std::string setting_in(std::string_view text, std::string_view name) {
    std::string_view value;
    for (const auto line : lines_of(text)) {
        const auto equals = line.find('=');
        if (equals != std::string_view::npos && trim(line.substr(0, equals)) == name)
            value = trim(line.substr(equals + 1));
    }
    return replaced(std::string(value), "\"", "");
}

std::string time_from_now(Seconds delay, const char* format) {
    const auto moment = static_cast<std::time_t>(std::ceil(calendar_time() + delay));
    std::tm parts{};
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, localtime_r(&moment, &parts))};
}

Strings whole_jobs(const Strings& jobs, char mark, std::string_view ending) {
    Strings whole;
    for (const auto& job : jobs) {
        const auto at = job.find(mark);
        auto id = at == std::string::npos ? job : job.substr(0, at).append(ending);
        if (std::ranges::count(whole, id) == 0) whole.push_back(std::move(id));
    }
    return whole;
}

std::vector<HostShare> read_host_lines(std::string_view text) {
    std::vector<HostShare> hosts;
    for (const auto line : lines_of(text)) {
        const auto cells = fields_of(line);
        if (cells.empty()) continue;
        auto known = std::ranges::find(hosts, cells[0], &HostShare::host);
        if (known == hosts.end()) known = hosts.insert(known, {std::string(cells[0])});
        known->cpus += cells.size() > 1 ? to_number<unsigned>(cells[1]).value_or(1) : 1;
    }
    return hosts;
}

Submission read_submission(const CommandResult& result, const std::string& command, const std::string& id,
                           std::uint32_t count, std::string_view element_format, std::span<const RefusalKind> kinds) {
    Submission submission;
    for (std::uint32_t index = 1; !id.empty() && index <= count; ++index) {
        submission.jobs.push_back(count == 1 ? id : fmt::format(fmt::runtime(element_format), id, index));
    }
    if (!submission.jobs.empty()) return submission;
    auto& trouble = submission.trouble;
    trouble = result.timed_out ? command + " gave no answer in time" : trim(result.errors);
    // What follows is the same for every mistake.
    if (const auto usage = lowercase(trouble).find("\nusage:"); usage != std::string::npos) trouble.resize(usage);
    if (trouble.empty()) trouble = fmt::format("{} named no job, and exited {}", command, result.status);
    if (!result.started) {
        submission.refusal = {Objection::other, trouble, "run this where the scheduler's commands are on PATH"};
    }
    if (!result.started || result.timed_out || result.ok() || trim(result.errors).empty()) return submission;
    const auto text = lowercase(trouble);
    const auto kind = std::ranges::find_if(kinds, [&](const RefusalKind& one) {
        return std::ranges::any_of(split(one.phrases, '|'), [&](auto phrase) { return contains(text, phrase); });
    });
    const auto objection = kind == kinds.end() ? std::nullopt : kind->objection;
    if (objection) submission.refusal = {*objection, trouble, kind->advice};
    return submission;
}

void summarise_nodes(const std::vector<NodeFacts>& nodes, Site& site) {
    std::map<NodeSize, unsigned> counts;
    for (const auto& [size, gpus, count] : nodes) {
        if (size.cpus == 0) continue;
        counts[size] += count;
        site.largest_node = {std::max(site.largest_node.cpus, size.cpus),
                             std::max(site.largest_node.memory, size.memory)};
        if (gpus > site.node_gpus) std::tie(site.node_gpus, site.gpu_node) = std::pair(gpus, size);
    }
    if (counts.empty()) return;
    site.common_node = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

void summarise_queues(const std::vector<Queue>& queues, const std::string& named, Site& site) {
    const auto names = fields_of(named, ", ");
    std::set<Seconds> times;
    for (const auto& queue : queues) {
        const auto is_it = [&](std::string_view name) { return name.substr(0, name.find('@')) == queue.name; };
        const bool is_open = !queue.is_closed && (queue.is_default || !queue.is_interactive());
        if (names.empty() ? !is_open : std::ranges::none_of(names, is_it)) continue;
        times.insert(queue.max_time);
        if (queue.is_default || names.size() == 1) site.usual_queue_time = queue.max_time;
    }
    const bool is_unlimited = times.erase(0) > 0;
    site.queue_times.assign(times.begin(), times.end());
    if (!times.empty() && !is_unlimited) site.max_job_time = *times.rbegin();
}

}  // namespace ferry
