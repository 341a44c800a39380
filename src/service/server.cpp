#include "service/server.hpp"

#include "service/complaints.hpp"
#include "service/control.hpp"
#include "service/failures.hpp"
#include "service/login_environment.hpp"
#include "service/other_jobs.hpp"
#include "service/outlook.hpp"
#include "service/places.hpp"
#include "service/precedents.hpp"
#include "service/reports.hpp"
#include "service/trial_job.hpp"
#include "service/trials.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

notice::Task row_of(TaskTable& table, TaskId task) {
    const auto row = table.row(task);
    std::vector<Seconds> stretches;
    if (row.last && table.watch().run().ledger().terms().checkpoint) {
        for (const auto& [worker, finished, result] : table.speaking_attempts(task)) {
            if (result.outcome == Outcome::paused && result.attempt != row.last->result.attempt)
                stretches.push_back(result.seconds);
        }
    }
    return {task,
            row.state,
            std::string(row.reason),
            row.last.value_or(LastAttempt()),
            std::string(row.host),
            table.parameters().names(),
            table.parameters().of(task),
            std::move(stretches)};
}

class Server final : public Machine {
public:
    explicit Server(bool over_ssh) : over_ssh_(over_ssh), lacks_login_(over_ssh) {}

    Reply call(const Request& request, const Listener& listener) override {
        tell_ = &listener;
        return std::visit([&](const auto& operation) -> Reply { return serve(operation); }, request);
    }

private:
    struct Opened {
        Opened(std::unique_ptr<RunHandle> run, Touch touch) : watch(std::move(run), touch) {}
        Watch watch;
        std::optional<TaskTable> table;
    };

    void tell(const Notice& notice) const { (*tell_)(notice); }

    void log_in() {
        if (!std::exchange(lacks_login_, false)) return;
        for (auto& text : enter_login_environment()) tell(notice::Note{std::move(text)});
    }

    // Says each new reason for waiting once.
    KeepTrying patience(std::string prefix) {
        return [this, prefix = std::move(prefix), told = std::string()](const std::string& why) mutable {
            const bool is_news = !why.empty() && std::exchange(told, why) != why;
            tell(notice::Note{is_news ? prefix + printable(why) : ""});  // an empty one finds out if anyone listens
            return !signal_is_pending(SIGINT);
        };
    }

    KeepTrying patience_with_scheduler() {
        return patience("The scheduler gave no clear answer, so ferry is checking and will try again. It said: ");
    }

    Opened& keep(std::unique_ptr<RunHandle> run, Touch touch = Touch::repair) {
        auto& place = opened_[run->directory.path()];
        place = std::make_unique<Opened>(std::move(run), touch);
        return *place;
    }

    Opened& open(const RunRef& run) {
        const auto known = opened_.find(run.directory);
        return known != opened_.end() ? *known->second : keep(open_referred(run), run.touch);
    }

    Watch& refreshed(const RunRef& run) {
        auto& watch = open(run).watch;
        watch.refresh();
        return watch;
    }

    TaskTable& table_of(const RunRef& run) {
        auto& opened = open(run);
        opened.watch.refresh();
        if (!opened.table) return opened.table.emplace(opened.watch);
        opened.table->update();
        return *opened.table;
    }

    RunStatus started(std::unique_ptr<RunHandle> run) {
        auto& watch = keep(std::move(run)).watch;
        watch.hold_off_listing();
        return watch.status();
    }

    [[nodiscard]] Provision::Tell notes() const {
        return [this](const std::string& text) { tell(notice::Note{text}); };
    }

    std::shared_ptr<Preparation> preparation_for(const RunRequest& request) {
        log_in();
        if (!preparation_ || preparation_->draft.spec.uid != request.uid)
            preparation_ = std::make_shared<Preparation>(request);
        return preparation_;
    }

    Proposal& proposal_for(const RunRequest& request, Freshness freshness = Freshness::recent) {
        if (proposal_ && proposal_->spec().uid == request.uid) return *proposal_;
        return proposal_.emplace(request, preparation_for(request), freshness);
    }

