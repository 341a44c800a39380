#include "plan/packing.hpp"

#include <limits>

#include "plan/lessons.hpp"
#include "plan/tunables.hpp"

namespace ferry {
namespace {

using Count = std::uint64_t;
constexpr Count kNoLimit = std::numeric_limits<std::uint32_t>::max();

Count or_no_limit(Count limit) { return limit == 0 ? kNoLimit : limit; }
Count less(Count amount, Count taken) { return amount - std::min(amount, taken); }

// The tasks that ask the same of a worker, and the jobs that were submitted for them.
struct Demand {
    RangeSet open;
    Count held = 0;
    Count slots = 0;  // of the jobs that can be counted on
    std::vector<const Seat*> waiting;
};

class WorkerPacker {
public:
    WorkerPacker(const Ledger& ledger, unsigned other_jobs)
        : ledger_(ledger), terms_(ledger.terms()), site_(ledger.site()) {
        const Count helpers = tunable::kSpareJobs + terms_.mail_on.size();
        const Count rounds = site_.rules.jobs_can_submit ? 1 : 1 + tunable::kSpareRounds;
        site_room_ = std::max<Count>(1, less(or_no_limit(site_.max_jobs), other_jobs + helpers) / rounds);
        site_room_ = std::min<Count>(site_room_, ledger.epoch.worker_cap.value_or(kNoLimit));
        budget_left_ = terms_.budget * tunable::kBudgetForJobs - ledger.billed;
        for (const auto& lane : ledger.open.lanes()) {
            demands_[ledger.raised_fit(lane.needs)].open += lane.tasks;
        }
        for (const auto& seat : ledger.seats) {
            if (ledger.is_worker(seat)) count_in(seat);
        }
    }

    Packing pack() {
        for (const auto& [fit, demand] : demands_) shed_surplus(fit, demand);
        // The largest first: its workers can also run the smaller tasks.
        for (auto entry = demands_.rbegin(); entry != demands_.rend(); ++entry) order(entry->first, entry->second);
        return std::move(packing_);
    }

private:
    void count_in(const Seat& seat) {
        const auto& shape = ledger_.intent_of(seat).shape;
        const Count slots = seat.joined() ? seat.slots : shape.slots;
        ++jobs_;
        slots_ += slots;
        budget_left_ -= shape.time * shape.cpus;
        if (seat.overdue) return;
        auto& demand = demands_[shape.fit];
        for (const auto& claim : seat.held) demand.held += claim.lane.tasks.size();
        demand.slots += slots;
        if (!seat.joined()) demand.waiting.push_back(&seat);
    }

    [[nodiscard]] Count slots_wanted(const Fit& fit, const Demand& demand) const {
        const auto tasks = demand.open.size() + demand.held;
        // Tasks that are added one by one are each waited for, and their workers stay for the next.
        if (site_.embedded || terms_.linger > 0) return tasks;
        const auto each = expected_time(ledger_, fit);
        if (!each) return std::min<Count>(tasks, tunable::kFirstWorkers * (terms_.whole_node ? node_slots(fit) : 1));
        const auto per_job = std::clamp(std::ceil(site_.min_job_time / std::max(*each, 1e-6)), 1.0, double{kMaxTasks});
        return std::max<Count>(1, tasks / static_cast<Count>(per_job));
    }

    // Jobs keep their place in the queue while they may still be of use.
    void shed_surplus(const Fit& fit, const Demand& demand) {
        if (ledger_.awaits_tasks()) return;
        const auto useful = std::max<Count>(2 * slots_wanted(fit, demand), tunable::kFirstWorkers);
        auto slots = demand.slots;
        for (auto waiting = demand.waiting.size(); waiting > 0; --waiting) {
            const auto& seat = *demand.waiting[waiting - 1];
            const auto width = ledger_.intent_of(seat).shape.slots;
            if (waiting <= demand.open.size() && slots - width < useful) return;
            packing_.surplus.push_back(seat.id);
            slots -= width;
        }
    }

