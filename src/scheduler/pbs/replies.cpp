#include "scheduler/pbs/replies.hpp"

#include <set>

#include "scheduler/job_script.hpp"

namespace ferry::pbs {
namespace {

constexpr int kDeleted = 271;  // 256 and SIGTERM

constexpr RefusalKind kRefusals[] = {
    {"cannot connect|connection re|timed out|timeout|end of file|communication|protocol error|read error|"
     "server is busy|try again"},
    {"maximum number of jobs|would exceed|array job exceeds|too many jobs|array request", Objection::too_many_jobs,
     kAdviceAtJobLimit},
    {"walltime requirement", Objection::too_long,
     "a shorter --time, or a --queue that allows longer jobs (see qstat -q)"},
    {"resource limits|feasible nodes", Objection::too_large,
     "less --mem, --cpus or --time, or a --queue that allows more (see qstat -Qf)"},
    {"unknown queue|default queue|not enabled|unauthorized|access to queue", Objection::other,
     "--queue with one that `qstat -Q` lists, and that is open to you"},
    {"ngpus", Objection::other, "set `gpu_resource` to the one that the site's documentation names"},
    {"", Objection::other, "change what PBS objects to; --option and --dry-run show what it is given"}};

}  // namespace

// The two number their endings differently: see JOB_EXEC_* in their job.h.
JobState ending_by_status(int status, bool is_torque, bool is_late) {
    // Older releases end a late job as they end a deleted one.
    if (status == kDeleted) return is_late ? JobState::timeout : JobState::cancelled;
    static const std::map<int, JobState> torque{{-10, JobState::out_of_memory},
                                                {-11, JobState::timeout},
                                                {-12, JobState::timeout},
                                                {-4, JobState::node_failed},
                                                {0, JobState::completed}};
    static const std::map<int, JobState> pro{
        {-26, JobState::out_of_memory}, {-27, JobState::out_of_memory}, {-28, JobState::timeout},
        {-29, JobState::timeout},       {-4, JobState::node_failed},    {-14, JobState::node_failed},
        {-20, JobState::node_failed},   {-11, JobState::requeued},      {0, JobState::completed}};
    const auto& endings = is_torque ? torque : pro;
    return endings.contains(status) ? endings.at(status) : JobState::failed;
}

void set_state(const Record& record, bool is_torque, Job& job) {
    const auto letter = record["job_state"];
    const auto comment = record["comment"];
    const auto said = comment.empty() ? "" : " (PBS says: " + comment + ")";
    if (letter == "F" || letter == "X" || letter == "C") {
        const auto limit = read_clock(record["Resource_List.walltime"]).value_or(0);
        const auto status = to_number<int>(record[is_torque ? "exit_status" : "Exit_status"]).value_or(kDeleted);
        job.state = ending_by_status(record["substate"] == "91" ? kDeleted : status, is_torque,
                                     limit > 0 && job.elapsed >= limit);
    } else if (letter == "H" && contains(comment, "too many failed attempts")) {
        job.state = JobState::held_in_error;
        job.reason = "PBS could not start it" + said;
    } else if (letter == "H") {
        // A job that others wait for has conditions too, which begin with `before`.
        const bool has_parent = contains("," + record["depend"], ",after");
        job.state = has_parent ? JobState::waiting : JobState::held;
        job.reason = record["Hold_Types"] == "u" ? "it is on hold; `qrls` frees it"
                                                 : "the site has put it on hold; ask its administrators why" + said;
        if (has_parent) job.reason = "it waits for another job";
    } else if (letter == "Q" || letter == "W" || letter == "T") {
        job.reason = letter == "W" ? "its start time has not come" : "it waits for its turn" + said;
        if (contains(comment, "Can Never Run"))
            job.reason = "no node could ever take it; cancel it, and ask for less" + said;
    } else {
        job.state = JobState::running;  // not knowing is no reason to give a job up
    }
}

std::vector<Record> read_records(std::string_view text, std::string_view prefix) {
    std::vector<Record> records;
    const auto unfolded = replaced(std::string(text), "\n\t", "");
    bool after_gap = true;
    for (const auto line : lines_of(unfolded)) {
        const auto equals = line.find(" = ");
        if (line.starts_with(' ') && equals != std::string_view::npos && !records.empty()) {
            // A value with line breaks may pose as more keys, but those come after the ones that are read.
            records.back().values.emplace(trim(line.substr(0, equals)), trim(line.substr(equals + 3)));
        } else if (!trim(line).empty() && line.starts_with(prefix) && (after_gap || records.empty())) {
            records.push_back({std::string(trim(line.substr(prefix.size())))});
        }
        after_gap = trim(line).empty();
    }
    return records;
}

std::string short_id(std::string_view text) {
    const auto id = trim(text).substr(0, trim(text).find('.'));
    const auto open = std::min(id.find('['), id.size());
    const auto index = id.substr(open);
    const bool is_sound =
        index.empty() || index == "[]" || (index.ends_with(']') && all_digits(index.substr(1, index.size() - 2)));
    return all_digits(id.substr(0, open)) && is_sound ? std::string(id) : "";
}

std::vector<Job> read_qstat(std::string_view text, bool is_torque) {
    std::vector<Job> jobs;
    Job array;
    for (const auto& record : read_records(text, "Job Id:")) {
        Job job{.id = short_id(record.heading), .elapsed = read_clock(record["resources_used.walltime"]).value_or(0)};
        if (job.id.ends_with("[]")) {
            array = job;
            set_state(record, is_torque, array);
        }
        if (job.id.empty() || job.id.ends_with("[]") || record["job_state"].empty()) continue;
        const auto parts = fields_of(job.id, "[]");
        job.seat.index = parts.size() > 1 ? to_number<std::uint32_t>(parts[1]).value_or(0) : 1;
        auto name = record["Job_Name"];
        // Torque adds the index to an element's name.
        if (is_torque && parts.size() > 1 && name.ends_with("-" + std::string(parts[1]))) name.resize(name.rfind('-'));
        read_tag(name, job);
        set_state(record, is_torque, job);
        // A hold shows only on the array itself.
        const bool is_held = array.state == JobState::held || array.state == JobState::held_in_error;
        if (is_held && job.state == JobState::waiting && whole_jobs({job.id}, '[', "[]")[0] == array.id) {
            std::tie(job.state, job.reason) = std::pair(array.state, array.reason);
        }
        jobs.push_back(std::move(job));
    }
    return jobs;
}

std::vector<Job> read_listing(std::string_view text, const Strings& ids, bool is_torque) {
    const std::set<std::string> known(ids.begin(), ids.end());
    // OpenPBS holds a job for ever if one that it waits for is deleted before it starts.
    std::set<std::string> orphans;
    for (const auto& record : is_torque ? std::vector<Record>() : read_records(text, "Job Id:")) {
        const auto conditions = record["depend"];
        for (const auto condition : fields_of(conditions, ",")) {
            if (!condition.starts_with("afterany:") || record["job_state"] != "H") continue;
            const auto is_gone = [&](auto parent) {
                return !short_id(parent).empty() && !known.contains(short_id(parent));
            };
            if (std::ranges::any_of(fields_of(condition, ":"), is_gone)) orphans.insert(short_id(record.heading));
        }
    }
    std::vector<Job> jobs;
    std::map<std::string, std::size_t> places;
    for (auto& job : read_qstat(text, is_torque)) {
        const auto whole = whole_jobs({job.id}, '[', "[]")[0];
        if (!known.contains(whole)) continue;
        if (orphans.contains(whole) && !job.run.empty()) job.state = JobState::held_in_error;
        // A value with line breaks can pose as another job's record, and must not end that job.
        const auto [place, is_new] = places.emplace(job.id, jobs.size());
        const auto weight = [](const Job& one) { return std::pair(!one.run.empty(), !is_final(one.state)); };
        if (is_new) jobs.push_back(job);
        if (weight(job) > weight(jobs[place->second])) jobs[place->second] = job;
    }
    return jobs;
}

Submission read_qsub(const CommandResult& result, std::uint32_t count) {
    std::string id;
    for (const auto line : lines_of(result.output)) {
        if (const auto found = short_id(line); !found.empty() && fields_of(line).size() == 1) id = found;
    }
    return read_submission(result, "qsub", id.substr(0, id.find('[')), count, "{}[{}]", kRefusals);
}

std::optional<Bytes> read_memory(std::string_view text) {
    if (!lowercase(text).ends_with('w')) return read_size(text);
    const auto words = read_size(text.substr(0, text.size() - 1));
    return words ? std::optional(*words * 8) : std::nullopt;
}

}  // namespace ferry::pbs
