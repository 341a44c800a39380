// Turns an attempt into a running process: its words, its environment and its program.
#pragma once

#include <sys/types.h>

#include "model/command_template.hpp"
#include "repair/repairer.hpp"
#include "scheduler/scripts/surroundings.hpp"
#include "software/warm_r.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/process.hpp"
#include "worker/placement.hpp"
#include "worker/temporary_folders.hpp"

namespace ferry {

class TaskCommand {
public:
    TaskCommand(const RunHandle& run, unsigned slots);

    struct Line {
        Strings words;
        Strings variables;  // those that are the task's own
        ScriptSurroundings::Files files;
    };

    // Its temporary folder and devices are lent to `holder`, which is the task unless the process will outlast it.
    Line line_for(const Attempt& attempt, TaskId holder);
    // Throws SystemError if the process cannot be started. `request` gives its streams.
    pid_t start(Line line, SpawnRequest request);
    // Nothing unless its tasks may be forked from one R.
    [[nodiscard]] const std::optional<WarmPlan>& warm_plan() const { return warm_plan_; }
    // Once all its processes are gone.
    void finish(TaskId holder);
    // The worker's own, on this node.
    [[nodiscard]] const std::string& own_folder() const { return own_folder_; }
    [[nodiscard]] std::int64_t seed_of(TaskId task) const;
    // Of the script as it is now; 0 if there is none.
    std::uint32_t fingerprint();

private:
    void surround_script(const RunHandle& run, const std::string& folder, Environment& environment);
    void fence_in(const RunHandle& run, const Trial& trial, Environment& environment);
    // In the whole sweep.
    [[nodiscard]] TaskId number_of(TaskId task) const;
    Strings line_words(TaskId task);
    const std::string& program_for(const std::string& word);

    std::string workdir_;
    std::string script_;
    CommandTemplate template_;
    Parameters parameters_;
    std::optional<Original> original_;
    std::vector<Sample> samples_;
    bool lacks_rules_ = false;
    File rules_;
    Strings parameter_prefixes_;  // empty for a value that is not passed on
    Strings wrapper_;
    std::optional<std::int64_t> seed_;
    std::optional<TemporaryFolders> temporary_;
    std::string own_folder_;
    bool lends_folders_ = false;
    Placement placement_;
    std::optional<ScriptSurroundings> job_script_;
    std::optional<WarmPlan> warm_plan_;
    Strings shared_;
    std::vector<char*> environment_;
    std::string search_path_;
    std::string last_word_;
    std::string last_program_;
    std::array<std::int64_t, 4> script_stamp_{};
    std::uint32_t fingerprint_ = 0;
};

// The wait status of a shell that could not start the program.
inline int status_of_failed_start(const SystemError& error) { return (error.code() == ENOENT ? 127 : 126) << 8; }

}  // namespace ferry
