// What the operations reply, and tell on their way. As with them: add fields, and change none.
#pragma once

#include <variant>

#include "files/snapshots.hpp"
#include "plan/account.hpp"
#include "plan/capacity.hpp"
#include "plan/estimate.hpp"
#include "plan/prospect.hpp"
#include "plan/standing.hpp"
#include "service/calls.hpp"
#include "service/checkup.hpp"
#include "service/logs.hpp"
#include "service/outlook.hpp"
#include "service/run_views.hpp"
#include "service/sessions.hpp"
#include "service/survey.hpp"
#include "service/workspaces.hpp"
#include "store/notebook_address.hpp"
#include "usage/pull.hpp"

namespace ferry {

// What an operation tells on its way.
namespace notice {

struct Note {
    static constexpr std::string_view kName = "note";
    std::string text;
    void fields(auto& visit) { visit("text", text); }
};

// In `Logs`, each task's starts with an empty one.
struct Output {
    static constexpr std::string_view kName = "output";
    TaskId task = 0;
    Stream stream = Stream::output;
    Blob data;
    void fields(auto& visit) { visit("task", task)("stream", stream)("data", data); }
};

struct Task {
    static constexpr std::string_view kName = "task";
    TaskId task = 0;
    State state = State::waiting;
    std::string reason;
    LastAttempt last;
    std::string host;
    Strings names;
    Strings values;
    std::vector<Seconds> earlier_stretches;  // that a checkpointed task's last attempt went on from
    void fields(auto& visit) {
        visit("task", task)("state", state)("reason", reason)("last", last)("host", host)("names", names);
        visit("values", values)("earlier_stretches", earlier_stretches);
    }
};

struct Results {
    static constexpr std::string_view kName = "results";
    std::uint64_t offset = 0;
    Blob data;
    void fields(auto& visit) { visit("offset", offset)("data", data); }
};

// A portion of an accounting log. Only the first has its name.
struct Log {
    static constexpr std::string_view kName = "log";
    std::string name;
    Blob data;
    void fields(auto& visit) { visit("name", name)("data", data); }
};

}  // namespace notice

using Notice = std::variant<notice::Note, notice::Output, notice::Task, Finding, notice::Results, notice::Log>;
using Listener = std::function<void(const Notice&)>;

namespace reply {

struct Done {
    static constexpr std::string_view kName = "done";
    void fields(auto& /*visit*/) {}
};

struct Survey : SiteSurvey {
    static constexpr std::string_view kName = "survey";
};

struct Plan {
    static constexpr std::string_view kName = "plan";
    std::string name;
    std::string directory;
    std::string fingerprint;
    TaskId tasks = 0;
    Strings notes;
    Strings ancestors;
    // If it was rehearsed.
    unsigned workers = 0;
    Strings first_command;
    Strings explanation;
    std::vector<PlannedSubmission> submissions;
    std::optional<Complaint> refusal;
    bool could_ask_for_less = false;

