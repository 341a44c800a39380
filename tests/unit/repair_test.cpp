#include "plan/lessons.hpp"
#include "plan/roll_call.hpp"
#include "plan/tally.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

// A new worker takes these tasks, gets this outcome for each, and leaves.
void attempt(Ledger& ledger, const RangeSet& tasks, Outcome outcome, const std::string& host = "node1") {
    const auto worker = seat_worker(ledger, tasks, host);
    Tally tally;
    tally.restart(ledger, *ledger.seat_of(worker));
    for (auto task = tasks.after(0); task; task = tasks.after(*task)) {
        const Attempt started{*task, worker};
        tally.add(started);
        outcome == Outcome::lost ? tally.lose_running(JobState::failed) : tally.add(Result{started, outcome});
    }
    ledger.apply(Events{event::Settle{worker, tally.report()}, event::Leave{ledger.seat_of(worker)->id}});
}

Fit open_fit(const Ledger& ledger) { return fit_of(ledger.raised(ledger.open.lanes().at(0).needs), ledger.terms()); }

TEST(Verdicts, AGuessedLimitDoublesTwice) {
    auto ledger = ledger_of(cluster_terms(), 1);
    for (const auto memory : {8 * kGiB, 16 * kGiB}) {
        attempt(ledger, RangeSet(1, 1), Outcome::out_of_memory);
        EXPECT_EQ(open_fit(ledger).memory, memory);
    }
    for (const auto time : {6 * kHour, 12 * kHour}) {
        attempt(ledger, RangeSet(1, 1), Outcome::timeout);
        EXPECT_EQ(open_fit(ledger).time, time);
    }
    attempt(ledger, RangeSet(1, 1), Outcome::out_of_memory);
    EXPECT_EQ(ledger.failed.size(), 1);
}

TEST(Verdicts, ALostWorkerUsesUpNoRetriesButThreeAreTooMany) {
    auto ledger = ledger_of(cluster_terms(), 1);
    for (int death = 0; death < 2; ++death) attempt(ledger, RangeSet(1, 1), Outcome::lost);
    EXPECT_EQ(ledger.open.lanes().at(0).needs.failures, 0);
    attempt(ledger, RangeSet(1, 1), Outcome::lost);
    EXPECT_EQ(ledger.failed.size(), 1);
}

TEST(Verdicts, ATaskKilledForItsNeighbourRunsAloneUncharged) {
    auto ledger = ledger_of(cluster_terms(), 1);
    attempt(ledger, RangeSet(1, 1), Outcome::crowded_out);
    EXPECT_EQ(ledger.open.lanes().at(0).needs, (Needs{.attempts = 1, .alone = true}));
}

TEST(Verdicts, OnlyATaskThatSavesItselfNeedsANewJobAfterAStall) {
    for (const auto method : {CheckpointMethod::signal, CheckpointMethod::dmtcp}) {
        auto terms = cluster_terms();
        terms.checkpoint = {.method = method, .warning = kMinute, .every = kHour};
        auto ledger = ledger_of(terms, 1);
        attempt(ledger, RangeSet(1, 1), Outcome::stalled);
        EXPECT_EQ(open_fit(ledger).whole_time, method == CheckpointMethod::signal);
    }
}

TEST(Lessons, WaitingTasksGetMoreOnlyWhenOutgrowingIsTheRule) {
    auto exception = ledger_of(cluster_terms(), 100);
    auto rule = exception;
    attempt(exception, RangeSet(10, 20), Outcome::done);
    for (auto* ledger : {&exception, &rule}) {
        attempt(*ledger, RangeSet(1, 3), Outcome::out_of_memory);
        ledger->apply(lessons(*ledger));
    }
    EXPECT_EQ(open_fit(exception).memory, 4 * kGiB);
    EXPECT_EQ(open_fit(rule).memory, 8 * kGiB);
}

TEST(Lessons, OneNodeIsBlamedBeforeTheScriptIs) {
    auto ledger = ledger_of(cluster_terms(), 100);
    attempt(ledger, RangeSet(1, 10), Outcome::exit);
    EXPECT_FALSE(is_faltering(ledger));
    ledger.apply(lessons(ledger));
    EXPECT_THAT(ledger.avoided_hosts(), ElementsAre("node1"));
    EXPECT_TRUE(ledger.failed.empty());
    attempt(ledger, RangeSet(1, 10), Outcome::exit, "node2");
    EXPECT_TRUE(is_faltering(ledger));
}

class Absence : public testing::Test {
protected:
    void SetUp() override {
        auto terms = cluster_terms();
        terms.site.cache_time = 60;
        ledger = ledger_of(terms, 1);
        seat_worker(ledger, RangeSet(1, 1));
    }
    bool is_gone_at(Seconds now, const std::string& clock = "a", std::vector<Job> jobs = {}) {
        const Listing listing{.jobs = std::move(jobs), .asked_at = now};
        const auto step = roll_call(ledger, {"uid", clock, now, 0, &listing, ledger.length});
        ledger.apply(step.events);
        return !step.gone.empty();
    }
    Ledger ledger;
};

TEST_F(Absence, TakesTwoListingsAndThenTheCacheTime) {
    EXPECT_FALSE(is_gone_at(0));
    EXPECT_FALSE(is_gone_at(100));
    EXPECT_FALSE(is_gone_at(159));
    EXPECT_TRUE(is_gone_at(160));
}

TEST_F(Absence, IsNeverTimedByAnotherHostsClock) {
    is_gone_at(0);
    is_gone_at(1);
    EXPECT_FALSE(is_gone_at(5000, "b"));
}

TEST_F(Absence, IsForgottenWhenTheJobShowsAgain) {
    is_gone_at(0);
    is_gone_at(1, "a", {{"102", JobState::running, "uid"}});
    EXPECT_TRUE(ledger.seats.at(0).doubts.empty());
}

TEST_F(Absence, MeansNothingInAListingOlderThanTheJob) {
    const Listing listing{.complete = true};
    EXPECT_TRUE(roll_call(ledger, {.listing = &listing, .listed_after = ledger.length - 1}).empty());
}

}  // namespace
}  // namespace ferry
