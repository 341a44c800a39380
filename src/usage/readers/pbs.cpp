// The accounting logs of PBS Pro and Torque: `date time;type;id;key=value key=value ...`.
#include <algorithm>

#include "scheduler/pbs/replies.hpp"
#include "usage/readers/reader.hpp"

namespace ferry {
namespace {

constexpr std::size_t kStampLength = 19;

// A value may be in quotes. One that has spaces and no quotes is known only up to the first.
class Attributes {
public:
    void read(std::string_view text) {
        pairs_.clear();
        while (!text.empty()) {
            auto end = std::min(text.find(' '), text.size());
            if (const auto equals = text.substr(0, end).find('='); equals != std::string_view::npos) {
                auto value = text.substr(equals + 1, end - equals - 1);
                const bool opens = value.starts_with('"') || value.starts_with('\'');
                if (const auto close = opens ? text.find(value[0], equals + 2) : std::string_view::npos;
                    close != std::string_view::npos) {
                    value = text.substr(equals + 2, close - equals - 2);
                    end = close;
                }
                pairs_.emplace_back(text.substr(0, equals), value);
            }
            text.remove_prefix(std::min(end + 1, text.size()));
        }
    }

    std::string_view operator[](std::string_view key) const {
        const auto found = std::ranges::find(pairs_, key, &Pair::first);
        return found == pairs_.end() ? std::string_view() : found->second;
    }

private:
    using Pair = std::pair<std::string_view, std::string_view>;
    std::vector<Pair> pairs_;
};

// In `(a:ncpus=2:mem=1gb)+(b:ncpus=4)`.
std::int64_t sum_of(std::string_view vnodes, std::string_view key) {
    std::int64_t sum = 0;
    for (const auto part : fields_of(vnodes, ":+()"))
        sum += part.starts_with(key) ? count_in(part.substr(key.size())) : 0;
    return sum;
}

// `a/3+b/0-3,5+c/0*13`
std::int64_t slots_on(std::string_view hosts) {
    std::int64_t count = 0;
    for (const auto host : fields_of(hosts, "+")) {
        if (contains(host, "*")) {
            count += count_in(host.substr(host.rfind('*') + 1));
            continue;
        }
        for (const auto range : split(host.substr(std::min(host.rfind('/'), host.size() - 1) + 1), ',')) {
            const auto ends = split(range, '-');
            count += 1 + std::max(count_in(ends.back()), count_in(ends[0])) - std::int64_t{count_in(ends[0])};
        }
    }
    return count;
}

// In `2:ppn=8:gpus=1+big:ppn=4`. A node that does not name the resource has `otherwise` of it.
std::int64_t asked_of_nodes(std::string_view nodes, std::string_view key, unsigned otherwise) {
    double sum = 0;
    for (const auto part : fields_of(nodes, "+")) {
        const auto first = part.substr(0, part.find(':'));
        const auto each = sum_of(part, key);
        sum += (all_digits(first) ? count_in(first) : 1.0) * static_cast<double>(each > 0 ? each : otherwise);
    }
    return static_cast<std::int64_t>(std::min(sum, 0x1p53));
}

std::int64_t first_known(std::initializer_list<std::int64_t> counts) {
    const auto* found = std::ranges::find_if(counts, [](auto count) { return count > 0; });
    return found == counts.end() ? 0 : *found;
}

class PbsLogReader final : public RecordReader {
public:
    explicit PbsLogReader(Zone zone) : zone_(std::move(zone)) {}

    bool recognises(std::string_view line) override { return stamp_of(line).has_value(); }

