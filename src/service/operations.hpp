// All that can be asked of the machine where a run is kept. Each operation is a value with a reply, so the same one is
// served in this process or over ssh. A laptop and a cluster may differ in version: add fields, and change none.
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
#include "service/sessions.hpp"
#include "service/survey.hpp"
#include "service/workspaces.hpp"
#include "store/notebook_address.hpp"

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
    void fields(auto& visit) {
        visit("task", task)("state", state)("reason", reason)("last", last)("host", host)("names", names);
        visit("values", values);
    }
};

struct Results {
    static constexpr std::string_view kName = "results";
    std::uint64_t offset = 0;
    Blob data;
    void fields(auto& visit) { visit("offset", offset)("data", data); }
};

}  // namespace notice

using Notice = std::variant<notice::Note, notice::Output, notice::Task, Finding, notice::Results>;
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

}  // namespace reply

using Reply = std::variant<reply::Done, reply::Survey, reply::Plan, reply::Snapshot, reply::Files, reply::Progress,
                           reply::Sightings, reply::Review, reply::Expired, reply::Provided, reply::Modules,
                           reply::Jobs, reply::Notebook, reply::Results, reply::Estimate, reply::Report,
                           reply::Capacity, reply::Standing, reply::RunProspect>;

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
    bool picks_account = false;
    void fields(auto& visit) { visit("request", request)("picks_account", picks_account); }
};

}  // namespace op

using Request =
    std::variant<op::Survey, op::Checkup, op::Propose, op::FindSnapshot, op::PrepareSnapshot, op::SealSnapshot,
                 op::Submit, op::Resume, op::Look, op::Follow, op::Tasks, op::Logs, op::Review, op::ListResults,
                 op::NoteFetched, op::Cancel, op::FindExpired, op::CheckCleanable, op::Remove, op::Provide, op::Modules,
                 op::Jobs, op::Debug, op::Notebook, op::PutInput, op::AddTasks, op::Results, op::NoteCollected,
                 op::Conclude, op::Report, op::Capacity, op::Share, op::Foresee>;

class Machine {
public:
    virtual ~Machine() = default;
    virtual Reply call(const Request& request, const Listener& listener) = 0;

    template <class Operation>
    typename Operation::Reply ask(Operation operation, const Listener& listener = [](const Notice&) {}) {
        return std::get<typename Operation::Reply>(call(std::move(operation), listener));
    }
};

}  // namespace ferry
