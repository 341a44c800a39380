// Tasks, grouped by what their past attempts have taught.
#pragma once

#include "util/range_set.hpp"

namespace ferry {

struct Needs {
    static constexpr bool kSparse = true;
    unsigned attempts = 0;
    unsigned failures = 0;  // its own, which use up --retries
    unsigned strikes = 0;   // for being there when a worker died
    unsigned memory_doublings = 0;
    unsigned time_doublings = 0;
    bool alone = false;        // in a worker that runs nothing else meanwhile
    bool whole_time = false;   // in a job with all of its time limit left
    bool moved = false;        // off a node that fails everything
    unsigned checkpoints = 0;  // times that it has paused, which names its last good one
    unsigned stretches = 0;    // that it has gone on after, since the last `resume`
    unsigned stalls = 0;       // in a row

    auto operator<=>(const Needs&) const = default;
    void fields(auto& visit) {
        visit("attempts", attempts)("failures", failures)("strikes", strikes)("memory_doublings", memory_doublings);
        visit("time_doublings", time_doublings)("alone", alone)("whole_time", whole_time)("moved", moved);
        visit("checkpoints", checkpoints)("stretches", stretches)("stalls", stalls);
    }
};

struct Lane {
    static constexpr bool kSparse = true;
    Needs needs;
    RangeSet tasks;
    void fields(auto& visit) { visit("needs", needs)("tasks", tasks); }
};

// No lane is empty, and no two have the same needs.
class Pool {
public:
    void add(const Needs& needs, const RangeSet& tasks);
    void add(const Pool& other);
    // Returns those that were here, with their needs.
    Pool remove(const RangeSet& tasks);

    [[nodiscard]] bool empty() const { return lanes_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    [[nodiscard]] RangeSet tasks() const;
    [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }
    void fields(auto& visit) { visit("lanes", lanes_); }

private:
    std::vector<Lane> lanes_;
};

}  // namespace ferry