    std::string_view read(std::string_view line, bool has_newline, const JobSink& sink) override {
        if (line.starts_with('#')) return {};
        const auto stamp = stamp_of(line);
        if (!stamp) return has_newline ? "it does not begin with a date and a type" : kCutOff;
        if (line[line.find(';') + 1] != 'E') return {};
        line.remove_prefix(line.find(';') + 3);
        const auto id = line.substr(0, line.find(';'));
        if (contains(id, "[]")) return {};
        values_.read(line.substr(std::min(id.size() + 1, line.size())));
        const auto walltime = values_["resources_used.walltime"];
        const bool ends_whole =
            walltime.size() > 7 && walltime[walltime.size() - 3] == ':' && std::ranges::count(walltime, ':') == 2;
        if (!has_newline && (walltime.empty() || (walltime.end() == line.end() && !ends_whole))) return kCutOff;
        const auto moment = [&](std::string_view key) { return whole_part_of(values_[key]).value_or(0); };
        EndedJob job{.id = id,
                     .name = values_["jobname"],
                     .user = values_["user"],
                     .group = values_["group"],
                     .account = values_[values_["account"].empty() ? "project" : "account"],
                     .queue = values_["queue"],
                     .submitted = first_known({moment("ctime"), moment("qtime")}),
                     .started = moment("start"),
                     .ended = moment("end")};
        if (job.account == "_pbs_project_default") job.account = {};
        if (id.empty() || (job.user.empty() && job.ended == 0 && walltime.empty())) return "it tells nothing of a job";
        if (job.ended == 0) std::tie(job.ended, job.ended_as_written) = std::pair(zone_.moment_of(*stamp), *stamp);
        const auto wall = walltime.empty() ? (job.started > 0 ? job.ended - job.started : 0) : read_clock(walltime);
        if (!wall) return "its resources_used.walltime is not a time";
        job.wall = static_cast<std::int64_t>(*wall);
        read_resources(job);
        sink(job);
        return {};
    }

private:
    // Of `03/01/2025 12:00:00;E;`. Some releases add a fraction of a second.
    static std::optional<Moment> stamp_of(std::string_view line) {
        const auto end = line.find(';');
        if (end < kStampLength || end > kStampLength + 7 || line.size() < end + 3 || line[end + 2] != ';') return {};
        if (line[2] != '/' || line[5] != '/') return {};
        const auto day = day_numbered(static_cast<int>(count_in(line.substr(6, 4))), count_in(line.substr(0, 2)),
                                      count_in(line.substr(3, 2)));
        const auto time = time_of_day(line.substr(11, 8));
        return day && time ? std::optional(*day * kSecondsADay + *time) : std::nullopt;
    }

    void read_resources(EndedJob& job) const {
        const auto vnodes = values_["exec_vnode"];
        const auto nodes = values_["Resource_List.nodes"];
        const auto count = [&](std::string_view key) -> std::int64_t { return count_in(values_[key]); };
        const auto memory = [&](std::string_view key) { return pbs::read_memory(values_[key]).value_or(0); };
        job.cores = first_known({sum_of(vnodes, "ncpus="), slots_on(values_["exec_host"]),
                                 asked_of_nodes(nodes, "ppn=", 1), count("Resource_List.ncpus")});
        job.gpus =
            first_known({sum_of(vnodes, "ngpus="), slots_on(values_["exec_gpus"]), count("Resource_List.ngpus"),
                         count("Resource_List.gpus"), count("Resource_List.gpu"), asked_of_nodes(nodes, "gpus=", 0)});
        job.cpu_seconds = read_clock(values_["resources_used.cput"]).value_or(-1);
        job.memory_used = memory("resources_used.mem");
        job.memory_asked = std::max(memory("Resource_List.mem"), memory("Resource_List.pmem") * job.cores);
        const auto status = to_number<int>(values_["Exit_status"]);
        if (!status) return;
        const auto limit = read_clock(values_["Resource_List.walltime"]).value_or(0);
        job.state =
            pbs::ending_by_status(*status, vnodes.empty(), limit > 0 && static_cast<Seconds>(job.wall) >= limit);
    }

    Zone zone_;
    Attributes values_;
};

}  // namespace

std::unique_ptr<RecordReader> make_pbs_reader(const ReaderOrders& orders) {
    return std::make_unique<PbsLogReader>(orders.zone);
}

}  // namespace ferry