    void fields(auto& visit) {
        visit("name", name)("directory", directory)("fingerprint", fingerprint)("tasks", tasks)("notes", notes);
        visit("ancestors", ancestors)("workers", workers)("first_command", first_command)("explanation", explanation);
        visit("submissions", submissions)("refusal", refusal)("could_ask_for_less", could_ask_for_less);
    }
};

struct Snapshot {
    static constexpr std::string_view kName = "snapshot";
    std::string folder;  // empty if the cluster lacks it
    Blob latest;         // if it was asked for: the list of the last one that was sent
    void fields(auto& visit) { visit("folder", folder)("latest", latest); }
};

struct Files {
    static constexpr std::string_view kName = "files";
    std::string folder;
    Blob list;
    std::string typed_in;
    Strings ancestors;
    Strings inherited;
    std::uint64_t passed_over = 0;
    void fields(auto& visit) {
        visit("folder", folder)("list", list)("typed_in", typed_in)("ancestors", ancestors)("inherited", inherited);
        visit("passed_over", passed_over);
    }
};

struct Progress {
    static constexpr std::string_view kName = "progress";
    RunStatus status;
    EntryNumber since = 0;  // where a `resume` began
    LogCursor cursor;
    bool all_shown = false;
    void fields(auto& visit) { visit("status", status)("since", since)("cursor", cursor)("all_shown", all_shown); }
};

// With neither a status nor a problem, it has ended and was not wanted.
struct Sighting {
    std::optional<RunStatus> status;
    std::optional<Complaint> problem;
    bool purged = false;
    void fields(auto& visit) { visit("status", status)("problem", problem)("purged", purged); }
};

struct Sightings {
    static constexpr std::string_view kName = "sightings";
    std::vector<Sighting> runs;  // in the order asked
    std::vector<FoundRun> found;
    void fields(auto& visit) { visit("runs", runs)("found", found); }
};

struct Review {
    static constexpr std::string_view kName = "review";
    Strings warnings;
    std::vector<Complaint> complaints;
    std::optional<std::string> waste;
    std::optional<Precedent> precedent;
    void fields(auto& visit) {
        visit("warnings", warnings)("complaints", complaints)("waste", waste)("precedent", precedent);
    }
};

struct Estimate : ferry::Estimate {
    static constexpr std::string_view kName = "estimate";
};

struct Report {
    static constexpr std::string_view kName = "report";
    std::optional<Account> account;
    void fields(auto& visit) { visit("account", account); }
};

struct Capacity : ferry::Capacity {
    static constexpr std::string_view kName = "capacity";
};

struct Standing : ferry::Standing {
    static constexpr std::string_view kName = "standing";
};

struct RunProspect : ferry::RunProspect {
    static constexpr std::string_view kName = "prospect";
};

struct Expired {
    static constexpr std::string_view kName = "expired";
    std::vector<std::uint32_t> numbers;
    std::vector<std::uint32_t> unfetched;  // those among them that hold the only copy of a result
    void fields(auto& visit) { visit("numbers", numbers)("unfetched", unfetched); }
};

struct Provided : ProvisionReport {
    static constexpr std::string_view kName = "provided";
};

struct Modules {
    static constexpr std::string_view kName = "modules";
    std::vector<ModuleOffer> offers;
    void fields(auto& visit) { visit("offers", offers); }
};

struct Jobs {
    static constexpr std::string_view kName = "jobs";
    std::vector<Job> jobs;
    void fields(auto& visit) { visit("jobs", jobs); }
};

struct Notebook {
    static constexpr std::string_view kName = "notebook";
    RunStatus status;
    std::optional<NotebookAddress> address;  // once it listens
    void fields(auto& visit) { visit("status", status)("address", address); }
};

struct Results {
    static constexpr std::string_view kName = "results";
    RunStatus status;
    RangeSet failed;
    ResultsCursor cursor;
    void fields(auto& visit) { visit("status", status)("failed", failed)("cursor", cursor); }
};

struct Pulled : ferry::Pulled {
    static constexpr std::string_view kName = "pulled";
};

struct Links {
    static constexpr std::string_view kName = "links";
    std::vector<LinkedJob> jobs;
    void fields(auto& visit) { visit("jobs", jobs); }
};

struct WholeQueue : QueueListing {
    static constexpr std::string_view kName = "whole_queue";
};

struct TaskMap {
    static constexpr std::string_view kName = "task_map";
    TaskId total = 0;
    TaskStates states;
    void fields(auto& visit) { visit("total", total)("states", states); }
};

struct Timeline {
    static constexpr std::string_view kName = "timeline";
    Seconds now = 0;
    std::vector<WorkerSpan> workers;
    void fields(auto& visit) { visit("now", now)("workers", workers); }
};

struct FailureGroups : FailureSummaries {
    static constexpr std::string_view kName = "failure_groups";
};

struct Tail {
    static constexpr std::string_view kName = "tail";
    notice::Task task;
    LogTail log;
    void fields(auto& visit) { visit("task", task)("log", log); }
};

}  // namespace reply

using Reply = std::variant<reply::Done, reply::Survey, reply::Plan, reply::Snapshot, reply::Files, reply::Progress,
                           reply::Sightings, reply::Review, reply::Expired, reply::Provided, reply::Modules,
                           reply::Jobs, reply::Notebook, reply::Results, reply::Estimate, reply::Report,
                           reply::Capacity, reply::Standing, reply::RunProspect, reply::Pulled, reply::Links,
                           reply::WholeQueue, reply::TaskMap, reply::Timeline, reply::FailureGroups, reply::Tail>;

}  // namespace ferry
