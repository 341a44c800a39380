// What a job script expects to find around it: its own scheduler's variables, host files and names for its output.
#pragma once

#include <array>

#include "model/spec.hpp"
#include "model/terms.hpp"
#include "util/environment.hpp"

namespace ferry {

// Before the name of a variable of the scheduler's, whose value the script does not see.
constexpr const char* kJobsOwnPrefix = "FERRY_JOBS_OWN_";

struct ArrayRange {
    std::string first;
    std::string last;
    std::string step;
    std::string count;
    bool repeats = false;  // several tasks may have one index
};

class ScriptSurroundings {
public:
    // `hosts` has one for each rank. Host files are written in `folder`.
    ScriptSurroundings(const Spec& spec, const Terms& terms, std::optional<ArrayRange> array, Strings hosts,
                       const std::string& folder, Environment& shared);

    // `index` is the task's place in the array.
    [[nodiscard]] Environment variables_of(TaskId task, const std::string& index) const;

    struct Files {
        std::string input;
        std::array<std::string, 2> copies;  // of the output and of the errors
        std::array<bool, 2> appends{};

        [[nodiscard]] bool are_joined() const { return !copies[0].empty() && copies[0] == copies[1]; }
    };
    [[nodiscard]] Files files_of(TaskId task, const std::string& index) const;

private:
    [[nodiscard]] std::string made_up_id(TaskId task, const std::string& index) const;
    [[nodiscard]] std::string expanded(std::string_view pattern, TaskId task, const std::string& index) const;
    [[nodiscard]] std::string path_of(std::string pattern, char stream, TaskId task, const std::string& index) const;
    [[nodiscard]] Environment geometry(const std::string& folder) const;
    [[nodiscard]] Environment identity() const;

    JobScript script_;
    std::string script_path_;
    std::string submit_folder_;
    std::optional<ArrayRange> array_;
    Strings hosts_;
    unsigned cpus_;
    Bytes memory_;
    std::uint32_t number_;
    std::string run_ = std::to_string(number_);
    std::string real_id_;  // of the job, if the script is to see that
    Environment user_;
};

}  // namespace ferry
