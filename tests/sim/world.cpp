#include "sim/world.hpp"

#include "repair/duties.hpp"
#include "sim/timed_runner.hpp"
#include "util/error.hpp"
#include "worker/worker.hpp"

namespace ferry::sim {

class World::SimErrands final : public Errands {
public:
    SimErrands(World& world, SimRun& run) : world_(world), run_(run) {}
    void notify(const Ledger& /*ledger*/) override { ++run_.notifications; }
    void tend_dependants() override {
        if (world_.runs_.size() > 1 && &run_ == &world_.runs_[0]) tend(world_.runs_[1], false);
    }
    void tend_parents() override {
        if (&run_ != &world_.runs_[0]) tend(world_.runs_[0], true);
    }

private:
    void tend(SimRun& other, bool with_listing) {
        const auto handle = world_.open(other);
        if (!other.refused) tend_neighbour(*handle, with_listing);
    }

    World& world_;
    SimRun& run_;
};

World::World(Scenario scenario, std::uint64_t seed)
    : scenario_(std::move(scenario)),
      dice_(seed),
      disk_(fibers_, dice_, scenario_),
      cluster_(fibers_, dice_, scenario_, disk_, [this](SimJob& job, const JobIdentity& self) { serve(job, self); }) {}

std::unique_ptr<RunHandle> World::open(SimRun& run) {
    const RunDirectory directory(disk_, run.path);
    const auto decode = [this](std::string_view bytes, bool with_ledger, const std::string& name) {
        auto& known = decoded_[with_ledger ? 1 : 0][name];
        if (!known && !bytes.empty()) known = decode_entry(bytes, with_ledger, name);
        return bytes.empty() ? std::nullopt : known;
    };
    auto handle = std::make_unique<RunHandle>(RunHandle{directory, run.spec, ClaimLog(directory, *this, decode), this,
                                                        cluster_.client(), std::make_unique<SimErrands>(*this, run)});
    handle->in_job = fibers_.self().host != "login";
    handle->log.catch_up();
    return handle;
}

void World::submit(SimRun& run, bool blocked) {
    run.spec.uid = run.path;
    run.spec.tasks = run.terms.linger > 0 ? 1 : static_cast<TaskId>(run.truth.size());
    run.stories.resize(run.truth.size());
    for (const auto* name : {"", "/log", "/spare"}) disk_.plant(run.path + name);
    const auto handle = open(run);
    handle->log.append(event::Begin{run.terms, run.spec.tasks, blocked});
    fibers_.self().may_crash = scenario_.attended;
    const auto refusal = launch(*handle);
    fibers_.self().may_crash = false;
    if (!refusal) return;
    // `ferry run` would remove the run. Here it is stopped, so that its jobs can be accounted for.
    run.refused = true;
    while (!stop_and_wait(*handle, {StopReason::refused}, kHour)) {}
}

void World::serve(SimJob& job, const JobIdentity& self) {
    auto& run = *std::ranges::find(runs_, job.directory, &SimRun::path);
    try {
        const auto handle = open(run);
        handle->log.await(job.job.seat.batch);
        if (job.intent.role == Role::worker) return serve_as_worker(run, *handle, job, job.job.seat, self);
        if (!job.intent.is_spare()) return serve_as_closer(*handle, job.job.seat, self);
        if (const auto seat = serve_as_spare(*handle, job.job.seat, self)) {
            job.intent.role = Role::worker;  // so that it is struck, and audited, as one
            serve_as_worker(run, *handle, job, *seat, self);
        }
    } catch (const Error& error) {
        complain(std::string("a job gave up: ") + error.what());
    }
}

void World::serve_as_worker(SimRun& run, RunHandle& handle, SimJob& job, SeatId seat, const JobIdentity& self) {
    Repairer judge(handle);
    Process* child = nullptr;
    const auto repair_soon = [&](bool call_roll) {
        if ((child != nullptr && !child->ended) || (!call_roll && !judge.has_work() && runs_.size() == 1)) return;
        child = &fibers_.start(self.host, [this, &run, call_roll] { tend_meanwhile(*open(run), call_roll); });
        child->may_crash = true;
    };
    const auto* parent = &run == &runs_[0] ? nullptr : &runs_[0];
    const auto make_runner = [&](EntryNumber id, unsigned /*slots*/) {
        return make_timed_runner(*this, run, parent, job, id);
    };
    Worker worker(handle, seat, self, {make_runner, repair_soon}, now() - (fibers_.now() - job.started));
    try {
        if (!worker.join()) return;
        worker.work();
        tend_after_leaving(handle, worker.was_signalled());
        while (child != nullptr && !child->ended) fibers_.sleep(0.1);
    } catch (const Killed&) {
        if (child != nullptr) fibers_.kill(*child);
        throw;
    }
}

// A ferry command on the login node, which may die at any write.
void World::command(const std::function<void()>& body) {
    auto& process = fibers_.start("login", [&] {
        try {
            body();
        } catch (const Error& error) {
            complain(std::string("a command gave up: ") + error.what());
        }
    });
    while (!process.ended) fibers_.sleep(0.5);
}

void World::meddle(SimRun& run) {
    fibers_.self().may_crash = true;
    const auto handle = open(run);
    const auto& ledger = handle->ledger();
    if (ledger.epoch.closed) {
        if (ledger.succeeded() || run.epochs > 2 || run.refused || run.terms.linger > 0) return;
        disk_.remove(run.path + "/full");
        ++run.epochs;
        auto terms = run.terms;
        if (&run != &runs_[0]) terms.parents_seen = {open(runs_[0])->ledger().length};
        handle->log.append(event::Begin{terms, run.spec.tasks});
        launch(*handle);
    } else if (ledger.ended() || dice_.chance(0.1)) {
        run.cancelled |= !ledger.ended();
        stop_and_wait(*handle, {}, 5 * kMinute);
    } else {
        Repairer repairer(*handle);
        repairer.list(now());
        repairer.tend();
    }
}

// Some tasks come just as the workers give up waiting.
void World::feed(SimRun& run) {
    for (bool is_open = !run.refused; is_open && run.added + 1 < run.truth.size();) {
        fibers_.sleep(dice_.chance(0.2) ? dice_.between(0, 2 * run.terms.linger) : 0);
        command([&] {
            const auto handle = open(run);
            const event::Add add{run.added + 2, run.added + 2 == run.truth.size() && dice_.chance(0.5)};
            handle->log.transact([&](const Ledger& ledger) { return ledger.accepts_tasks() ? Events{add} : Events(); });
            is_open = handle->ledger().tasks == add.last;
            run.added += is_open ? 1 : 0;
            Repairer(*handle).tend();
        });
    }
}

// Where no closer can run, each dead worker takes a few looks to replace, so the user never stays away long.
void World::attend() {
    for (Seconds pause = 10;; pause = std::min(1.3 * pause, 6 * kHour)) {
        fibers_.sleep(dice_.between(0, pause));
        for (auto& run : runs_) command([&] { meddle(run); });
        fibers_.sleep(scenario_.terms.site.cache_time);
        if (std::ranges::all_of(runs_, [&](SimRun& run) { return open(run)->ledger().epoch.closed; })) return;
    }
}

bool World::play() {
    fibers_.start("login", [this] {
        command([&] {
            submit(runs_.emplace_back(SimRun{.terms = scenario_.terms, .path = "a", .truth = scenario_.tasks}), false);
        });
        if (scenario_.dependant) {
            SimRun child{.spec = {.dependencies = {{*scenario_.dependant, 1, "a"}}},
                         .terms = scenario_.terms,
                         .path = "b",
                         .truth = std::vector<TaskTruth>(scenario_.tasks.size(), {.seconds = 0.1})};
            command([&] { submit(runs_.emplace_back(std::move(child)), true); });
        }
        if (scenario_.terms.linger > 0) feed(runs_[0]);
        if (scenario_.attended) attend();
    });
    return fibers_.run(30 * kDay);
}

}  // namespace ferry::sim
