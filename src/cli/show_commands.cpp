// status, tasks and logs.
#include <fmt/core.h>
#include <unistd.h>

#include <list>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "service/logs.hpp"
#include "service/runs.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

constexpr std::size_t kRecentRuns = 20;
constexpr std::size_t kRunsSearched = 500;  // for older ones that are still live

// All are opened before any is refreshed, so that one listing serves them all.
std::list<Watch> recent_runs() {
    std::list<Watch> watches;
    auto runs = all_runs();
    runs.resize(std::min(runs.size(), kRunsSearched));
    for (const auto& run : runs) {
        const bool recent = watches.size() < kRecentRuns;
        try {
            auto handle = open_registered(run);
            if (recent || !handle->ledger().epoch.closed) watches.emplace_back(std::move(handle));
        } catch (const Error& error) {
            if (recent) say_error(error.what(), error.next_step());
        }
    }
    return watches;
}

std::vector<RunStatus> refreshed(std::list<Watch>& watches) {
    std::vector<RunStatus> statuses;
    for (auto& watch : watches) {
        watch.refresh();
        statuses.push_back(watch.status());
    }
    return statuses;
}

void print_lines(const Strings& lines) {
    for (const auto& line : lines) print_data(line + "\n");
}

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
            std::vector<std::tuple<State, TaskCounts, Bytes>> gist;
            gist.reserve(statuses.size());
            for (const auto& status : statuses) gist.emplace_back(status.state, status.tasks, status.running_rss);
            if (gist != shown_) print_lines(lines);
            shown_ = gist;
        }
        flush_data();
    }
    void erase() {
        if (height_ > 0) print_data(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(height_, 0)));
    }

private:
    bool on_screen_ = is_screen(STDOUT_FILENO);
    std::size_t height_ = 0;
    std::vector<std::tuple<State, TaskCounts, Bytes>> shown_;
};

Strings cells_of(const TaskRow& row) {
    const auto result = row.last ? row.last->result : Result();
    const bool finished = row.last && row.last->finished;
    auto reason = std::string(row.reason);
    if (row.reason == name_of(Outcome::exit)) reason += fmt::format(" {}", result.exit_code);
    if (row.reason == name_of(Outcome::signal)) reason += fmt::format(" {}", result.signal);
    return {std::to_string(row.task),
            std::string(name_of(row.state)),
            reason.empty() ? "-" : reason,
            std::to_string(result.attempt.number),
            finished ? format_span(result.seconds) : "-",
            finished ? format_size(result.max_rss) : "-",
            row.host.empty() ? "-" : printable(row.host)};
}

// Fixed widths, since the rows are printed as they are read.
void print_row(const Strings& cells, std::size_t number_width, const std::string& parameters) {
    const auto line = fmt::format("{:>{}}  {:9}  {:13}  {:>5}  {:>7}  {:>6}  {:12}  {}", cells[0], number_width,
                                  cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], parameters);
    print_data(line.substr(0, line.find_last_not_of(' ') + 1) + "\n");
}

std::optional<std::uint64_t> chosen_task(const Arguments& arguments) {
    const auto text = arguments.value("task");
    if (!text) return {};
    if (const auto number = to_number<std::uint64_t>(*text)) return number;
    throw bad_input("--task: " + in_quotes(*text) + " is not a task's number", "a whole number from 1");
}

void print_logs(TaskTable& table, const RangeSet& tasks, bool json) {
    LogReader reader(table.watch().run());
    JsonArray array;
    for (auto task = tasks.after(0); task; task = tasks.after(*task)) {
        const auto last = table.row(*task).last;
        if (!last) continue;
        if (!json) {
            reader.read(*last, 0, relay);
            continue;
        }
        std::array<std::string, 2> text;
        reader.read(*last, 0,
                    [&](Stream stream, std::string_view bytes) { text.at(static_cast<std::size_t>(stream)) += bytes; });
        array.add(log_to_json(*task, text[0], text[1]));
    }
    if (json) array.close();
}

}  // namespace

void relay(Stream stream, std::string_view bytes) {
    stream == Stream::output ? print_data(bytes) : print_errors(bytes);
}

Registration named_run(const Arguments& arguments, const std::string& command) {
    if (arguments.operands.size() == 1) return find_run(arguments.operands[0]);
    throw bad_input(fmt::format("ferry {} takes one run: its number, its name, or `last`", command),
                    fmt::format("ferry {} last", command));
}

int status_command(const Arguments& arguments) {
    const bool one = !arguments.operands.empty();
    const bool json = arguments.has("json");
    auto watches = one ? std::list<Watch>() : recent_runs();
    if (one) watches.emplace_back(open_registered(named_run(arguments, "status")));
    auto statuses = refreshed(watches);
    const auto describe = [&] { return one ? describe_run(statuses[0]) : describe_runs(statuses); };
    if (arguments.has("watch")) {
        catch_signals({SIGINT});
        Display display;
        while (!std::ranges::all_of(watches, &Watch::is_over)) {
            if (!json) display.show(statuses, describe());
            sleep_until_signal(1);
            if (signal_is_pending(SIGINT)) break;
            statuses = refreshed(watches);
        }
        display.erase();
    }
    if (json && one) {
        print_data(to_json(statuses[0]) + "\n");
    } else if (json) {
        JsonArray array;
        for (const auto& status : statuses) array.add(to_json(status));
        array.close();
    } else {
        print_lines(describe());
        for (const auto& warning : one ? warnings_about(watches.front().run()) : Strings()) {
            print_data("\n" + error_text(warning, "", "warning:"));
        }
        for (const auto& complaint : one ? complaints_about(watches.front()) : std::vector<Complaint>()) {
            print_data("\n" + error_text(complaint.what, complaint.next_step, "error:"));
        }
    }
    return signal_is_pending(SIGINT) ? kExitDetached : 0;
}

int tasks_command(const Arguments& arguments) {
    Watch watch(open_registered(named_run(arguments, "tasks")));
    watch.refresh();
    TaskTable table(watch);
    const auto tasks = select_tasks(table, arguments.has("failed"), {});
    const bool json = arguments.has("json");
    const auto width = std::max<std::size_t>(4, std::to_string(watch.run().spec.tasks).size());
    if (!json) print_row({"TASK", "STATE", "REASON", "TRIES", "TIME", "MEMORY", "HOST"}, width, "PARAMETERS");
    JsonArray array;
    for (auto task = tasks.after(0); task; task = tasks.after(*task)) {
        const auto row = table.row(*task);
        json ? array.add(to_json(row, table.parameters())) : print_row(cells_of(row), width, table.describe(*task));
    }
    if (json) array.close();
    return 0;
}

int logs_command(const Arguments& arguments) {
    const auto task = chosen_task(arguments);
    Watch watch(open_registered(named_run(arguments, "logs")));
    watch.refresh();
    TaskTable table(watch);
    const bool failed_only = arguments.has("failed");
    const bool json = arguments.has("json");
    if (arguments.has("follow")) {
        // Which tasks fail is known only at the end, and JSON is one value.
        const bool streams = !json && !failed_only;
        LogFollower follower(table, select_tasks(table, false, task));
        while (streams ? !follower.advance(relay) : !watch.is_over()) {
            flush_data();
            real_clock().sleep(std::max(watch.pace(), 0.2));
            watch.refresh();
            table.update();
        }
        if (streams) return 0;
    }
    print_logs(table, select_tasks(table, failed_only, task), json);
    return 0;
}

}  // namespace ferry