    [[nodiscard]] Count node_slots(const Fit& fit) const {
        const auto& node = site_.common_node;
        const auto headroom = site_.embedded ? 0 : tunable::kWorkerHeadroom;
        const auto by_memory = fit.memory == 0 ? kNoLimit : less(node.memory, headroom) / fit.memory;
        // Where a node's GPUs are not known, only the user can say that several tasks fit.
        const bool is_users_risk = site_.node_gpus == 0 && terms_.parallel != 0 && terms_.workers != 0;
        const auto by_gpus = terms_.gpus == 0 || is_users_risk ? kNoLimit : site_.node_gpus / terms_.gpus;
        return std::max<Count>(1, std::min<Count>({node.cpus / terms_.task_cpus(), by_memory, by_gpus}));
    }

    [[nodiscard]] Count width_for(const Fit& fit, Count wanted) const {
        // Only a worker shares out devices, so on one machine one worker has them all.
        if (site_.embedded && terms_.gpus > 0 && terms_.spread.ranks == 0) return std::min(node_slots(fit), wanted);
        if (fit.alone || site_.embedded || terms_.spread.ranks > 0) return 1;
        if (terms_.whole_node) return std::min(node_slots(fit), or_no_limit(terms_.parallel));
        const auto for_site =
            std::min<Count>(divide_up(wanted, std::max<Count>(site_room_, 1)), tunable::kWidestWorker);
        const bool both_typed = terms_.parallel != 0 && terms_.workers != 0;
        const auto for_user = both_typed ? divide_up<Count>(wanted, terms_.workers) : 1;
        return std::clamp<Count>(std::max(for_site, for_user), 1, node_slots(fit));
    }

    [[nodiscard]] Shape shape_for(const Fit& fit, Count width) const {
        Shape shape{.fit = fit,
                    .slots = static_cast<unsigned>(width),
                    .cpus = static_cast<unsigned>(width * terms_.task_cpus()),
                    .memory = width * fit.memory};
        if (site_.embedded) return shape;
        const auto nodes = terms_.task_nodes();
        if (shape.memory != 0) shape.memory += nodes * tunable::kWorkerHeadroom;
        // Headroom must not push a job off the nodes that its tasks fit.
        for (const auto& node : {site_.common_node, site_.largest_node}) {
            if (width * fit.memory <= nodes * node.memory) shape.memory = std::min(shape.memory, nodes * node.memory);
        }
        shape.whole_node = terms_.whole_node;
        if (shape.whole_node) shape.cpus = std::max(shape.cpus, nodes * site_.common_node.cpus);
        return shape;
    }

    [[nodiscard]] Seconds longest_job() const {
        return ledger_.epoch.time_cap.value_or(site_.max_job_time > 0 ? site_.max_job_time : 365 * kDay);
    }

    [[nodiscard]] Seconds job_time(const Fit& fit, Count tasks_each, Count all_slots) const {
        if (site_.embedded) return 0;
        const auto pace = std::max(expected_time(ledger_, fit).value_or(0), terms_.stagger * all_slots);
        const auto one_task = terms_.time.typed ? fit.time : std::min(fit.time, site_.min_job_time);
        const bool is_foreseen = is_timed(ledger_) && terms_.linger == 0 && !terms_.checkpoint;
        const auto last_task = is_foreseen ? time_needed(ledger_, fit) : fit.time;
        const auto all_tasks = (tasks_each - 1) * pace * tunable::kTimeSlack + last_task;
        const auto chosen = std::min(
            {all_tasks, tunable::kLongestChosenJob, site_.usual_queue_time > 0 ? site_.usual_queue_time : all_tasks});
        const auto work = std::max({one_task, last_task, chosen});
        auto time = std::ceil((work + tunable::kJobMargin + site_.cache_time) / kMinute) * kMinute;
        for (const auto step : site_.queue_times) {
            if (work <= step) time = std::min(time, step);
        }
        return std::min(std::max(time, site_.rules.shortest_job), longest_job());
    }

