// Runs a trial, and clears it away.
#pragma once

#include "client/start.hpp"

namespace ferry {

struct Estimated {
    Estimate estimate;
    std::vector<Complaint> complaints;  // about samples that failed
    std::optional<std::uint32_t> kept;  // the run, which then stays for its logs
    bool was_interrupted = false;
};

// `wish` has a trial. Ctrl-C stops it.
Estimated run_trial(Link& link, const Wish& wish, Dialogue& dialogue,
                    const std::function<void(const RunStatus&)>& show);

}  // namespace ferry
