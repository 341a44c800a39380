// A run as the service names it, and as it reports it.
#pragma once

#include "model/ledger.hpp"
#include "util/error.hpp"

namespace ferry {

// What a look at a run may do beside reading its files: repair it, or only ask the scheduler why it waits.
enum class Touch : std::uint8_t { repair, ask, read };
constexpr auto names_of(Touch /*unused*/) { return name_list("repair", "ask", "read"); }

struct RunRef {
    std::string directory;
    std::uint32_t number = 0;  // on the machine where the command was typed
    Touch touch = Touch::repair;
    void fields(auto& visit) { visit("directory", directory)("number", number)("touch", touch); }
};

// The run's records are no longer where they were.
class Purged : public Error {
public:
    explicit Purged(const RunRef& run);
};

struct Complaint {
    std::string what;
    std::string next_step;
    void fields(auto& visit) { visit("what", what)("next_step", next_step); }
};

struct TaskCounts {
    std::uint64_t total = 0;
    std::uint64_t waiting = 0;
    std::uint64_t running = 0;
    std::uint64_t done = 0;
    std::uint64_t failed = 0;
    std::uint64_t cancelled = 0;
    bool operator==(const TaskCounts&) const = default;
    void fields(auto& visit) {
        visit("total", total)("waiting", waiting)("running", running)("done", done)("failed", failed);
        visit("cancelled", cancelled);
    }
};

struct JobStatus {
    std::string id;
    JobState state = JobState::waiting;
    Role role = Role::worker;
    std::string host;
    void fields(auto& visit) { visit("id", id)("state", state)("role", role)("host", host); }
};

struct RunStatus {
    std::uint32_t id = 0;
    std::string name;
    std::string cluster;
    std::string directory;
    State state = State::waiting;
    TaskCounts tasks;
    std::vector<JobStatus> jobs;
    std::string waiting_reason;
    std::optional<event::Stop> stop;
    Bytes running_rss = 0;
    double billed_core_hours = 0;
    Strings avoided_hosts;
    std::optional<Seconds> time_left;
    Seconds created = 0;
    Seconds elapsed = 0;  // of this epoch
    bool over = false;    // nothing more will happen unless the user acts
    Seconds pace = 1;     // how soon it is worth asking again
    std::string workdir;
    std::optional<Origin> origin;
    Strings modules;
    std::string r_start;  // how an R sweep's tasks start, and why; then any advice, on a line of its own
    std::string program;  // the ferry that its jobs run
    bool calls = false;
    std::vector<Dependency> after;  // under this machine's numbers, or 0 where it has none

    // Added where the command was typed, when the cluster could not tell the rest afresh.
    std::optional<Seconds> seen_ago;
    std::optional<Complaint> problem;
    bool purged = false;

    void fields(auto& visit) {
        visit("id", id)("name", name)("cluster", cluster)("directory", directory)("state", state)("tasks", tasks);
        visit("jobs", jobs)("waiting_reason", waiting_reason)("stop", stop)("running_rss", running_rss);
        visit("billed_core_hours", billed_core_hours)("avoided_hosts", avoided_hosts)("time_left", time_left);
        visit("created", created)("elapsed", elapsed)("over", over)("pace", pace)("workdir", workdir);
        visit("origin", origin)("modules", modules)("r_start", r_start)("program", program)("calls", calls);
        visit("after", after);
    }
};

}  // namespace ferry