    // Shortens the jobs, then drops some, until the most that they can be billed is within the budget.
    void fit_budget(Order& order) {
        auto& shape = order.shape;
        const Seconds grain = site_.embedded ? 1 : kMinute;
        const auto rounded = [&](Seconds time) { return std::floor(time / grain) * grain; };
        const auto available = std::max(budget_left_, 0.0) / shape.cpus;
        const auto margin = site_.embedded ? 2 * grain : tunable::kJobMargin;
        auto least = std::ceil((time_needed(ledger_, shape.fit) + margin) / grain) * grain;
        if (shape.time > 0) least = std::min(least, shape.time);
        const auto even_share = std::max(least, rounded(available / order.count));
        shape.time = shape.time > 0 ? std::min(shape.time, even_share) : even_share;
        const auto affordable = static_cast<unsigned>(std::min<double>(order.count, available / shape.time));
        if (affordable < order.count) order.capped_by = "--budget";
        order.count = affordable;
        // A limit is only a bound, so until a task has been timed, what is left may well be enough.
        if (order.count == 0 && jobs_ == 0 && ledger_.epoch.timing.count == 0 && available >= grain) {
            order.count = shape.fit.whole_time ? 0 : 1;
            shape.time = rounded(available);
        }
        packing_.over_budget |= order.count == 0;
        budget_left_ -= order.count * shape.time * shape.cpus;
    }

    void order(const Fit& fit, const Demand& demand) {
        if (demand.open.empty()) return;
        if (fit.whole_time && !site_.embedded && fit.time > longest_job()) {
            packing_.unfit += demand.open;
            return;
        }
        const auto wanted = std::min(slots_wanted(fit, demand), or_no_limit(terms_.parallel));
        const auto width = width_for(fit, wanted);
        const auto unserved = less(demand.open.size(), demand.waiting.size() * width);
        auto count = divide_up(std::min(less(wanted, demand.slots), unserved), width);
        Order order{.shape = shape_for(fit, width)};
        const std::pair<Count, const char*> caps[] = {
            {divide_up(less(or_no_limit(terms_.parallel), slots_), width), "-j"},
            {less(or_no_limit(terms_.workers), jobs_), "--workers"},
            {less(site_room_, jobs_), "the site's job limit"},
            {site_.embedded && terms_.gpus > 0 ? less(1, jobs_) : kNoLimit, "this machine's GPUs"},
            {site_.embedded ? less(node_slots(fit), jobs_) : kNoLimit, "this machine's cores and memory"}};
        if (wanted == terms_.parallel) order.capped_by = "-j";
        for (const auto& [cap, name] : caps) {
            if (cap < count) order.capped_by = name;
            count = std::min(count, cap);
        }
        const bool trifle = !site_.embedded && count * width < tunable::kWorthGrowing * demand.slots;
        if (count == 0 || (trifle && !ledger_.epoch.lost_a_job)) return;

        const auto all_slots = demand.slots + count * width;
        order.count = static_cast<unsigned>(count);
        order.tasks_each = divide_up(demand.open.size() + demand.held, all_slots);
        order.shape.time = job_time(fit, order.tasks_each, all_slots);
        if (terms_.budget > 0) fit_budget(order);
        jobs_ += order.count;
        slots_ += order.count * width;
        for (Count left = order.count; left > 0; left -= order.count) {
            order.count = static_cast<unsigned>(std::min(left, or_no_limit(site_.max_array)));
            packing_.orders.push_back(order);
        }
    }

    const Ledger& ledger_;
    const Terms& terms_;
    const Site& site_;
    std::map<Fit, Demand> demands_;
    Count site_room_ = 0;
    Count jobs_ = 0;
    Count slots_ = 0;
    double budget_left_ = 0;
    Packing packing_;
};

}  // namespace

Packing pack(const Ledger& ledger, unsigned other_jobs) { return WorkerPacker(ledger, other_jobs).pack(); }

}  // namespace ferry
