// The user's own options for a scheduler, from --option or a job script.
#pragma once

#include <functional>

#include "scheduler/job_request.hpp"

namespace ferry {

// An option's name, then the words that follow it.
struct RawOption {
    Strings words;

    // Without a value that is joined to it.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string value() const;
};

// With `glued`, as in `-lmem=1gb`, a single dash begins a name of one letter.
std::vector<RawOption> group_options(const Strings& words, bool glued);
// Those that this job gets. The small jobs leave out mail and, if modest, what `is_hardware` says.
std::vector<RawOption> options_for(const JobRequest& request, bool glued,
                                   const std::function<bool(const RawOption&)>& is_hardware);
Strings words_of(const std::vector<RawOption>& options);

// `instead` has ferry's own option for each that would contradict it: by name, or as `-l KEY`.
void refuse_contradictions(const Strings& options, bool glued, const std::map<std::string, const char*>& instead);

}  // namespace ferry
