// Sending the R package's calls to a run, and collecting what they return.
#pragma once

#include "client/fetch.hpp"

namespace ferry {

// Sends every file in `folder` to the run that has, or will have, this directory.
void send_inputs(Link& link, const std::string& run_directory, const std::string& folder, Dialogue& dialogue);

struct Collection {
    RunStatus status;
    RangeSet failed;
    std::string path;          // of the run's receipt, then its blocks of results in the order that they came
    std::uint64_t length = 0;  // of what is whole there
    Fetched fetched;
};

struct CollectWish {
    std::string folder;  // for the file of a run on this machine; any other's is kept with the run's notes
    Seconds patience = 0;
    // If given, it returns as soon as there is more than this, or more tasks have failed than `failed`.
    std::optional<std::uint64_t> length;
    std::uint64_t failed = 0;
};

// Returns when the run is over, or at the end of its patience. Fetches the project's files whenever no task is left.
Collection collect(Link& link, Registration& run, const CollectWish& wish, Dialogue& dialogue);

}  // namespace ferry
