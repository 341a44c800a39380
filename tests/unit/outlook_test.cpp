// Capacity, backfill, prospects, sizing and growth: the pure parts.
#include <cmath>
#include "plan/capacity.hpp"
#include "plan/prospect.hpp"
#include "plan/scaling.hpp"
#include "plan/sizing.hpp"
#include "plan/standing.hpp"
#include "sim/world.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

using testing::HasSubstr;

NodeLoad node(unsigned taken, bool is_open = true) {
    return {.size = {8, 8 * kGiB}, .taken = {taken, taken * kGiB}, .is_open = is_open, .queues = {{"short"}, {"long"}}};
}

Load three_nodes() {
    return {.queues = {{.name = "short", .max_time = kHour}, {.name = "long"}},
            .nodes = {node(6), node(0), node(2, false)},
            .passing = Passing::if_it_ends_in_time};
}

TEST(Capacity, ANodeCountsOnceAndAClosedOneIsNotIdle) {
    const auto found = capacity_of(three_nodes(), Ask{.cpus = 2, .time = 2 * kHour});
    const auto& cpus = found.all.cpus;
    EXPECT_EQ(std::tuple(cpus.allocated, cpus.idle, cpus.other), std::tuple(8U, 10U, 6U));
    EXPECT_EQ(std::pair(found.all.room, found.all.room_when_empty), std::pair(5UL, 12UL));
    EXPECT_EQ(found.queues[0].obstacle, "over its time limit");
    EXPECT_EQ(capacity_of(three_nodes(), Ask{.memory = 3 * kGiB}).all.room, 2);
    EXPECT_EQ(capacity_of(three_nodes(), Ask{.cpus = 4, .nodes = 2}).all.room, 0);
    EXPECT_EQ(capacity_of(three_nodes(), Ask{.gpus = 1}).all.obstacle, "no queue can take it");
}

TEST(Backfill, AShorterTimeIsAdvisedOnlyWhereItWouldHelp) {
    auto load = three_nodes();
    load.jobs = {{.id = "1", .ask = {.cpus = 8, .nodes = 2}, .priority = 9, .starts_in = 30 * kMinute},
                 {.id = "2", .ask = {.cpus = 4, .time = kHour}, .priority = 5}};
    const auto verdict = [&] { return waiter_for(load.jobs[1], load); };
    EXPECT_EQ(std::pair(verdict().ahead.value_or(0), verdict().backfill_time), std::pair(1UL, 29 * kMinute));
    load.passing = Passing::never;
    EXPECT_EQ(verdict().backfill_time, 0);
    load.nodes[1] = node(8);
    EXPECT_THAT(verdict().backfill, HasSubstr("room for 2 cores"));
}

TEST(RunProspect, AFewIdleCoresBeatALongWaitOnlyForLittleWork) {
    RunProspect prospect{.tasks = 4, .slots_now = 2, .slots_later = 100, .wait = kHour};
    EXPECT_EQ(prospect.duration(kMinute), 2 * kMinute);
    prospect.tasks = 1120;
    EXPECT_EQ(prospect.duration(kMinute), 70 * kMinute);
    weigh_load(three_nodes(), {}, 50, 1, 3 * kHour, prospect);
    EXPECT_EQ(std::tuple(prospect.slots_now, prospect.slots_later, prospect.wait), std::tuple(0U, 24U, 3 * kHour));
}

TEST(Sizing, WhatIsPrintedIsNeverLessThanWhatWasMeasured) {
    sim::Dice dice(1);
    for (int round = 0; round < 2000; ++round) {
        const auto peak =
            std::ldexp(1 + static_cast<double>(dice.below(1000)) / 1000, 26 + static_cast<int>(dice.below(15)));
        const auto typed = static_cast<double>(parse_size(format_size(memory_for(peak))));
        EXPECT_TRUE(typed > 1.1 * peak && typed < 1.3 * peak) << peak << " " << typed;
        const auto time = peak / kMiB;
        EXPECT_GE(parse_span(format_span(time_for(time))), 1.4 * time);
    }
}

TEST(Sizing, CoresAreThoseThatWereBusy) {
    const auto cores = [](Seconds cpu_seconds) { return sizing_for({{1, 100, 100}, cpu_seconds, kGiB}, 8, 0).cpus; };
    EXPECT_EQ((std::array{cores(5), cores(120), cores(190), cores(350), cores(900)}), (std::array{1U, 1U, 2U, 4U, 8U}));
}

TEST(Growth, TheRangeHoldsTheTruthDespiteNoise) {
    sim::Dice dice(2);
    for (const double exponent : {1.0, 2.0, 3.0}) {
        const auto truth = [&](double size) { return 50 + 40 * std::pow(size, exponent); };
        for (int round = 0; round < 50; ++round) {
            std::vector<Observation> seen;
            for (const double size : {1, 2, 4, 8})
                seen.push_back({size, truth(size) * (0.99 + static_cast<double>(dice.below(200)) / 1e4)});
            const auto found = extrapolate(seen, {0.01, 1}, 100);
            EXPECT_TRUE(found.low <= truth(100) && truth(100) <= found.high) << exponent << " " << round;
            EXPECT_EQ(found.doubt, "");
        }
    }
    const auto one_step = extrapolate({{100, 126}, {200, 126}, {400, 132}}, {0.01, 1}, 1000);
    EXPECT_LT(one_step.likely, 200);
    EXPECT_THAT(one_step.doubt, HasSubstr("too small"));
    EXPECT_NE(extrapolate({{1, 100}, {2, 10}, {4, 300}, {8, 20}}, {0.01, 1}, 100).doubt, "");
}

}  // namespace
}  // namespace ferry
