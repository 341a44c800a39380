#include "cli/json_output.hpp"

#include <fmt/core.h>

#include "cli/json_values.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"

namespace ferry {
namespace {

Json value_of(const OtherJob& other) {
    const auto& job = other.job;
    const auto state = job.state == JobState::cancelled                                   ? State::cancelled
                       : job.state == JobState::running || job.state == JobState::unheard ? State::running
                                                                                          : State::waiting;
    Json tasks{{"total", 1}, {"waiting", 0}, {"running", 0}, {"done", 0}, {"failed", 0}, {"cancelled", 0}};
    tasks[std::string(name_of(state))] = 1;
    return {{"id", nullptr},
            {"name", job.name},
            {"cluster", other.cluster},
            {"state", name_of(state)},
            {"tasks", tasks},
            {"jobs", Json::array({{{"id", job.id}, {"state", name_of(job.state)}}})},
            {"waiting_reason", or_null(job.reason)}};
}

Json value_of(const RunStatus& status) {
    const auto& tasks = status.tasks;
    Json jobs = Json::array();
    for (const auto& job : status.jobs) {
        jobs.push_back(
            {{"id", job.id}, {"state", name_of(job.state)}, {"role", name_of(job.role)}, {"host", or_null(job.host)}});
    }
    return {{"id", status.id},
            {"name", status.name},
            {"cluster", status.cluster},
            {"state", name_of(status.state)},
            {"tasks",
             {{"total", tasks.total},
              {"waiting", tasks.waiting},
              {"running", tasks.running},
              {"done", tasks.done},
              {"failed", tasks.failed},
              {"cancelled", tasks.cancelled}}},
            {"jobs", jobs},
            {"directory", status.directory},
            {"waiting_reason", or_null(status.waiting_reason)},
            {"stopped", or_null(status.stop ? name_of(status.stop->reason) : "")},
            {"running_rss_bytes", status.running_rss},
            {"billed_core_hours", status.billed_core_hours},
            {"avoided_hosts", status.avoided_hosts},
            {"stale", status.problem && !status.purged},
            {"seen_seconds_ago", status.seen_ago ? Json(to_microseconds(*status.seen_ago)) : Json()},
            {"problem", status.problem ? Json(status.problem->what) : Json()},
            {"purged", status.purged},
            {"modules", status.modules},
            {"r_start", or_null(status.r_start)},
            {"created", to_microseconds(status.created)},
            {"elapsed_seconds", to_microseconds(status.elapsed)},
            {"seconds_left", known(status.time_left.value_or(-1))},
            {"over", status.over},
            {"after", array_of(status.after, [](const Dependency& parent) {
                 return Json{{"id", above_zero(parent.number)}, {"name", parent.name}, {"kind", name_of(parent.kind)}};
             })}};
}

}  // namespace

std::string to_json(const OtherJob& other) { return dump(value_of(other)); }

std::string to_json(const NotebookAddress& address, const std::string& url, const Registration& run) {
    return dump({{"id", run.number},
                 {"cluster", run.cluster},
                 {"kind", address.kind},
                 {"url", url},
                 {"host", address.host},
                 {"secret", address.secret}});
}

std::string to_json(const Collection& collection) {
    Json failed = Json::array();
    for (const auto& range : collection.failed.ranges()) failed.push_back({range.first, range.last});
    const auto& status = collection.status;
    return dump({{"run", value_of(status)},
                 {"over", status.over},
                 {"seconds_left", status.time_left ? Json(*status.time_left) : Json()},
                 {"stop_detail", or_null(status.stop ? status.stop->detail : "")},
                 {"failed", failed},
                 {"path", collection.path},
                 {"length", collection.length}});
}

std::string to_json(const RunStatus& status, const std::vector<OtherJob>* others) {
    auto run = value_of(status);
    if (others == nullptr) return dump(run);
    run["other_jobs"] = array_of(*others, [](const OtherJob& other) { return value_of(other); });
    return dump(run);
}

std::string to_json(const ScriptFinding& finding) {
    return dump({{"severity", finding.is_error ? "error" : "warning"},
                 {"code", finding.code},
                 {"file", or_null(finding.file)},
                 {"line", finding.file.empty() ? Json() : Json(finding.line)},
                 {"message", finding.message},
                 {"remedy", finding.remedy}});
}

std::string to_json(const ModuleOffer& offer) {
    return dump({{"module", offer.module},
                 {"load", offer.line},
                 {"loads", offer.line.empty() ? Json() : Json(offer.complaint.empty())},
                 {"problem", or_null(trim(offer.complaint))}});
}

std::string to_json(const notice::Task& row) {
    const auto& result = row.last.result;
    const auto measured = [&](auto value) { return row.last.finished ? Json(value) : Json(); };
    return dump({{"task", row.task},
                 {"params", params_of(row.names, row.values)},
                 {"state", name_of(row.state)},
                 {"reason", or_null(row.reason)},
                 {"exit_code", measured(result.exit_code)},
                 {"signal", result.signal != 0 ? Json(result.signal) : Json()},
                 {"attempts", result.attempt.number},
                 {"seconds", measured(to_microseconds(result.seconds))},
                 {"cpu_seconds", measured(to_microseconds(result.cpu_seconds))},
                 {"max_rss_bytes", measured(result.max_rss)},
                 {"host", or_null(row.host)},
                 {"warm", result.warm},
                 {"code", or_null(result.code != 0 ? fmt::format("{:08x}", result.code) : "")}});
}

std::string to_json(const reply::Plan& plan, const std::string& cluster) {
    Json submissions = Json::array();
    for (const auto& submission : plan.submissions) {
        submissions.push_back({{"command", submission.command}, {"script", submission.script}});
    }
    return dump({{"tasks", plan.tasks},
                 {"workers", plan.workers},
                 {"submissions", submissions},
                 {"cluster", cluster},
                 {"first_task", plan.first_command},
                 {"explanation", plan.explanation}});
}

std::string to_json(const Fetched& fetched, std::uint32_t run) {
    Json kept = Json::array();
    for (const auto& [path, saved_as] : fetched.kept_both) kept.push_back({{"path", path}, {"saved_as", saved_as}});
    return dump({{"id", run}, {"fetched", fetched.files}, {"kept_both", kept}, {"left", fetched.left}});
}

std::string to_json(const ClusterRecord& record, bool logged_in) {
    const auto& survey = record.survey;
    Json queues = Json::array();
    for (const auto& queue : survey.queues)
        queues.push_back({{"name", queue.name}, {"max_seconds", above_zero(queue.max_time)}});
    return dump({{"name", record.name},
                 {"host", record.host},
                 {"ssh_config", or_null(record.ssh_config)},
                 {"scheduler", scheduler_of(record)},
                 {"logged_in", logged_in},
                 {"machine", record.machine},
                 {"version", survey.version},
                 {"workspace", survey.workspace},
                 {"profile", or_null(survey.profile)},
                 {"accounts", survey.accounts},
                 {"account", or_null(survey.account)},
                 {"modules", or_null(survey.modules)},
                 {"max_jobs", above_zero(survey.site.max_jobs)},
                 {"max_job_seconds", above_zero(survey.site.max_job_time)},
                 {"node_cpus", above_zero(survey.site.common_node.cpus)},
                 {"node_memory_bytes", above_zero(survey.site.common_node.memory)},
                 {"queues", queues},
                 {"notes", survey.notes}});
}

std::string to_json(const Finding& finding, const std::string& cluster) {
    return dump({{"cluster", cluster},
                 {"check", finding.check},
                 {"status", name_of(finding.health)},
                 {"detail", finding.detail},
                 {"advice", or_null(finding.advice)}});
}

std::string to_json(const Registration& run) {
    return dump({{"id", run.number}, {"name", run.name}, {"cluster", run.cluster}});
}

std::string log_to_json(TaskId task, const std::string& output, const std::string& errors) {
    return dump({{"task", task}, {"stdout", output}, {"stderr", errors}});
}

void JsonArray::add(const std::string& element) {
    print_data(empty_ ? "[\n" : ",\n");
    print_data(element);
    empty_ = false;
}

void JsonArray::close() {
    is_closed_ = true;
    print_data(empty_ ? "[]\n" : "\n]\n");
}

JsonArray::~JsonArray() {
    try {
        if (!empty_ && !is_closed_) close();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first error is the one to tell
    }
}

}  // namespace ferry
