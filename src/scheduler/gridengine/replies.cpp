#include "scheduler/gridengine/replies.hpp"

#include <fmt/core.h>

#include "scheduler/gridengine/xml.hpp"
#include "scheduler/job_script.hpp"

namespace ferry::gridengine {
namespace {

constexpr std::uint32_t kMostElements = 100'000;

constexpr RefusalKind kRefusals[] = {
    {"commlib|unable to contact|unable to send|failed receiving|timeout|timed out|can't connect"},
    {"jobs are allowed per|job limit|more than|max_u_jobs", Objection::too_many_jobs, kAdviceAtJobLimit},
    {"no suitable queues", Objection::too_large,
     "less --mem, --cpus, --gpus or --time, or another --queue (see qconf -sql and qconf -sq NAME)"},
    {"unknown queue", Objection::other, "--queue with one that `qconf -sql` lists"},
    {"parallel environment", Objection::other, "set `parallel_environment` to one that `qconf -spl` lists"},
    {"project", Objection::other, "--account with one of your projects (see qconf -sprjl)"},
    {"", Objection::other, "change what Grid Engine objects to; --option and --dry-run show what it is given"}};

void set_id(std::string_view number, std::uint32_t index, Job& job) {
    job.id = index == 0 ? std::string(number) : fmt::format("{}.{}", number, index);
    job.seat.index = std::max(index, 1U);
}

void add_jobs(pugi::xml_node parent, std::map<std::string, Job>& jobs) {
    const bool is_unheard = contains(parent.child_value("state"), "u");
    for (const auto entry : parent.children("job_list")) {
        const std::string_view number = entry.child_value("JB_job_number");
        if (!all_digits(number) || jobs.size() > kMostElements) continue;
        Job job;
        read_tag(entry.child_value("JB_name"), job);
        set_state(entry, is_unheard, job);
        for (const auto index : read_indices(entry.child_value("tasks"))) {
            set_id(number, index, job);
            // A parallel job is listed in each of its queues, and is lost with any one.
            if (is_unheard || !jobs.contains(job.id)) jobs[job.id] = job;
        }
    }
}

std::uint32_t leading_number(const std::string& text) {
    return to_number<std::uint32_t>(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

JobState ending_of(const Record& record, Seconds elapsed) {
    const auto limit = read_clock(listed_value(value_of(record, "category"), "h_rt")).value_or(0);
    return ending_by_codes(leading_number(value_of(record, "failed")), leading_number(value_of(record, "exit_status")),
                           value_of(record, "deleted_by"), limit, elapsed);
}

}  // namespace

// The codes are those of sge_status(5), and Univa's 44 (h_rt), 46 (h_vmem) and 47 (h_rss).
JobState ending_by_codes(unsigned failed, unsigned status, std::string_view deleted_by, Seconds limit,
                         Seconds elapsed) {
    const bool is_late = limit > 0 && elapsed + 1 >= limit;
    if (failed == 44 || ((failed == 37 || failed == 100) && is_late)) return JobState::timeout;
    if (failed == 37 || failed == 46 || failed == 47) return JobState::out_of_memory;
    if (failed == 24 || failed == 25) return JobState::requeued;
    if (failed == 19 || failed == 21 || failed == 22) return JobState::node_failed;
    // A kill from within looks the same, but Univa names whoever deleted a job.
    if (!deleted_by.empty() && deleted_by != "NONE") return JobState::cancelled;
    if (failed == 100 && deleted_by.empty() && status == 137) return JobState::cancelled;
    return failed == 0 && status == 0 ? JobState::completed : JobState::failed;
}

// `3`, `2-6:1`, or a list of those. A plain job has none, and gives 0.
std::vector<std::uint32_t> read_indices(std::string_view text) {
    std::vector<std::uint32_t> indices;
    for (const auto range : fields_of(text, ",")) {
        const auto ends = fields_of(range, "-:");
        const auto number = [&](std::size_t at, std::uint32_t otherwise) -> std::uint64_t {
            return at < ends.size() ? to_number<std::uint32_t>(ends[at]).value_or(otherwise) : otherwise;
        };
        const auto last = std::max(number(0, 0), number(1, 0));
        const auto step = std::max<std::uint64_t>(number(2, 1), 1);
        for (auto index = number(0, 0); index <= last && indices.size() < kMostElements; index += step) {
            indices.push_back(static_cast<std::uint32_t>(index));
        }
    }
    return indices.empty() ? std::vector<std::uint32_t>{0} : indices;
}

void set_state(pugi::xml_node entry, bool is_unheard, Job& job) {
    const std::string_view letters = entry.child_value("state");
    const bool is_pending = entry.attribute("state").value() == std::string_view("pending");
    if (contains(letters, "E")) {
        job.state = JobState::held_in_error;
        job.reason = "Grid Engine could not start it";
    } else if (!is_pending) {
        job.state = is_unheard ? JobState::unheard : JobState::running;
    } else if (contains(letters, "h")) {
        job.state = JobState::held;
        job.reason = "it is on hold, or waits for another job";
    } else {
        job.reason = "no queue has room for it yet; `qstat -j` tells more";
    }
}

std::optional<std::vector<Job>> read_qstat(std::string_view xml) {
    pugi::xml_document document;
    if (!load_xml(xml, "<job_info", document)) return {};
    std::map<std::string, Job> by_id;
    for (const auto section : document.child("job_info").children()) {
        add_jobs(section, by_id);
        for (const auto queue : section.children("Queue-List")) add_jobs(queue, by_id);
    }
    std::vector<Job> jobs;
    jobs.reserve(by_id.size());
    for (auto& [id, job] : by_id) jobs.push_back(std::move(job));
    return jobs;
}

std::string read_error_reason(std::string_view text) {
    for (const auto line : lines_of(text)) {
        if (!line.starts_with("error reason")) continue;
        const auto stamp = line.find("]: ");
        return std::string(stamp == std::string_view::npos ? line : line.substr(stamp + 3));
    }
    return {};
}

std::vector<Record> read_records(std::string_view text, std::string_view first_key) {
    std::vector<Record> records;
    const auto unfolded = replaced(std::string(text), "\\\n", "");
    for (const auto line : lines_of(unfolded)) {
        const auto key = line.substr(0, line.find_first_of(" \t"));
        if (key == first_key || (records.empty() && first_key.empty())) records.emplace_back();
        if (!records.empty()) records.back().emplace(key, trim(line.substr(key.size())));
    }
    return records;
}

std::vector<Job> read_qacct(std::string_view text) {
    std::vector<Job> jobs;
    for (const auto& record : read_records(text, "qname")) {
        const auto number = value_of(record, "jobnumber");
        if (!all_digits(number)) continue;
        const auto wallclock = value_of(record, "ru_wallclock");
        Job job{.elapsed = read_clock(wallclock.substr(0, wallclock.find('s'))).value_or(0)};
        job.state = ending_of(record, job.elapsed);
        read_tag(value_of(record, "jobname"), job);
        set_id(number, leading_number(value_of(record, "taskid")), job);
        // The job's own record comes after those of its ranks, and of any earlier start.
        std::erase_if(jobs, [&](const Job& earlier) { return earlier.id == job.id; });
        jobs.push_back(std::move(job));
    }
    return jobs;
}

Submission read_qsub(const CommandResult& result, std::uint32_t count) {
    std::string id;
    for (const auto line : lines_of(result.output)) {
        const auto cells = fields_of(line);
        const bool is_sentence = line.starts_with("Your job") && cells.size() > 2;
        if (cells.size() != 1 && !is_sentence) continue;
        const auto word = cells[is_sentence ? 2 : 0];
        if (const auto number = word.substr(0, word.find('.')); all_digits(number)) id = number;
    }
    return read_submission(result, "qsub", id, count, "{}.{}", kRefusals);
}

std::optional<Bytes> read_memory(std::string_view text) {
    const auto size = read_size(text);
    const auto power = text.empty() ? std::string_view::npos : std::string_view("kmgt").find(text.back());
    if (!size || power == std::string_view::npos) return size;
    return static_cast<Bytes>(std::round(static_cast<double>(*size) * std::pow(1000.0 / 1024, power + 1)));
}

}  // namespace ferry::gridengine
