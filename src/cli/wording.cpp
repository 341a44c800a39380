#include "cli/wording.hpp"

#include <fmt/core.h>

#include "cli/terminal.hpp"
#include "service/other_jobs.hpp"
#include "util/clock.hpp"
#include "util/encoding.hpp"

namespace ferry {
namespace {

constexpr std::size_t kFilesNamed = 5;

std::string staleness_of(const RunStatus& status) {
    if (status.purged) return "purged from the cluster";
    return status.seen_ago ? fmt::format("as known {} ago", format_span(std::ceil(*status.seen_ago))) : "";
}

// The one file, or the deepest folder that holds them all, as seen from where the user is.
std::string whereabouts(const Fetched& fetched) {
    auto common = join_path(fetched.project, fetched.files[0]);
    for (const auto& file : fetched.files) {
        while (!path_below(join_path(fetched.project, file), common)) common = parent_of(common);
    }
    const auto seen = path_below(common, real_path(".").value_or("/")).value_or(common);
    if (fetched.files.size() == 1) return ": " + printable(seen);
    return seen.empty() ? " into this folder" : " into " + printable(seen) + "/";
}

Strings rules_of(const SiteRules& rules) {
    Strings words;
    for (const auto& [holds, text] : {std::pair{rules.whole_nodes_only, "whole nodes only"},
                                      {!rules.memory_option, "no memory option"},
                                      {!rules.home_writable, "home is read-only in jobs"},
                                      {!rules.jobs_can_submit, "jobs cannot submit jobs"},
                                      {!rules.queues_by_time.empty(), "the queue is chosen by time"}}) {
        if (holds) words.emplace_back(text);
    }
    if (rules.shortest_job > 0) words.push_back("jobs ask for " + format_span(rules.shortest_job) + " or more");
    return words;
}

std::string summarise_jobs(const RunStatus& status) {
    std::map<JobState, std::uint64_t> counts;
    for (const auto& job : status.jobs) {
        if (job.role == Role::worker) ++counts[job.state];
    }
    Strings parts;
    for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", with_commas(count), name_of(state)));
    return join(parts, ", ");
}

}  // namespace

std::string title_of(const RunStatus& status) { return fmt::format("run {} ({})", status.id, printable(status.name)); }

std::string progress_of(const RunStatus& status) {
    const auto& tasks = status.tasks;
    auto text = fmt::format("{}/{} done", with_commas(tasks.done), with_commas(tasks.total));
    for (const auto& [count, word] :
         {std::pair{tasks.failed, "failed"}, {tasks.cancelled, "cancelled"}, {tasks.running, "running"}}) {
        if (count > 0) text += fmt::format(", {} {}", with_commas(count), word);
    }
    if (status.time_left) text += fmt::format(", about {} left", format_span(std::ceil(*status.time_left)));
    return text;
}

Strings describe_run(const RunStatus& status) {
    std::vector<Strings> rows{{"  tasks", progress_of(status)}};
    const auto add = [&](const char* label, const std::string& text) {
        if (!text.empty()) rows.push_back({label, printable(text)});
    };
    add("  waiting", status.waiting_reason);
    add("  workers", summarise_jobs(status));
    if (status.running_rss > 0) add("  memory", format_size(status.running_rss) + " in use by running tasks");
    add("  avoiding", join(status.avoided_hosts, ", "));
    add("  modules", join(status.modules, " "));
    for (const auto line : lines_of(status.r_start)) add("  R", std::string(line));
    add("  time", format_span(status.elapsed));
    add("  records", status.directory);
    auto lines = tabulate(rows);
    lines.insert(lines.begin(), fmt::format("{} on {}: {}", title_of(status), status.cluster, name_of(status.state)));
    if (status.problem) lines[0] += " (" + staleness_of(status) + ")";
    return lines;
}

// An array's like elements share a row.
Strings describe_other_jobs(const std::vector<OtherJob>& others) {
    if (others.empty()) return {"", "You have no other jobs."};
    std::vector<Strings> rows{{"JOB", "NAME", "CLUSTER", "STATE", "COUNT", "WHY"}};
    std::map<std::tuple<std::string, std::string, JobState>, std::pair<std::size_t, unsigned>> groups;
    for (const auto& [cluster, job] : others) {
        const auto whole = array_id_of(job.id);
        auto& [row, count] = groups[{cluster, whole, job.state}];
        if (++count == 1) {
            row = rows.size();
            rows.push_back(
                {job.id, shortened(job.name, 30), cluster, std::string(name_of(job.state)), "", printable(job.reason)});
        }
        if (count > 1) rows[row][0] = whole;
        rows[row][4] = with_commas(count);
    }
    auto lines = tabulate(rows);
    lines.insert(lines.begin(), "");
    return lines;
}

Strings describe_runs(const std::vector<RunStatus>& statuses) {
    if (statuses.empty()) return {"No runs yet. Start one with: ferry run SCRIPT"};
    std::vector<Strings> rows{{"RUN", "NAME", "CLUSTER", "STATE", "AGE", "MEMORY", "TASKS"}};
    for (const auto& status : statuses) {
        auto tasks = progress_of(status);
        if (status.problem) tasks += " (" + staleness_of(status) + ")";
        if (!status.waiting_reason.empty() && !status.problem) tasks += "; " + printable(status.waiting_reason);
        rows.push_back({std::to_string(status.id), shortened(status.name, 30), status.cluster,
                        std::string(name_of(status.state)),
                        format_span(std::ceil(std::max(0.0, calendar_time() - status.created))),
                        status.running_rss > 0 ? format_size(status.running_rss) : "-", tasks});
    }
    return tabulate(rows);
}

std::string describe(const ScriptFinding& finding, bool is_painted) {
    std::string label = finding.is_error ? "error:" : "warning:";
    if (is_painted) label = paint(label, finding.is_error ? Colour::red : Colour::yellow);
    if (!finding.file.empty()) label = fmt::format("{}:{}: {}", printable(finding.file), finding.line, label);
    return error_text(finding.message, finding.remedy, label);
}

Strings describe_fetch(const Fetched& fetched, const RunStatus& status) {
    Strings lines;
    if (!fetched.files.empty()) {
        lines.push_back(fmt::format("Fetched {} ({}){}", counted(fetched.files.size(), "file"),
                                    format_size(fetched.size), whereabouts(fetched)));
    } else if (fetched.up_to_date > 0) {
        lines.push_back(
            fmt::format("Its results, {}, are the same as those here.", counted(fetched.up_to_date, "file")));
    }
    const auto& both = fetched.kept_both;
    for (const auto& [path, saved_as] : std::span(both).first(std::min(both.size(), kFilesNamed))) {
        const bool moved = parent_of(path) != parent_of(saved_as);
        lines.push_back(fmt::format("warning: {} {}, so ferry kept both: the run's is {}", printable(path),
                                    moved ? "has a link, a file or a read-only folder in its way here"
                                          : "here is not one that this run was given",
                                    printable(saved_as)));
    }
    if (both.size() > kFilesNamed) {
        lines.push_back(fmt::format("warning: the same for {}; their names have run{} in them",
                                    counted(both.size() - kFilesNamed, "more file"), status.id));
    }
    if (!fetched.left.empty()) {
        lines.push_back(fmt::format("warning: left on the cluster, as links out of the project and .git are: {}",
                                    shortened(join(fetched.left, ", "), 200)));
    }
    if (fetched.passed_over > 0) {
        lines.push_back(fmt::format(
            "Not asked for, and on the cluster until `ferry clean`: {}. For all: ferry fetch {} --fetch '*'",
            counted(fetched.passed_over, "file"), status.id));
    }
    for (const auto parent : fetched.unfetched_parents) {
        lines.push_back(fmt::format("It came after run {0}, whose results are not here yet: ferry fetch {0}", parent));
    }
    return lines;
}

std::string scheduler_of(const ClusterRecord& record) {
    return record.survey.scheduler == "local" ? "none" : record.survey.scheduler;
}

Strings describe_cluster(const ClusterRecord& record, bool logged_in) {
    const auto& survey = record.survey;
    const auto& site = survey.site;
    std::vector<Strings> rows;
    const auto add = [&](const char* label, const std::string& text) {
        if (!text.empty()) rows.push_back({std::string("  ") + label, printable(text)});
    };
    add("site", survey.title.empty() ? survey.profile : fmt::format("{} (profile {})", survey.title, survey.profile));
    add("scheduler", site.embedded ? "none: ferry's own" : survey.scheduler);
    if (const auto& node = site.common_node; node.cpus > 0) {
        add(site.embedded ? "machine" : "a node", counted(node.cpus, "core") + ", " + format_size(node.memory));
    }
    Strings queues;
    for (const auto& queue : survey.queues) {
        if (queue.is_closed) continue;
        queues.push_back(queue.max_time > 0 ? queue.name + " (" + format_span(queue.max_time) + ")" : queue.name);
    }
    add("queues", shortened(join(queues, ", "), 200));
    Strings limits;
    if (site.max_jobs > 0) limits.push_back(counted(site.max_jobs, "job"));
    if (site.max_job_time > 0) limits.push_back(format_span(site.max_job_time) + " a job");
    add("limits", join(limits, ", "));
    add("rules", join(rules_of(site.rules), "; "));
    const bool several = survey.accounts.size() > 1 && !survey.account.empty();
    add("accounts",
        several ? join(survey.accounts, ", ") + "; runs use " + survey.account : join(survey.accounts, ", "));
    add("modules", survey.modules);
    add("workspace", survey.workspace);
    for (const auto& note : survey.notes) add("note", note);
    auto lines = tabulate(rows);
    lines.insert(lines.begin(), fmt::format("{} ({}): {}logged in", record.name, record.host, logged_in ? "" : "not "));
    return lines;
}

}  // namespace ferry
