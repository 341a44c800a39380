// How each event changes the ledger. An event about a seat that is gone changes nothing.
#include <utility>

#include "model/ledger.hpp"

namespace ferry {
namespace {

// Keeps a superseded seat's index clear of any array's.
constexpr std::uint32_t kSupersededIndex = 1U << 30;
constexpr std::uint32_t kLargestBatch = 1U << 16;

class Fold {
public:
    explicit Fold(Ledger& ledger) : ledger_(ledger), epoch_(ledger.epoch), entry_(ledger.length) {}

    void operator()(const event::Begin& begin) {
        while (!ledger_.seats.empty()) vacate(ledger_.seats.back(), JobState::cancelled);
        ledger_.open.add(std::exchange(ledger_.failed, {}));
        const auto unfinished = std::exchange(ledger_.open, {});
        for (const auto& lane : unfinished.lanes()) {
            ledger_.open.add({.attempts = lane.needs.attempts, .checkpoints = lane.needs.checkpoints}, lane.tasks);
        }
        if (ledger_.tasks == 0) (begin.blocked ? ledger_.blocked : ledger_.open).add({}, RangeSet(1, begin.tasks));
        ledger_.tasks = begin.tasks;
        epoch_ = {.terms = begin.terms, .began_at = begin.at};
    }

    void operator()(const event::Release& release) {
        ledger_.open.add(ledger_.blocked.remove(release.tasks));
        note_progress();
    }

    void operator()(const event::Add& add) {
        epoch_.has_all_tasks |= add.is_final;
        if (add.last <= ledger_.tasks || add.last > kMaxTasks) return;
        ledger_.open.add({}, RangeSet(ledger_.tasks + 1, add.last));
        ledger_.tasks = add.last;
    }

    void operator()(const event::Intent& intent) {
        if (ledger_.batch(entry_) != nullptr || intent.count == 0) return;
        ledger_.batches.push_back({.id = entry_, .intent = intent, .round = epoch_.barren_rounds});
        for (std::uint32_t index = 1; index <= std::min(intent.count, kLargestBatch); ++index) {
            ledger_.seats.push_back({.id = {entry_, index}, .changed_at = entry_});
        }
        if (intent.role == Role::worker) epoch_.lost_a_job = false;
        if (intent.role == Role::closer) ++epoch_.closers;
    }

    void operator()(const event::Promote& promote) {
        auto* seat = const_cast<Seat*>(ledger_.seat(promote.seat));
        if (seat == nullptr || ledger_.batch(entry_) != nullptr) return;
        ledger_.batches.push_back(
            {.id = entry_, .intent = {.shape = promote.shape}, .round = epoch_.barren_rounds, .promoted = true});
        *seat = {.id = {entry_, 1}, .job = seat->job, .changed_at = entry_};
        forget_if_empty(promote.seat.batch);
    }

    void operator()(const event::Found& found) {
        for (auto& seat : ledger_.seats) {
            const std::size_t offset = seat.id.index - found.first.index;
            if (seat.id.batch != found.first.batch || offset >= found.jobs.size()) continue;
            if (ledger_.is_worker(seat)) epoch_.trouble.clear();
            if (seat.job.empty()) seat.job = found.jobs[offset];
            seat.doubts.clear();
            seat.changed_at = entry_;
        }
    }

    void operator()(const event::Unsure& unsure) {
        if (auto* batch = const_cast<Batch*>(ledger_.batch(unsure.batch))) batch->in_flight = false;
        for (auto& seat : ledger_.seats) {
            if (seat.id.batch != unsure.batch || !seat.job.empty()) continue;
            seat.doubts.clear();
            seat.changed_at = entry_;
        }
        epoch_.trouble = unsure.message;
    }

    void operator()(const event::Refused& refused) {
        std::erase_if(ledger_.seats,
                      [&](const Seat& seat) { return seat.id.batch == refused.batch && !seat.joined(); });
        forget_if_empty(refused.batch);
        epoch_.trouble = refused.message;
        if (refused.worker_cap) epoch_.worker_cap = refused.worker_cap;
        if (refused.time_cap) epoch_.time_cap = refused.time_cap;
    }

