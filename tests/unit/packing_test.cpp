#include "plan/packing.hpp"

#include "plan/claims.hpp"
#include "plan/refusal.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

Order first_order(const Terms& terms, TaskId tasks, unsigned other_jobs = 0) {
    return pack(ledger_of(terms, tasks), other_jobs).orders.at(0);
}

void settle_done(Ledger& ledger, EntryNumber worker, const RangeSet& tasks, Seconds each) {
    const Timing timing{tasks.size(), each * static_cast<double>(tasks.size()), each};
    ledger.apply(Events{event::Settle{worker, {.done = tasks, .progress = true, .timing = timing}}});
}

TEST(Packing, LongTasksGetAWorkerEach) {
    const auto order = first_order(timed_terms(90 * kMinute), 38);
    EXPECT_EQ(order.count, 38);
    EXPECT_EQ(order.shape.time, 91 * kMinute);
}

TEST(Packing, ShortTasksShareJobsOfTheSitesMinimum) {
    auto terms = timed_terms(2);
    const auto order = first_order(terms, 100'000);
    EXPECT_EQ(order.count, 166);
    EXPECT_GE(order.shape.time, 20 * kMinute);
    EXPECT_LE(order.shape.time, 30 * kMinute);
    terms.site.min_job_time = kHour;
    EXPECT_EQ(first_order(terms, 100'000).count, 55);
}

TEST(Packing, TheMarginNeverPushesAJobIntoASlowerQueue) {
    EXPECT_EQ(first_order(timed_terms(3 * kHour), 1).shape.time, 3 * kHour);
}

TEST(Packing, WithNoTimeKnownTenStartAndMoreFollow) {
    auto ledger = ledger_of(cluster_terms(), 500);
    EXPECT_EQ(pack(ledger, 0).orders.at(0).count, 10);
    settle_done(ledger, seat_worker(ledger, RangeSet(1, 1)), RangeSet(1, 1), 10 * kMinute);
    EXPECT_EQ(pack(ledger, 0).orders.at(0).count, 248);
}

TEST(Packing, OneQuickResultAmongRunningTasksChangesNothing) {
    auto ledger = ledger_of(timed_terms(2 * kHour), 38);
    const auto quick = seat_worker(ledger, RangeSet(1, 2));
    ledger.apply(Events{event::Intent{.shape = pack(ledger, 0).orders.at(0).shape, .count = 36}});
    settle_done(ledger, quick, RangeSet(1, 1), 0.1);
    EXPECT_TRUE(pack(ledger, 0).surplus.empty());
}

TEST(Packing, OverdueTasksOutweighManyQuickOnes) {
    auto ledger = ledger_of(timed_terms(2 * kHour), 38);
    const auto worker = seat_worker(ledger, RangeSet(1, 21));
    settle_done(ledger, worker, RangeSet(1, 20), 0.1);
    EXPECT_TRUE(pack(ledger, 0).orders.empty());
    ledger.apply(Events{event::Overdue{worker, 5 * kMinute}});
    EXPECT_EQ(pack(ledger, 0).orders.at(0).count, 17);
    EXPECT_GT(pack(ledger, 0).orders.at(0).shape.time, 2 * kHour);
}

TEST(Packing, TheJobLimitCountsOtherJobsAndWidensWorkers) {
    const auto order = first_order(timed_terms(kHour), 5000, 900);
    EXPECT_EQ(order.count, 98);
    EXPECT_EQ(order.shape.slots, 8);
}

TEST(Packing, WholeNodesAreFilledAsFarAsMemoryAllows) {
    auto terms = timed_terms(kHour);
    terms.whole_node = true;
    terms.memory = {10 * kGiB, 10 * kGiB, true};
    const auto order = first_order(terms, 120);
    EXPECT_EQ(order.shape.slots, 12);
    EXPECT_EQ(order.count, 10);
}

TEST(Packing, WaitingJobsAreSurplusOnceNothingIsOpen) {
    auto ledger = ledger_of(cluster_terms(), 2);
    ledger.apply(Events{event::Intent{.shape = pack(ledger, 0).orders.at(0).shape, .count = 2}});
    EXPECT_TRUE(pack(ledger, 0).surplus.empty());
    seat_worker(ledger, RangeSet(1, 2));
    EXPECT_EQ(pack(ledger, 0).surplus.size(), 2);
}

TEST(Packing, JobsCannotBeBilledMoreThanTheBudget) {
    auto terms = timed_terms(kHour);
    terms.budget = 10 * kHour;
    const auto order = first_order(terms, 100);
    EXPECT_EQ(order.count, 9);
    EXPECT_LE(order.count * order.shape.time, terms.budget);
}

TEST(Claims, RangesStartAtOneTaskGrowAndShrink) {
    auto ledger = ledger_of(cluster_terms(), 10'000);
    const auto worker = seat_worker(ledger, {});
    const auto next = [&](std::uint64_t finished) {
        return next_range(ledger, *ledger.seat_of(worker), {.time_left = 3 * kHour, .finished = finished}).size();
    };
    EXPECT_EQ(next(0), 1);
    ledger.apply(Events{event::Take{worker, RangeSet(1, 1)}});
    settle_done(ledger, worker, RangeSet(1, 1), 1);
    EXPECT_EQ(next(1), 8);
    EXPECT_EQ(next(5000), 4999);
    ledger.apply(Events{event::Take{worker, RangeSet(2, 9994)}});
    EXPECT_EQ(next(5000), 3);
}

TEST(Claims, OnlyAFreshWorkerStartsWhatItMayNotFinish) {
    const auto ledger = ledger_of(timed_terms(kHour), 5);
    const Shape shape{.fit = fit_of({}, ledger.terms()), .time = kHour};
    EXPECT_TRUE(can_start(ledger, shape, {.time_left = kMinute}, shape.fit));
    EXPECT_FALSE(can_start(ledger, shape, {.time_left = 59 * kMinute, .finished = 1}, shape.fit));
}

TEST(Claims, AJobThatStartedLateDoesNotCountAsTheWholeLimit) {
    const Shape shape{.fit = {.time = kHour}, .time = kHour};
    EXPECT_TRUE(gets_whole_time(shape, {.time_left = kHour - 30}, shape.fit));
    EXPECT_FALSE(gets_whole_time(shape, {.time_left = 50 * kMinute}, shape.fit));
}

TEST(Refusals, AreMetByAskingForLessButNeverLessThanWasTyped) {
    auto ledger = ledger_of(timed_terms(4 * kHour), 100);
    ledger.apply(Events{event::Intent{.shape = {.time = 6 * kHour}, .count = 40}});
    const auto answer = [&](Objection objection) { return retreat_from(ledger, ledger.length - 1, {objection}); };
    EXPECT_EQ(std::get<event::Refused>(answer(Objection::too_many_jobs).events.at(0)).worker_cap, 20);
    EXPECT_EQ(std::get<event::Refused>(answer(Objection::too_long).events.at(0)).time_cap, 4 * kHour);
    ledger.apply(Events{event::Intent{.shape = {.time = 4 * kHour}}});
    EXPECT_FALSE(answer(Objection::too_long).asks_for_less);
}

}  // namespace
}  // namespace ferry
