#include "service/outlook.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "service/other_jobs.hpp"

namespace ferry {
namespace {

// Each is a question to the scheduler.
constexpr std::size_t kMostForecasts = 8;
constexpr std::size_t kMostTries = 24;
constexpr std::size_t kMostWaiters = 3;

constexpr std::size_t kMostListed = 2000;

std::optional<Ask> ask_from(const Setup& setup, const Choices& typed) {
    if (typed.empty()) return {};
    const Settings wanted(typed);
    const auto layers = layers_for(setup, typed);
    const auto nodes = std::max(wanted.count("nodes"), 1U);
    const auto gpus = wanted.text("gpus").empty() ? GpuWish() : read_gpus(wanted.text("gpus"));
    return Ask{wanted.count("cpus", 1) * divide_up(std::max(wanted.count("ranks"), 1U), nodes),
               divide_up<Bytes>(static_cast<Bytes>(wanted.amount("mem").value_or(0)), nodes),
               divide_up(gpus.count, nodes),
               gpus.type.empty() && gpus.count > 0 ? layers.all.text("gpu_type") : gpus.type,
               nodes,
               wanted.amount("time").value_or(0),
               wanted.text("queue"),
               layers.all.text("account")};
}

void add_forecasts(Gauge& gauge, const Ask& ask, Capacity& capacity) {
    std::vector<Stock*> possible;
    for (auto& stock : capacity.queues) {
        if (stock.obstacle.empty()) possible.push_back(&stock);
    }
    if (possible.empty()) return;
    const auto chosen = gauge.foresee(ask);
    capacity.all.starts_in = chosen.starts_in;
    capacity.all.queue.name = chosen.queue;
    std::ranges::stable_sort(possible, std::greater<>(), &Stock::room);
    std::size_t foreseen = 0;
    std::uint64_t room = 0;
    for (std::size_t asked = 0; auto* stock : possible) {
        if (foreseen == kMostForecasts || asked++ == kMostTries) {
            if (foreseen > 0)
                capacity.unknown.emplace_back("A queue with no start time was not asked if it takes you.");
            return;
        }
        auto there = ask;
        there.queue = stock->queue.name;
        const auto forecast = chosen.queue == there.queue ? chosen : gauge.foresee(there);
        // A site may route a job whatever queue it names.
        if (forecast.queue.empty() || forecast.queue == there.queue) stock->starts_in = forecast.starts_in;
        foreseen += forecast.starts_in >= 0 ? 1 : 0;
        stock->obstacle = forecast.refusal;
        room += forecast.refusal.empty() ? stock->room : 0;
    }
    capacity.all.room = std::min(capacity.all.room, room);
    if (foreseen == 0) capacity.all.obstacle = chosen.refusal;
}

Ask ask_for(const JobRequest& request) {
    const auto size = request.geometry();
    const auto& terms = *request.terms;
    return {size.cpus,       terms.site.rules.memory_option ? size.memory : 0,
            size.gpus,       terms.gpu_type,
            size.nodes,      request.time(),
            request.queue(), terms.account};
}

// Tries the accounts from the best priority down, and keeps the first of those that would start soonest.
Forecast choose_account(Gauge& gauge, Ask& ask, RunProspect& prospect) {
    const auto shares = gauge.shares();
    auto accounts = shares.are_accounts ? best_first(shares.own) : std::vector<Share>();
    accounts.resize(std::min(accounts.size(), kMostForecasts));
    if (accounts.size() < 2) return gauge.foresee(ask);
    std::optional<Forecast> best;
    auto trial = ask;
    for (const auto& account : accounts) {
        trial.account = account.name;
        const auto forecast = gauge.foresee(trial);
        const bool is_sooner = !best || (forecast.starts_in >= 0 && forecast.starts_in + kMinute < best->starts_in);
        if (!forecast.refusal.empty() || !is_sooner) continue;
        prospect.why_account =
            best ? "it would start sooner"
                 : fmt::format("it has the best priority, {:.2f}, of those that may run it", account.priority);
        prospect.account = ask.account = account.name;
        best = forecast;
    }
    return best.value_or(Forecast());
}

}  // namespace

Capacity capacity_here(const Setup& setup, const Choices& typed) {
    const auto scheduler = scheduler_for(setup);
    const auto gauge = scheduler->gauge();
    auto ask = ask_from(setup, typed);
    const auto load = gauge->load(Jobs::waiting);
    if (ask && load.routes.contains(ask->queue)) ask->queue = load.routes.at(ask->queue);
    auto capacity = capacity_of(load, ask);
    if (ask && setup.scheduler != "local")
        capacity.unknown.emplace_back("Limits on what one user may run at once are not counted.");
    const auto is_asked = [&](const Stock& stock) { return !ask || ask->may_use(stock.queue.name); };
    if (ask && !ask->queue.empty() && std::ranges::none_of(capacity.queues, is_asked))
        throw bad_input("no queue that runs jobs is called " + in_quotes(ask->queue),
                        "ferry capacity, which lists them");
    if (ask) add_forecasts(*gauge, *ask, capacity);
    return capacity;
}

Standing standing_here(const Setup& setup, const std::optional<std::string>& job) {
    const auto scheduler = scheduler_for(setup);
    const auto gauge = scheduler->gauge();
    const auto load = gauge->load(Jobs::all);
    const auto shares = gauge->shares();
    Standing standing{best_first(shares.own), shares.are_accounts, shares.half_life, heaviest_groups(shares, load)};
    standing.unknown = shares.unknown;
    const bool is_listed = job && std::ranges::count(load.jobs, *job, &QueuedJob::id) > 0;
    for (const auto& queued : load.jobs) {
        const bool is_wanted = is_listed ? queued.id == *job
                               : job     ? array_id_of(queued.id) == array_id_of(*job)
                                         : queued.user == load.user && queued.state == JobState::waiting;
        if (!is_wanted || queued.state >= JobState::running) continue;
        standing.waiting_jobs += queued.count;
        const auto is_alike = [&](const Waiter& known) { return array_id_of(known.id) == array_id_of(queued.id); };
        if (standing.waiters.size() == kMostWaiters || std::ranges::any_of(standing.waiters, is_alike)) continue;
        standing.waiters.push_back(waiter_for(queued, load));
        if (queued.state == JobState::waiting) standing.waiters.back().details = gauge->explain(queued);
    }
    return standing;
}

RunProspect prospect_here(const Proposal& proposal, const Setup& setup) {
    const auto scheduler = scheduler_for(setup);
    const auto gauge = scheduler->gauge();
    const auto requests = proposal.first_requests();
    auto request = requests.at(0);
    auto terms = *request.terms;
    RunProspect prospect{.tasks = request.spec->tasks, .task_time = terms.remembered_task_time};
    if (terms.time.typed || terms.time.second > 0) prospect.task_limit = terms.time.start;
    auto ask = ask_for(request);
    const bool picks_account = !proposal.names_account() && variable("SBATCH_ACCOUNT").empty();
    const auto forecast = picks_account ? choose_account(*gauge, ask, prospect) : gauge->foresee(ask);
    terms.account = ask.account;
    request.terms = &terms;
    const auto refusal = proposal.rehearse(request);
    if (refusal && refusal->objection != Objection::too_many_jobs) return {.refusal = refusal->message};
    const auto load = gauge->load(Jobs::all);
    if (!forecast.queue.empty()) ask.queue = forecast.queue;
    if (load.routes.contains(ask.queue)) ask.queue = load.routes.at(ask.queue);
    // A run begins with few workers while it knows nothing of its tasks, and then grows.
    const auto slots = std::max(request.intent.shape.slots, 1U);
    std::uint64_t jobs = divide_up<std::uint64_t>(
        terms.parallel > 0 ? std::min(terms.parallel, request.spec->tasks) : prospect.tasks, slots);
    for (const auto limit : {terms.workers, terms.site.max_jobs})
        jobs = limit > 0 ? std::min<std::uint64_t>(jobs, limit) : jobs;
    weigh_load(load, ask, jobs, slots, forecast.starts_in, prospect);
    return prospect;
}

QueueListing queue_here(const Setup& setup) {
    auto load = scheduler_for(setup)->gauge()->load(Jobs::all);
    std::ranges::stable_sort(load.jobs, {}, [&](const QueuedJob& job) {
        return std::pair(job.user != load.user, job.state != JobState::running);
    });
    QueueListing queue{load.user, load.jobs.size(), std::move(load.jobs)};
    queue.jobs.resize(std::min(queue.jobs.size(), kMostListed));
    return queue;
}

}  // namespace ferry
