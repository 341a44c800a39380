#include "cli/json_output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"

namespace ferry {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

double to_microseconds(Seconds span) { return std::round(span * 1e6) / 1e6; }

}  // namespace

std::string to_json(const RunStatus& status) {
    const auto& tasks = status.tasks;
    Json jobs = Json::array();
    for (const auto& job : status.jobs) {
        jobs.push_back(
            {{"id", job.id}, {"state", name_of(job.state)}, {"role", name_of(job.role)}, {"host", or_null(job.host)}});
    }
    return dump({{"id", status.id},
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
                 {"avoided_hosts", status.avoided_hosts}});
}

std::string to_json(const TaskRow& row, Parameters& parameters) {
    Json params = Json::object();
    const auto& values = parameters.of(row.task);
    for (std::size_t i = 0; i < values.size(); ++i) params[parameters.names()[i]] = values[i];
    const auto result = row.last ? row.last->result : Result();
    const bool finished = row.last && row.last->finished;
    const auto measured = [&](auto value) { return finished ? Json(value) : Json(); };
    return dump({{"task", row.task},
                 {"params", std::move(params)},
                 {"state", name_of(row.state)},
                 {"reason", or_null(row.reason)},
                 {"exit_code", measured(result.exit_code)},
                 {"signal", result.signal != 0 ? Json(result.signal) : Json()},
                 {"attempts", result.attempt.number},
                 {"seconds", measured(to_microseconds(result.seconds))},
                 {"cpu_seconds", measured(to_microseconds(result.cpu_seconds))},
                 {"max_rss_bytes", measured(result.max_rss)},
                 {"host", or_null(row.host)},
                 {"warm", false},
                 {"code", or_null(result.code != 0 ? fmt::format("{:08x}", result.code) : "")}});
}

std::string to_json(const Proposal& proposal) {
    Json submissions = Json::array();
    for (const auto& submission : proposal.submissions()) {
        submissions.push_back({{"command", submission.command}, {"script", submission.script}});
    }
    return dump({{"tasks", proposal.spec().tasks},
                 {"workers", proposal.workers()},
                 {"submissions", submissions},
                 {"cluster", proposal.spec().cluster},
                 {"first_task", proposal.first_command()},
                 {"explanation", proposal.explanation()}});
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

void JsonArray::close() const { print_data(empty_ ? "[]\n" : "\n]\n"); }

}  // namespace ferry