    void operator()(const event::Join& join) {
        auto* seat = const_cast<Seat*>(ledger_.seat(join.seat));
        if (seat == nullptr) return;
        auto earlier = std::exchange(*seat, Seat{.id = join.seat,
                                                 .job = join.job,
                                                 .changed_at = entry_,
                                                 .worker = entry_,
                                                 .host = join.host,
                                                 .slots = join.slots});
        epoch_.started |= ledger_.is_worker(*seat);
        if (!earlier.joined()) return;
        earlier.id.index = kSupersededIndex + earlier.worker;
        earlier.superseded = true;
        ledger_.seats.push_back(std::move(earlier));
    }

    void operator()(const event::Take& take) {
        auto* seat = seat_of(take.worker);
        if (seat == nullptr) return;
        const auto taken = ledger_.open.remove(take.tasks);
        for (auto lane : taken.lanes()) {
            // A claim keeps the limits of this moment, so that its results are judged by what it was given.
            lane.needs = ledger_.raised(lane.needs);
            seat->held.push_back({entry_, std::move(lane)});
        }
        seat->overdue = false;
    }

    void operator()(const event::Settle& settle) {
        auto* seat = seat_of(settle.worker);
        if (seat == nullptr) return;
        const auto& report = settle.report;
        const auto held = seat->held_tasks();
        for (const auto& lane : report.failed.lanes()) ledger_.failed.add(lane.needs, lane.tasks & held);
        for (const auto& lane : report.again.lanes()) ledger_.open.add(lane.needs, lane.tasks & held);
        const auto settled = report.done + report.failed.tasks() + report.again.tasks();
        for (auto& claim : seat->held) claim.lane.tasks -= settled;
        std::erase_if(seat->held, [](const Claim& claim) { return claim.lane.tasks.empty(); });
        seat->journal_length = report.journal_length;
        seat->running = report.running;
        learn_from(report, seat->host);
    }

    void operator()(const event::Overdue& overdue) {
        if (auto* seat = seat_of(overdue.worker)) seat->overdue = true;
        epoch_.longest_unfinished = std::max(epoch_.longest_unfinished, overdue.elapsed);
    }

    void operator()(const event::Leave& leave) {
        const auto* seat = ledger_.seat(leave.seat);
        const auto* batch = ledger_.batch(leave.seat.batch);
        if (seat == nullptr || batch == nullptr) return;
        if (batch->intent.role == Role::worker) {
            ledger_.billed += leave.elapsed * batch->intent.shape.cpus;
            if (!leave.trouble.empty()) epoch_.trouble = leave.trouble;
            epoch_.lost_a_job |= leave.state != JobState::completed;
            if (batch->id > epoch_.progress_at && !seat->job.empty()) {
                epoch_.barren_rounds = std::max(epoch_.barren_rounds, batch->round + 1);
            } else if (epoch_.worker_cap && seat->joined()) {
                ++*epoch_.worker_cap;  // the user's other jobs come and go, so probe for room
            }
        }
        vacate(*seat, leave.state);
    }

    void operator()(const event::Missed& missed) {
        auto* seat = const_cast<Seat*>(ledger_.seat(missed.seat));
        if (seat == nullptr) return;
        std::erase_if(seat->doubts, [&](const Doubt& doubt) { return doubt.clock == missed.doubt.clock; });
        seat->doubts.push_back(missed.doubt);
    }

    void operator()(const event::Withdraw& withdraw) {
        if (const auto* seat = ledger_.seat(withdraw.seat)) vacate(*seat, JobState::cancelled);
    }

    void operator()(const event::Raise& raise) {
        if (raise.memory) {
            ++epoch_.memory_doublings;
            epoch_.memory = {};
        }
        if (raise.time) {
            ++epoch_.time_doublings;
            epoch_.time = {};
        }
        note_progress();
    }