    reply::Provided serve(const op::Provide& asked) {
        if (asked.request) return {preparation_for(*asked.request)->provision.provide(asked.step, notes())};
        log_in();
        const auto run = open_referred(asked.run);
        auto& provision = resuming_[asked.run.directory];
        if (!provision) provision = provision_for_resume(*run, asked.how);
        auto step = asked.step;
        if (step.snapshot.empty()) step.snapshot = run->ledger().terms().copy.snapshot;
        return {provision->provide(step, notes())};
    }

    reply::Modules serve(const op::Modules& asked) {
        log_in();
        const auto layers = layers_for(asked.setup);
        const auto usual = tool_orders(asked.setup, layers.all);
        Toolbox toolbox(
            task_environment(layers.all),
            {.state = usual.state, .patience = usual.patience, .login_environment = usual.login_environment});
        auto* search = toolbox.search();
        if (search == nullptr) throw bad_input(asked.setup.cluster + " has no module system", "--on CLUSTER");
        return {search->offers(asked.name, toolbox.environment())};
    }

    reply::Survey serve(const op::Survey& asked) {
        log_in();
        reply::Survey survey{survey_site(asked.setup)};
        prove_workspace(survey.workspace);
        return survey;
    }

    reply::Done serve(const op::Checkup& asked) {
        log_in();
        bool sound = true;
        const Findings report = [&](const Finding& finding) {
            sound &= finding.health != Health::error;
            tell(finding);
        };
        check_site(asked.setup, report);
        if (asked.with_job && sound) try_job(asked.setup, report, patience("The job waits: "));
        return {};
    }

    reply::Plan serve(const op::Propose& asked) {
        const auto& proposal = proposal_for(asked.request, asked.rehearse ? Freshness::fresh : Freshness::recent);
        reply::Plan plan{proposal.spec().name,  proposal.directory(), proposal.fingerprint(),
                         proposal.spec().tasks, proposal.notes(),     ancestors_of(proposal.spec())};
        if (!asked.rehearse) return plan;
        plan.workers = proposal.workers();
        plan.first_command = proposal.first_command();
        plan.explanation = proposal.explanation();
        plan.submissions = proposal.submissions();
        if (const auto refusal = proposal.rehearse()) {
            plan.refusal = {refusal->message, refusal->advice};
            plan.could_ask_for_less =
                refusal->objection == Objection::too_many_jobs || refusal->objection == Objection::too_long;
        }
        return plan;
    }

    static reply::Snapshot serve(const op::FindSnapshot& asked) {
        const Snapshots store(asked.store);
        if (store.holds(asked.id)) return {store.path_of(asked.id)};
        return {"", {asked.with_latest ? encode_files(read_files(store.latest() + "/list")) : ""}};
    }

    static reply::Files serve(const op::PrepareSnapshot& asked) {
        const Snapshots store(asked.store);
        const auto wanted =
            store.prepare(decode_files(asked.list.bytes, "the project's list"), asked.known, asked.basis_below);
        return {store.incoming_files(), {encode_files(wanted)}};
    }

    static reply::Snapshot serve(const op::SealSnapshot& asked) {
        const Snapshots store(asked.store);
        return {store.path_of(store.seal(asked.vanished))};
    }

    reply::Progress serve(const op::Submit& asked) {
        auto& proposal = proposal_for(asked.request);
        if (over_ssh_ || proposal.spec().scheduler != "local") note_workspace(parent_of(proposal.directory()));
        auto status = started(proposal.submit(asked.number, asked.shipment, patience_with_scheduler(), notes()));
        proposal_.reset();
        preparation_.reset();
        return {std::move(status)};
    }

    reply::Progress serve(const op::Resume& asked) {
        log_in();
        auto run = open_referred(asked.run);
        const auto since = run->ledger().length;
        resume(*run, asked.how, std::move(resuming_[asked.run.directory]), patience_with_scheduler(), notes());
        return {started(std::move(run)), since};
    }

    reply::Progress serve(const op::Debug& asked) {
        log_in();
        return {started(begin_debugging(*open_referred(asked.run), asked.wish))};
    }

