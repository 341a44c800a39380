// One simulation: the real worker, closer and repair code, between a lagging disk and a faulty cluster.
#pragma once

#include <map>
#include <set>

#include "repair/repairer.hpp"
#include "sim/faulty_cluster.hpp"

namespace ferry::sim {

// What really happened to a task, whatever ferry believes.
struct TaskStory {
    unsigned starts = 0;
    unsigned successes = 0;
    unsigned interruptions = 0;
    bool met_bad_node = false;
    std::map<unsigned, Seconds> checkpoints{{0, 0}};  // how far each that is still kept had come
};

// How many tasks a worker runs at this moment.
struct Census {
    const SimJob* job = nullptr;
    std::size_t tasks = 0;
};

struct SimRun {
    Spec spec;
    Terms terms;
    std::string path;
    std::vector<TaskTruth> truth;
    std::vector<TaskStory> stories;
    std::set<EntryNumber> cut_off_workers;
    std::vector<const Census*> runners;
    TaskId added = 0;
    unsigned epochs = 1;
    unsigned notifications = 0;
    bool cancelled = false;
    bool refused = false;
    Seconds task_seconds = 0;
};

class World final : private Clock {
public:
    World(Scenario scenario, std::uint64_t seed);
    ~World() override { fibers_.kill_all(); }

    // Runs until nothing moves. False if something still does after a month.
    bool play();
    void complain(std::string fault) { faults_.push_back(std::move(fault)); }

    [[nodiscard]] const Strings& faults() const { return faults_; }
    [[nodiscard]] const Scenario& scenario() const { return scenario_; }
    [[nodiscard]] const std::deque<SimRun>& runs() const { return runs_; }
    [[nodiscard]] const FaultyCluster& cluster() const { return cluster_; }
    LaggingDisk& disk() { return disk_; }
    Fibers& fibers() { return fibers_; }
    Clock& clock() { return *this; }

private:
    class SimErrands;
    Seconds now() override { return host_time(fibers_); }
    std::string name() override { return fibers_.self().host; }
    void sleep(Seconds span) override { fibers_.sleep(span); }
    std::uint64_t random() override { return dice_.any(); }

    std::unique_ptr<RunHandle> open(SimRun& run);
    void submit(SimRun& run, bool blocked);
    void serve(SimJob& job, const JobIdentity& self);
    void serve_as_worker(SimRun& run, RunHandle& handle, SimJob& job, SeatId seat, const JobIdentity& self);
    void command(const std::function<void()>& body);
    void meddle(SimRun& run);
    void feed(SimRun& run);
    void attend();

    Scenario scenario_;
    Dice dice_;
    Fibers fibers_;
    LaggingDisk disk_;
    FaultyCluster cluster_;
    std::deque<SimRun> runs_;
    std::array<std::unordered_map<std::string, std::optional<LogEntry>>, 2> decoded_;
    Strings faults_;
};

// The invariants, checked once the world is still. Returns all that are broken.
Strings check(World& world);
// Plays and checks one seed.
Strings simulate(std::uint64_t seed, bool print_log = false);

}  // namespace ferry::sim
