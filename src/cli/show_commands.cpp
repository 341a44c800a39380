// status, tasks and logs.
#include <fmt/core.h>

#include <unistd.h>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "client/overview.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

// Redraws in place on a screen; elsewhere it prints whenever a count or the memory in use changes.
class Display {
public:
    void show(const std::vector<RunStatus>& statuses, const Strings& lines) {
        if (on_screen_) {
            erase();
            const auto width = screen_width(STDOUT_FILENO) - 1;
            for (const auto& line : lines) print_data(std::string(cut_to_width(line, width)) + "\n");
            height_ = lines.size();
        } else {
            Gist gist;
            gist.reserve(statuses.size());
            for (const auto& status : statuses)
                gist.emplace_back(status.state, status.tasks, status.running_rss, status.problem.has_value());
            if (gist != shown_) print_lines(lines);
            shown_ = gist;
        }
        flush_data();
    }
    void erase() {
        if (height_ > 0) print_data(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(height_, 0)));
    }

private:
    using Gist = std::vector<std::tuple<State, TaskCounts, Bytes, bool>>;

    bool on_screen_ = is_screen(STDOUT_FILENO);
    std::size_t height_ = 0;
    Gist shown_;
};

Strings cells_of(const notice::Task& row) {
    const auto& result = row.last.result;
    const bool finished = row.last.finished;
    const auto& earlier = row.earlier_stretches;
    auto reason = row.reason;
    if (row.reason == name_of(Outcome::exit)) reason += fmt::format(" {}", result.exit_code);
    if (row.reason == name_of(Outcome::signal)) reason += fmt::format(" {}", result.signal);
    return {std::to_string(row.task),
            std::string(name_of(row.state)),
            reason.empty() ? "-" : reason,
            std::to_string(result.attempt.number - earlier.size()),
            finished ? format_span(std::accumulate(earlier.begin(), earlier.end(), result.seconds)) : "-",
            finished ? format_size(result.max_rss) : "-",
            row.host.empty() ? "-" : printable(row.host)};
}

std::string remarks_on(const notice::Task& row) {
    auto parameters = describe_parameters(row.names, row.values);
    if (row.earlier_stretches.empty()) return parameters;
    return std::string(
        trim(fmt::format("{} (went on from {})", parameters, counted(row.earlier_stretches.size(), "checkpoint"))));
}

// Fixed widths, since the rows are printed as they are read.
void print_row(const Strings& cells, std::size_t number_width, const std::string& parameters) {
    const auto line = fmt::format("{:>{}}  {:9}  {:13}  {:>5}  {:>7}  {:>6}  {:12}  {}", cells[0], number_width,
                                  cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], parameters);
    print_data(line.substr(0, line.find_last_not_of(' ') + 1) + "\n");
}

void relay_output(const Notice& notice) {
    if (const auto* output = std::get_if<notice::Output>(&notice)) relay(output->stream, output->data.bytes);
}

void print_logs_as_json(Link& link, const op::Logs& asked) {
    JsonArray array;
    TaskId task = 0;
    std::array<std::string, 2> text;
    const auto finish_task = [&] {
        if (task != 0) array.add(log_to_json(task, text[0], text[1]));
        text = {};
    };
    link.ask(asked, [&](const Notice& notice) {
        const auto* output = std::get_if<notice::Output>(&notice);
        if (output == nullptr) return;
        if (output->task != task) finish_task();
        task = output->task;
        text.at(static_cast<std::size_t>(output->stream)) += output->data.bytes;
    });
    finish_task();
    array.close();
}

void say_problems(const std::vector<RunStatus>& statuses) {
    std::vector<Complaint> problems;
    for (const auto& status : statuses) {
        if (status.problem) problems.push_back(*status.problem);
    }
    warn_of(problems);
}

void print_review(const reply::Review& review) {
    for (const auto& warning : review.warnings) print_data("\n" + error_text(warning, "", "warning:"));
    for (const auto& [what, next_step] : review.complaints) print_data("\n" + error_text(what, next_step, "error:"));
}

}  // namespace

int status_command(const Arguments& arguments) {
    const bool one = !arguments.operands.empty();
    const bool json = arguments.has("json");
    auto overview = one ? Overview(named_run(arguments, "status")) : Overview();
    auto statuses = overview.look();
    for (const auto& [what, next_step] : overview.troubles()) say_error(what, next_step);
    const auto describe = [&] { return one ? describe_run(statuses[0]) : describe_runs(statuses); };
    if (arguments.has("watch")) {
        catch_signals({SIGINT});
        say_problems(statuses);
        Display display;
        while (!std::ranges::all_of(statuses, &RunStatus::over)) {
            if (!json) display.show(statuses, describe());
            overview.rest();
            if (signal_is_pending(SIGINT)) break;
            statuses = overview.look();
        }
        display.erase();
    }
    std::vector<Complaint> unanswered;
    const auto others = arguments.has("all-jobs") ? other_jobs_everywhere(unanswered) : std::vector<OtherJob>();
    if (json && one) {
        print_data(to_json(statuses[0], arguments.has("all-jobs") ? &others : nullptr) + "\n");
    } else if (json) {
        JsonArray array;
        for (const auto& status : statuses) array.add(to_json(status));
        for (const auto& other : others) array.add(to_json(other));
        array.close();
    } else {
        print_lines(describe());
        if (one && !statuses[0].problem) print_review(overview.review());
        if (arguments.has("all-jobs")) print_lines(describe_other_jobs(others));
    }
    for (const auto& [what, next_step] : unanswered) say_warning(what, next_step);
    say_problems(statuses);
    return signal_is_pending(SIGINT) ? kExitDetached : 0;
}

int tasks_command(const Arguments& arguments) {
    const auto run = named_run(arguments, "tasks");
    Link link(run.cluster, run.project);
    const auto total = link.ask(op::Follow{ref_of(run)}).status.tasks.total;
    const bool json = arguments.has("json");
    const auto width = std::max<std::size_t>(4, std::to_string(total).size());
    if (!json) print_row({"TASK", "STATE", "REASON", "TRIES", "TIME", "MEMORY", "HOST"}, width, "PARAMETERS");
    JsonArray array;
    link.ask(op::Tasks{{ref_of(run), arguments.has("failed")}}, [&](const Notice& notice) {
        const auto* row = std::get_if<notice::Task>(&notice);
        if (row == nullptr) return;
        json ? array.add(to_json(*row)) : print_row(cells_of(*row), width, remarks_on(*row));
    });
    if (json) array.close();
    return 0;
}

int logs_command(const Arguments& arguments) {
    const auto task = chosen_task(arguments);
    const auto run = named_run(arguments, "logs");
    Link link(run.cluster, run.project);
    const op::Logs asked{{ref_of(run), arguments.has("failed"), task}};
    const bool json = arguments.has("json");
    if (arguments.has("follow")) {
        // Which tasks fail is known only at the end, and JSON is one value.
        const bool streams = !json && !asked.failed_only;
        op::Follow follow{asked.run, streams ? std::optional(LogCursor()) : std::nullopt, task};
        for (;;) {
            const auto progress = link.ask(follow, relay_output);
            if (streams ? progress.all_shown : progress.status.over) break;
            if (streams) follow.cursor = progress.cursor;
            flush_data();
            link.rest(std::max(progress.status.pace, 0.2));
        }
        if (streams) return 0;
    }
    if (json) {
        print_logs_as_json(link, asked);
    } else {
        link.ask(asked, relay_output);
    }
    return 0;
}

}  // namespace ferry
