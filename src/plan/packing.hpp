// How many workers a run should have, how large, and for how long.
#pragma once

#include "model/ledger.hpp"

namespace ferry {

struct Order {
    Shape shape;
    unsigned count = 0;
    std::uint64_t tasks_each = 0;  // for each slot, as expected
    std::string capped_by;         // what keeps the count down, in words
};

struct Packing {
    std::vector<Order> orders;
    std::vector<SeatId> surplus;  // waiting jobs
    RangeSet unfit;               // tasks that need a longer job than can be had
    bool over_budget = false;
};

// `other_jobs` are the user's, outside this run.
Packing pack(const Ledger& ledger, unsigned other_jobs);
// The plan in a few sentences, for --dry-run.
Strings explain(const Ledger& ledger, const Packing& packing);

}  // namespace ferry