    void operator()(const event::Avoid& avoid) {
        auto& host = host_named(avoid.host);
        host.avoided = true;
        move_off(host);
        note_progress();
    }

    void operator()(const event::Pardon& /*pardon*/) {
        for (auto& host : epoch_.hosts) host.avoided = false;
        epoch_.pardoned = true;
    }

    void operator()(const event::Abandon& abandon) { ledger_.failed.add(ledger_.open.remove(abandon.tasks)); }

    void operator()(const event::Stop& stop) {
        if (ledger_.accepts_work()) epoch_.stop = stop;
    }

    void operator()(const event::Mailed& mailed) {
        epoch_.mailed.push_back(mailed.mail);
        if (const auto* seat = ledger_.carrier_of(mailed.mail)) vacate(*seat, JobState::completed);
    }

    void operator()(const event::End& end) { epoch_.ended_at = end.at; }
    void operator()(const event::Notify& /*notify*/) { epoch_.notified = true; }

    void operator()(const event::Close& /*close*/) {
        while (!ledger_.seats.empty()) {
            vacate(ledger_.seats.back(), ledger_.seats.back().joined() ? JobState::completed : JobState::cancelled);
        }
        epoch_.closed = true;
    }

private:
    Seat* seat_of(EntryNumber worker) { return const_cast<Seat*>(ledger_.seat_of(worker)); }

    Host& host_named(const std::string& name) {
        auto* known = const_cast<Host*>(ledger_.host(name));
        return known != nullptr ? *known : epoch_.hosts.emplace_back(Host{.name = name});
    }

    void note_progress() {
        epoch_.barren_rounds = 0;
        epoch_.progress_at = entry_;
    }

    void learn_from(const Report& report, const std::string& host_name) {
        if (report.progress) note_progress();
        epoch_.timing.add(report.timing);
        epoch_.failing.add(report.failing);
        ledger_.used.add(report.used);
        for (auto [sum, part] : {std::pair{&epoch_.memory, report.memory}, {&epoch_.time, report.time}}) {
            sum->fitted += part.fitted;
            sum->outgrew += part.outgrew;
        }
        if (report.done.empty() && report.faulted.empty()) return;
        auto& host = host_named(host_name);
        host.succeeded |= !report.done.empty();
        host.faulted = host.succeeded && !host.avoided ? RangeSet() : host.faulted + report.faulted;
        if (host.avoided) move_off(host);
    }

    void move_off(Host& host) {
        auto moved = ledger_.failed.remove(host.faulted);
        moved.add(ledger_.open.remove(host.faulted));
        for (auto [needs, tasks] : moved.lanes()) {
            needs.failures = 0;
            needs.moved = true;
            ledger_.open.add(needs, tasks);
        }
        host.faulted = {};
    }

    void vacate(const Seat& seat, JobState state) {
        for (const auto& claim : seat.held) ledger_.open.add(claim.lane.needs, claim.lane.tasks);
        if (!seat.job.empty()) {
            ledger_.past.push_back(
                {seat.job, ledger_.intent_of(seat).role, state, seat.worker, seat.host, seat.journal_length});
        }
        const auto batch = seat.id.batch;
        ledger_.seats.erase(ledger_.seats.begin() + (&seat - ledger_.seats.data()));
        forget_if_empty(batch);
    }

    void forget_if_empty(EntryNumber id) {
        if (std::ranges::any_of(ledger_.seats, [&](const Seat& seat) { return seat.id.batch == id; })) return;
        std::erase_if(ledger_.batches, [&](const Batch& batch) { return batch.id == id; });
    }

    Ledger& ledger_;
    Epoch& epoch_;
    EntryNumber entry_;
};

}  // namespace

void Ledger::apply(const Event& event) { std::visit(Fold(*this), event); }

void Ledger::apply(const Events& entry) {
    for (const auto& event : entry) apply(event);
    ++length;
}

}  // namespace ferry
