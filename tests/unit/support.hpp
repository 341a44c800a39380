// Shared by the unit tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/ledger.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {

using testing::ElementsAre;
using testing::HasSubstr;

// The message and the next step of the error that an action throws; empty if it throws none.
template <class Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what() + (" | " + error.next_step());
    }
    return "";
}

inline RangeSet ranges(std::string_view text) { return RangeSet::parse(text).value_or(RangeSet()); }

// A cluster like the Alliance's, with nothing typed.
inline Terms cluster_terms() {
    return {.memory = {4 * kGiB, 16 * kGiB},
            .time = {3 * kHour, 12 * kHour},
            .site = {.max_jobs = 1000,
                     .max_array = 1000,
                     .max_job_time = 7 * kDay,
                     .queue_times = {3 * kHour, 12 * kHour, 7 * kDay},
                     .common_node = {32, 128 * kGiB},
                     .largest_node = {32, 512 * kGiB}}};
}

inline Terms timed_terms(Seconds each) {
    auto terms = cluster_terms();
    terms.time = {each, each, true};
    return terms;
}

inline Ledger ledger_of(const Terms& terms, TaskId tasks) {
    Ledger ledger;
    ledger.apply(Events{event::Begin{terms, tasks}});
    return ledger;
}

// Submits one worker, has it join and take these tasks, and returns its id.
inline EntryNumber seat_worker(Ledger& ledger, const RangeSet& tasks, const std::string& host = "node1") {
    const SeatId seat{ledger.length, 1};
    ledger.apply(Events{event::Intent{.shape = {.fit = fit_of({}, ledger.terms()), .time = 4 * kHour}}});
    const auto worker = ledger.length;
    ledger.apply(Events{event::Join{seat, std::to_string(100 + worker), host, 1}, event::Take{worker, tasks}});
    return worker;
}

struct TemporaryFolder {
    std::string path = testing::TempDir() + "ferry-" + to_hex(random_number());
    TemporaryFolder() { make_folders(path); }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() { remove_tree(path); }  // NOLINT(bugprone-exception-escape)
};

}  // namespace ferry
