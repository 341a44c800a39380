// Which tasks a worker takes next, and how many.
#pragma once

#include "model/ledger.hpp"

namespace ferry {

// What only the worker knows.
struct Appetite {
    unsigned free_slots = 1;
    std::optional<Seconds> time_left;  // nothing: the job has no limit
    std::uint64_t finished = 0;        // none: a fresh worker, which starts its first task whatever the time
};

// The slots that -j leaves for a job that joins now.
unsigned slots_to_join_with(const Ledger& ledger, const Seat& seat);
bool may_work(const Ledger& ledger, const Seat& seat);
bool gets_whole_time(const Shape& shape, const Appetite& appetite, const Fit& fit);
bool can_start(const Ledger& ledger, const Shape& shape, const Appetite& appetite, const Fit& fit);
// Empty if there is nothing for this worker.
RangeSet next_range(const Ledger& ledger, const Seat& seat, const Appetite& appetite);

}  // namespace ferry
