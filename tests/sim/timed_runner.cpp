#include "sim/timed_runner.hpp"

#include <fmt/core.h>

#include "worker/stretch.hpp"

namespace ferry::sim {
namespace {

class TimedRunner final : public Runner {
public:
    TimedRunner(World& world, SimRun& run, const SimRun* parent, const SimJob& job, EntryNumber worker)
        : world_(world),
          fibers_(world.fibers()),
          process_(fibers_.self()),
          run_(run),
          parent_(parent),
          job_(job),
          worker_(worker) {}
    TimedRunner(const TimedRunner&) = delete;
    TimedRunner& operator=(const TimedRunner&) = delete;

    ~TimedRunner() override {
        for (const auto& task : running_) ++story_of(task.result.attempt).interruptions;
        std::erase(run_.runners, &census_);
        if (job_.cut_off) run_.cut_off_workers.insert(worker_);
    }

    void start(const Attempt& attempt, const Bounds& bounds) override {
        const auto& truth = run_.truth.at(attempt.task - 1);
        auto& story = story_of(attempt);
        Running task{{.attempt = attempt, .seconds = truth.seconds}, fibers_.now()};
        auto& result = task.result;
        if (truth.temper == Temper::fails || (truth.temper == Temper::fails_once && story.starts == 0)) {
            result.outcome = Outcome::exit;
        }
        if (run_.terms.checkpoint) begin_stretch(task, bounds);
        if (truth.memory > bounds.memory) result = {attempt, Outcome::out_of_memory, 0, 0, result.seconds / 4};
        if (bounds.time > 0 && result.seconds > bounds.time) result = {attempt, bounds.when_late, 0, 0, bounds.time};
        task.kills_worker = truth.temper == Temper::kills_worker && result.outcome != Outcome::paused;
        if (world_.scenario().faults.bad_node && process_.host == kBadNode) {
            task = {{attempt, Outcome::exit, 0, 0, 0.01}, fibers_.now()};
            story.met_bad_node = true;
        }
        ++story.starts;
        running_.push_back(task);
        if (std::ranges::count(run_.runners, &census_) == 0) run_.runners.push_back(&census_);
        census_.tasks = running_.size();
        if (!job_.cut_off) check_start(attempt, bounds);
    }

    std::vector<Result> wait(Seconds at_most) override {
        for (const auto& task : running_) {
            at_most = std::min(at_most, task.started + task.result.seconds - fibers_.now());
        }
        process_.listens = true;
        fibers_.sleep(told_to_stop() && !interrupted_ ? 0 : at_most);
        process_.listens = false;
        const auto is_over = [&](const Running& task) { return task.started + task.result.seconds <= fibers_.now(); };
        if (std::ranges::any_of(running_, [&](const Running& task) { return is_over(task) && task.kills_worker; })) {
            throw Killed();
        }
        std::vector<Result> results;
        for (const auto& task : running_) {
            if (!is_over(task)) continue;
            note_end(results.emplace_back(task.result));
            if (task.result.outcome == Outcome::paused) story_of(task.result.attempt).checkpoints.insert(task.saves);
        }
        std::erase_if(running_, is_over);
        census_.tasks = running_.size();
        return results;
    }

    void interrupt() override {
        interrupted_ = true;
        for (auto& task : running_) {
            task = {{task.result.attempt, Outcome::interrupted, 0, 0, fibers_.now() - task.started}, task.started};
        }
    }

    [[nodiscard]] bool told_to_stop() const override { return process_.terminated; }
    [[nodiscard]] bool told_to_yield() const override { return false; }
    [[nodiscard]] Seconds suspended() const override { return 0; }
    [[nodiscard]] Bytes resident() const override { return 0; }
    [[nodiscard]] std::uint64_t output_length() const override { return 0; }
    void sync_output() override {}

private:
    struct Running {
        Result result;
        Seconds started = 0;
        bool kills_worker = false;
        std::pair<unsigned, Seconds> saves;
    };

    TaskStory& story_of(const Attempt& attempt) { return run_.stories[attempt.task - 1]; }

    // As with DMTCP: it goes on from the checkpoint that it is told of, and the others are removed.
    void begin_stretch(Running& task, const Bounds& bounds) {
        auto& result = task.result;
        auto& kept = story_of(result.attempt).checkpoints;
        const auto last = kept.find(bounds.checkpoints);
        if (last == kept.end()) {
            if (!job_.cut_off) world_.complain("no loss: a task was sent back to a checkpoint that is gone");
            return;
        }
        const auto reached = last->second;
        if (!job_.cut_off) kept = {{bounds.checkpoints, reached}};
        result.seconds -= reached;
        const auto stretch = warning_time(run_.terms, bounds.time).value_or(result.seconds);
        if (result.seconds <= stretch) return;
        result = {result.attempt, Outcome::paused, 0, 0, stretch};
        task.saves = {bounds.checkpoints + 1, reached + stretch};
    }

    void note_end(const Result& result) {
        auto& story = story_of(result.attempt);
        story.successes += result.outcome == Outcome::done ? 1 : 0;
        story.interruptions += result.outcome == Outcome::interrupted ? 1 : 0;
        run_.task_seconds += result.seconds;
    }

    void check_start(const Attempt& attempt, const Bounds& bounds) {
        const auto& terms = run_.terms;
        std::size_t tasks = 0;
        std::size_t workers = 0;
        for (const auto* other : run_.runners) {
            tasks += other->job->cut_off ? 0 : other->tasks;
            workers += other->job->cut_off || other->tasks == 0 ? 0 : 1;
        }
        if (terms.parallel > 0 && tasks > terms.parallel) {
            world_.complain(fmt::format("limits: {} tasks run at once", tasks));
        }
        if (terms.workers > 0 && workers > terms.workers) {
            world_.complain(fmt::format("limits: {} jobs work at once", workers));
        }
        if (bounds.memory > terms.memory.ceiling || bounds.time > terms.time.ceiling) {
            world_.complain("limits: a task was given more than its ceiling");
        }
        const auto& asked = job_.intent.shape;
        const auto granted = std::max(asked.memory, asked.whole_node ? terms.site.common_node.memory : 0);
        if (bounds.memory * running_.size() > granted) {
            world_.complain("limits: a job's memory is overbooked");
        }
        if (parent_ == nullptr || world_.scenario().dependant == After::any) return;
        const auto unmet = [](const TaskStory& story) { return story.successes == 0; };
        if (world_.scenario().dependant == After::each ? unmet(parent_->stories[attempt.task - 1])
                                                       : std::ranges::any_of(parent_->stories, unmet)) {
            world_.complain("order: a task started before what it waits for had succeeded");
        }
    }

    World& world_;
    Fibers& fibers_;
    Process& process_;
    SimRun& run_;
    const SimRun* parent_;
    const SimJob& job_;
    EntryNumber worker_;
    Census census_{&job_};
    std::vector<Running> running_;
    bool interrupted_ = false;
};

}  // namespace

std::unique_ptr<Runner> make_timed_runner(World& world, SimRun& run, const SimRun* parent, const SimJob& job,
                                          EntryNumber worker) {
    return std::make_unique<TimedRunner>(world, run, parent, job, worker);
}

}  // namespace ferry::sim
