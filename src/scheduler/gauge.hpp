// Questions to a scheduler that concern no run: how full it is, whose turn it is, and what a job has used.
#pragma once

#include <functional>

#include "model/links.hpp"
#include "model/load.hpp"
#include "plan/sizing.hpp"
#include "util/process.hpp"

namespace ferry {

// Below 0 is not known.
struct JobUsage {
    std::string id;
    std::string alias;  // another id that the scheduler takes for it
    std::string name;
    JobState state = JobState::waiting;
    Sizing asked;  // for the whole job
    Seconds waited = -1;
    Seconds seconds = -1;
    Seconds cpu_seconds = -1;
    double peak = -1;
};

struct Usage {
    std::vector<JobUsage> jobs;
    Strings unknown;
};

struct Forecast {
    Seconds starts_in = -1;
    std::string queue;
    std::string refusal;
};

enum class Jobs : std::uint8_t { waiting, all };

// The files in a folder whose names begin in this way.
struct LogPlace {
    std::string folder;
    std::string prefix;
};

struct EndedWish {
    Seconds since = 0;  // by the calendar
    bool is_first = false;
    Strings users;
    Strings accounts;
};

// Each log's bytes come in order, and only the first portion has its name.
using GiveText = std::function<void(const std::string& name, std::string_view bytes)>;

// Throws if the command has failed.
std::string output_of(const Strings& words, CommandResult result);

// All that a gauge knows of the world, so that tests can play recordings to it.
struct Inquiry {
    std::function<CommandResult(const Strings& words)> ask;
    std::string user;
    Seconds now = 0;  // by the calendar

    // Whatever it prints, also if it fails.
    [[nodiscard]] std::string answer(const Strings& words) const { return ask(words).output; }
    [[nodiscard]] std::string demand(const Strings& words) const { return output_of(words, ask(words)); }
};

class Gauge {
public:
    virtual ~Gauge() = default;
    // Throws if the scheduler does not answer.
    virtual Load load(Jobs wanted) = 0;
    virtual Shares shares() = 0;
    // When a job would start. Submits nothing.
    virtual Forecast foresee(const Ask& /*ask*/) { return {}; }
    // What more the scheduler says of a waiting job.
    virtual Strings explain(const QueuedJob& /*job*/) { return {}; }
    // Of a job or an array, live or ended.
    virtual Usage usage(const std::string& id) = 0;
    // The user's jobs, with what each waits for.
    virtual std::vector<LinkedJob> links() { return {}; }
    // Where it keeps its accounting log, if it has one.
    virtual LogPlace log_place() { return {}; }
    // Asks for ended jobs, and gives them as such a log. Returns a remark, which may be empty; nothing if it cannot.
    virtual std::optional<std::string> tell_ended(const EndedWish& /*wish*/, const GiveText& /*give*/) { return {}; }
};

// By strptime, in this host's zone, or else seconds since 1970. A date with no year is the last such before `now`.
std::optional<Seconds> read_date(std::string_view text, std::initializer_list<const char*> formats, Seconds now);
// Below 0 unless both are known.
Seconds span_between(std::optional<Seconds> from, std::optional<Seconds> to);
// Of `afterok` and its like, in Slurm, PBS and Torque.
WaitKind wait_named(std::string_view condition);
// Turns amounts of target and of use into shares of their sums.
void normalise(std::vector<Share>& shares);

}  // namespace ferry
