// All that can be asked of the machine where a run is kept. Each operation is a value with a reply, so the same one is
// served in this process or over ssh. A laptop and a cluster may differ in version: add fields, and change none.
#pragma once

#include <variant>

#include "service/answers.hpp"

namespace ferry {

namespace op {

struct Survey {
    static constexpr std::string_view kName = "survey";
    using Reply = reply::Survey;
    Setup setup;
    void fields(auto& visit) { visit("setup", setup); }
};

struct Checkup {
    static constexpr std::string_view kName = "checkup";
    using Reply = reply::Done;
    Setup setup;
    bool with_job = false;
    void fields(auto& visit) { visit("setup", setup)("with_job", with_job); }
};

struct Propose {
    static constexpr std::string_view kName = "propose";
    using Reply = reply::Plan;
    RunRequest request;
    bool rehearse = false;
    void fields(auto& visit) { visit("request", request)("rehearse", rehearse); }
};

// The three steps of an upload. `store` is the project's folder of snapshots.
struct FindSnapshot {
    static constexpr std::string_view kName = "find_snapshot";
    using Reply = reply::Snapshot;
    std::string store;
    std::string id;
    bool with_latest = false;
    void fields(auto& visit) { visit("store", store)("id", id)("with_latest", with_latest); }
};

struct PrepareSnapshot {
    static constexpr std::string_view kName = "prepare_snapshot";
    using Reply = reply::Files;
    std::string store;
    Blob list;
    std::vector<KnownFile> known;
    Bytes basis_below = 0;
    void fields(auto& visit) { visit("store", store)("list", list)("known", known)("basis_below", basis_below); }
};

struct SealSnapshot {
    static constexpr std::string_view kName = "seal_snapshot";
    using Reply = reply::Snapshot;
    std::string store;
    Strings vanished;
    void fields(auto& visit) { visit("store", store)("vanished", vanished); }
};

// For a new run, or else for a run that is to be resumed.
struct Provide {
    static constexpr std::string_view kName = "provide";
    using Reply = reply::Provided;
    std::optional<RunRequest> request;
    RunRef run;
    Resumption how;
    ProvisionStep step;
    void fields(auto& visit) { visit("request", request)("run", run)("how", how)("step", step); }
};

struct Modules {
    static constexpr std::string_view kName = "modules";
    using Reply = reply::Modules;
    Setup setup;
    std::string name;  // empty for all, untried
    void fields(auto& visit) { visit("setup", setup)("name", name); }
};

struct Submit {
    static constexpr std::string_view kName = "submit";
    using Reply = reply::Progress;
    RunRequest request;
    std::uint32_t number = 0;
    Shipment shipment;
    void fields(auto& visit) { visit("request", request)("number", number)("shipment", shipment); }
};

struct Resume {
    static constexpr std::string_view kName = "resume";
    using Reply = reply::Progress;
    RunRef run;
    Resumption how;
    void fields(auto& visit) { visit("run", run)("how", how); }
};

struct Look {
    static constexpr std::string_view kName = "look";
    using Reply = reply::Sightings;
    std::vector<RunRef> runs;
    std::size_t wanted_if_ended = 0;  // how many, from the first
    std::optional<RunSearch> search;
    void fields(auto& visit) { visit("runs", runs)("wanted_if_ended", wanted_if_ended)("search", search); }
};

// A fresh status and, with a cursor, what tasks have printed since.
struct Follow {
    static constexpr std::string_view kName = "follow";
    using Reply = reply::Progress;
    RunRef run;
    std::optional<LogCursor> cursor;
    std::optional<std::uint64_t> task;
    EntryNumber since = 0;
    void fields(auto& visit) { visit("run", run)("cursor", cursor)("task", task)("since", since); }
};

struct Selection {
    RunRef run;
    bool failed_only = false;
    std::optional<std::uint64_t> task;
    void fields(auto& visit) { visit("run", run)("failed_only", failed_only)("task", task); }
};

struct Tasks : Selection {
    static constexpr std::string_view kName = "tasks";
    using Reply = reply::Done;
};

struct Logs : Selection {
    static constexpr std::string_view kName = "logs";
    using Reply = reply::Done;
};

struct Review {
    static constexpr std::string_view kName = "review";
    using Reply = reply::Review;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

struct ListResults {
    static constexpr std::string_view kName = "list_results";
    using Reply = reply::Files;
    RunRef run;
    Strings globs;
    bool on_request = false;
    void fields(auto& visit) { visit("run", run)("globs", globs)("on_request", on_request); }
};

struct NoteFetched {
    static constexpr std::string_view kName = "note_fetched";
    using Reply = reply::Done;
    RunRef run;
    Blob list;
    void fields(auto& visit) { visit("run", run)("list", list); }
};

struct Cancel {
    static constexpr std::string_view kName = "cancel";
    using Reply = reply::Sightings;
    std::vector<RunRef> runs;
    void fields(auto& visit) { visit("runs", runs); }
};

struct FindExpired {
    static constexpr std::string_view kName = "find_expired";
    using Reply = reply::Expired;
    std::vector<RunRef> runs;
    Seconds age = 0;
    void fields(auto& visit) { visit("runs", runs)("age", age); }
};

struct CheckCleanable {
    static constexpr std::string_view kName = "check_cleanable";
    using Reply = reply::Done;
    std::vector<RunRef> runs;
    bool force = false;
    void fields(auto& visit) { visit("runs", runs)("force", force); }
};

struct Remove {
    static constexpr std::string_view kName = "remove";
    using Reply = reply::Done;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

// The user's jobs that are not ferry's, or else those that an id names.
struct Jobs {
    static constexpr std::string_view kName = "jobs";
    using Reply = reply::Jobs;
    Setup setup;
    std::optional<std::string> id;
    bool cancels = false;
    void fields(auto& visit) { visit("setup", setup)("id", id)("cancels", cancels); }
};

struct Debug {
    static constexpr std::string_view kName = "debug";
    using Reply = reply::Progress;
    RunRef run;
    DebugWish wish;
    void fields(auto& visit) { visit("run", run)("wish", wish); }
};

struct Notebook {
    static constexpr std::string_view kName = "notebook";
    using Reply = reply::Notebook;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

// The four steps of a run of calls.
struct PutInput {
    static constexpr std::string_view kName = "put_input";
    using Reply = reply::Done;
    std::string directory;
    std::string name;
    std::uint64_t offset = 0;
    Blob data;
    void fields(auto& visit) { visit("directory", directory)("name", name)("offset", offset)("data", data); }
};

// The status has fewer tasks than were asked for if the run takes no more.
struct AddTasks {
    static constexpr std::string_view kName = "add_tasks";
    using Reply = reply::Progress;
    RunRef run;
    event::Add add;
    void fields(auto& visit) { visit("run", run)("add", add); }
};

struct Results {
    static constexpr std::string_view kName = "results";
    using Reply = reply::Results;
    RunRef run;
    ResultsCursor cursor;
    void fields(auto& visit) { visit("run", run)("cursor", cursor); }
};

struct NoteCollected {
    static constexpr std::string_view kName = "note_collected";
    using Reply = reply::Done;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

// Of a trial that has ended.
struct Conclude {
    static constexpr std::string_view kName = "conclude";
    using Reply = reply::Estimate;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

// On a run, or else on a job.
struct Report {
    static constexpr std::string_view kName = "report";
    using Reply = reply::Report;
    std::optional<RunRef> run;
    Setup setup;
    std::string job;
    void fields(auto& visit) { visit("run", run)("setup", setup)("job", job); }
};

struct Capacity {
    static constexpr std::string_view kName = "capacity";
    using Reply = reply::Capacity;
    Setup setup;
    Choices typed;  // what a job would need
    void fields(auto& visit) { visit("setup", setup)("typed", typed); }
};

struct Share {
    static constexpr std::string_view kName = "share";
    using Reply = reply::Standing;
    Setup setup;
    std::optional<std::string> job;
    void fields(auto& visit) { visit("setup", setup)("job", job); }
};

struct Foresee {
    static constexpr std::string_view kName = "foresee";
    using Reply = reply::RunProspect;
    RunRequest request;
    void fields(auto& visit) { visit("request", request); }
};

struct Accounting {
    static constexpr std::string_view kName = "accounting";
    using Reply = reply::Pulled;
    Setup setup;
    PullOrders orders;
    void fields(auto& visit) { visit("setup", setup)("orders", orders); }
};

struct Links {
    static constexpr std::string_view kName = "links";
    using Reply = reply::Links;
    Setup setup;
    void fields(auto& visit) { visit("setup", setup); }
};

struct WholeQueue {
    static constexpr std::string_view kName = "whole_queue";
    using Reply = reply::WholeQueue;
    Setup setup;
    void fields(auto& visit) { visit("setup", setup); }
};

struct TaskMap {
    static constexpr std::string_view kName = "task_map";
    using Reply = reply::TaskMap;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

struct Timeline {
    static constexpr std::string_view kName = "timeline";
    using Reply = reply::Timeline;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

struct FailureGroups {
    static constexpr std::string_view kName = "failure_groups";
    using Reply = reply::FailureGroups;
    RunRef run;
    void fields(auto& visit) { visit("run", run); }
};

struct Tail {
    static constexpr std::string_view kName = "tail";
    using Reply = reply::Tail;
    RunRef run;
    std::uint64_t task = 0;
    std::uint32_t attempt = 0;
    std::uint64_t from = 0;
    void fields(auto& visit) { visit("run", run)("task", task)("attempt", attempt)("from", from); }
};

}  // namespace op

using Request =
    std::variant<op::Survey, op::Checkup, op::Propose, op::FindSnapshot, op::PrepareSnapshot, op::SealSnapshot,
                 op::Submit, op::Resume, op::Look, op::Follow, op::Tasks, op::Logs, op::Review, op::ListResults,
                 op::NoteFetched, op::Cancel, op::FindExpired, op::CheckCleanable, op::Remove, op::Provide, op::Modules,
                 op::Jobs, op::Debug, op::Notebook, op::PutInput, op::AddTasks, op::Results, op::NoteCollected,
                 op::Conclude, op::Report, op::Capacity, op::Share, op::Foresee, op::Accounting, op::Links,
                 op::WholeQueue, op::TaskMap, op::Timeline, op::FailureGroups, op::Tail>;

class Machine {
public:
    virtual ~Machine() = default;
    virtual Reply call(const Request& request, const Listener& listener) = 0;

    template <class Operation>
    Operation::Reply ask(Operation operation, const Listener& listener = [](const Notice&) {}) {
        return std::get<typename Operation::Reply>(call(std::move(operation), listener));
    }
};

}  // namespace ferry