    reply::Notebook serve(const op::Notebook& asked) {
        return {refreshed(asked.run).status(), read_address(asked.run.directory)};
    }

    static reply::Done serve(const op::PutInput& asked) {
        put_input(asked.directory, asked.name, asked.offset, asked.data.bytes);
        return {};
    }

    reply::Progress serve(const op::AddTasks& asked) {
        add_tasks(open(asked.run).watch.run(), asked.add);
        return {refreshed(asked.run).status()};
    }

    reply::Results serve(const op::Results& asked) {
        auto& watch = refreshed(asked.run);
        reply::Results seen{watch.status(), watch.task_states().failed, asked.cursor};
        give_results(watch, seen.cursor, [&](std::uint64_t offset, std::string bytes) {
            tell(notice::Results{offset, {std::move(bytes)}});
        });
        return seen;
    }

    reply::Done serve(const op::NoteCollected& asked) {
        note_collected(open(asked.run).watch.run());
        return {};
    }

    reply::Jobs serve(const op::Jobs& asked) {
        log_in();
        return {asked.id ? jobs_named(asked.setup, *asked.id, asked.cancels) : other_jobs(asked.setup)};
    }

    static void note_trouble(reply::Sighting& sighting, const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& error) {
            sighting = {{}, Complaint{error.what(), error.next_step()}, dynamic_cast<const Purged*>(&error) != nullptr};
        }
    }

    // All are opened before any is refreshed, so that one listing serves them all.
    reply::Sightings serve(const op::Look& asked) {
        reply::Sightings seen{std::vector<reply::Sighting>(asked.runs.size())};
        std::vector<std::size_t> wanted;
        for (std::size_t i = 0; i < asked.runs.size(); ++i) {
            note_trouble(seen.runs[i], [&] {
                const auto& run = asked.runs[i];
                if (i < asked.wanted_if_ended || !open(run).watch.is_over()) {
                    open(run);
                    wanted.push_back(i);
                } else {
                    opened_.erase(run.directory);
                }
            });
        }
        for (const auto i : wanted) {
            note_trouble(seen.runs[i], [&] { seen.runs[i].status = refreshed(asked.runs[i]).status(); });
        }
        if (asked.search) seen.found = find_runs(*asked.search);
        return seen;
    }

    reply::Progress serve(const op::Follow& asked) {
        if (!asked.cursor) return {refreshed(asked.run).status()};
        auto& table = table_of(asked.run);
        reply::Progress progress{.status = table.watch().status(), .cursor = *asked.cursor};
        progress.all_shown = follow_logs(
            table, select_tasks(table, false, asked.task), asked.since, progress.cursor,
            [&](Stream stream, std::string_view bytes) { tell(notice::Output{0, stream, {std::string(bytes)}}); });
        return progress;
    }

    reply::Done serve(const op::Tasks& asked) {
        auto& table = table_of(asked.run);
        const auto tasks = select_tasks(table, asked.failed_only, asked.task);
        for (auto task = tasks.after(0); task; task = tasks.after(*task)) tell(row_of(table, *task));
        return {};
    }

    reply::Tail serve(const op::Tail& asked) {
        auto& table = table_of(asked.run);
        const auto task = select_tasks(table, false, asked.task).front();
        return {row_of(table, task), tail_of(table, task, asked.attempt, asked.from)};
    }

    reply::TaskMap serve(const op::TaskMap& asked) {
        const auto& watch = refreshed(asked.run);
        return {watch.run().ledger().tasks, watch.task_states()};
    }

    reply::Timeline serve(const op::Timeline& asked) { return {calendar_time(), timeline_of(refreshed(asked.run))}; }
    reply::FailureGroups serve(const op::FailureGroups& asked) { return {summarise_failures(table_of(asked.run))}; }

    reply::Done serve(const op::Logs& asked) {
        auto& table = table_of(asked.run);
        const auto tasks = select_tasks(table, asked.failed_only, asked.task);
        LogReader reader(table.watch().run());
        for (auto task = tasks.after(0); task; task = tasks.after(*task)) {
            const auto attempts = table.speaking_attempts(*task);
            if (!attempts.empty()) tell(notice::Output{*task});
            for (const auto& attempt : attempts) {
                reader.read(attempt, 0, [&](Stream stream, std::string_view bytes) {
                    tell(notice::Output{*task, stream, {std::string(bytes)}});
                });
            }
        }
        return {};
    }

    reply::Review serve(const op::Review& asked) {
        auto& watch = refreshed(asked.run);
        const auto& run = watch.run();
        const auto& ledger = run.ledger();
        return {warnings_about(run), complaints_about(watch),
                ledger.succeeded() ? word_on_waste(ledger.used, ledger.terms()) : std::nullopt,
                precedent_from(run.spec, ledger)};
    }

    reply::Estimate serve(const op::Conclude& asked) { return {estimate_from(table_of(asked.run))}; }

    reply::Report serve(const op::Report& asked) {
        if (asked.run) return {report_on_run(table_of(*asked.run))};
        log_in();
        return {report_on_job(asked.setup, asked.job)};
    }

    reply::Capacity serve(const op::Capacity& asked) {
        log_in();
        return {capacity_here(asked.setup, asked.typed)};
    }

    reply::Standing serve(const op::Share& asked) {
        log_in();
        return {standing_here(asked.setup, asked.job)};
    }

    reply::WholeQueue serve(const op::WholeQueue& asked) {
        log_in();
        return {queue_here(asked.setup)};
    }

    reply::Links serve(const op::Links& asked) {
        log_in();
        return {scheduler_for(asked.setup)->gauge()->links()};
    }

    reply::Pulled serve(const op::Accounting& asked) {
        log_in();
        const auto layers = layers_for(asked.setup);
        const auto give = [&](const std::string& name, std::string_view bytes) {
            tell(notice::Log{name, {std::string(bytes)}});
        };
        return {pull_accounting(*scheduler_for(asked.setup)->gauge(),
                                with_variables_expanded(layers.all.text("accounting_log")), asked.orders, give)};
    }

    reply::RunProspect serve(const op::Foresee& asked) {
        auto prospect = prospect_here(proposal_for(asked.request), asked.request.setup);
        if (prospect.task_time == 0) prospect.task_time = asked.request.precedent.value_or(Precedent()).task_time;
        return {prospect};
    }

    reply::Files serve(const op::ListResults& asked) {
        const auto& run = refreshed(asked.run).run();
        const auto results = results_of(run, asked.globs, asked.on_request);
        return {results.folder,    {encode_files(results.files)},
                results.typed_in,  ancestors_of(run.spec),
                results.inherited, results.passed_over};
    }

    reply::Done serve(const op::NoteFetched& asked) {
        note_fetched(open(asked.run).watch.run(), decode_files(asked.list.bytes, "the list of fetched files"));
        return {};
    }

    static reply::Sightings serve(const op::Cancel& asked) {
        reply::Sightings seen;
        for (auto& status : cancel_runs(asked.runs)) seen.runs.push_back({std::move(status)});
        return seen;
    }

    static reply::Expired serve(const op::FindExpired& asked) {
        reply::Expired expired;
        for (const auto& run : asked.runs) {
            const auto expiry = expiry_of(run, asked.age);
            if (expiry != Expiry::kept) expired.numbers.push_back(run.number);
            if (expiry == Expiry::unfetched) expired.unfetched.push_back(run.number);
        }
        return expired;
    }

    static reply::Done serve(const op::CheckCleanable& asked) {
        check_cleanable(asked.runs, asked.force);
        return {};
    }

    static reply::Done serve(const op::Remove& asked) {
        remove_run(asked.run.directory);
        return {};
    }

    bool over_ssh_;
    bool lacks_login_;
    const Listener* tell_ = nullptr;
    std::map<std::string, std::unique_ptr<Opened>> opened_;
    std::shared_ptr<Preparation> preparation_;
    std::optional<Proposal> proposal_;
    std::map<std::string, std::unique_ptr<Provision>> resuming_;
};

}  // namespace

std::unique_ptr<Machine> make_server(bool over_ssh) { return std::make_unique<Server>(over_ssh); }

}  // namespace ferry
