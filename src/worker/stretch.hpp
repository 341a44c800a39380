// One attempt of a task that is checkpointed: it starts from what was saved, is warned before its limit, and is judged
// by what it has saved since. The claim log counts the task's checkpoints, so one that it does not know is never used.
#pragma once

#include "worker/task_command.hpp"

namespace ferry {

class Stretch {
public:
    using Remark = std::function<void(const std::string&)>;

    // Readies the task's folder, and changes its line to use it. Throws SystemError.
    static std::unique_ptr<Stretch> begin(const Terms& terms, const std::string& run_directory, TaskId task,
                                          unsigned checkpoints, TaskCommand::Line& line);
    virtual ~Stretch() = default;

    [[nodiscard]] const std::string& folder() const { return folder_; }
    virtual void warn(pid_t leader, const std::vector<pid_t>& members) = 0;
    // `plain` is what the end would come to without checkpoints.
    Outcome judge(Outcome plain, unsigned status, const Remark& remark);

protected:
    explicit Stretch(std::string folder) : folder_(std::move(folder)) {}
    virtual Outcome weigh(Outcome plain, unsigned status, const Remark& remark) = 0;

private:
    std::string folder_;
};

// Since a stretch's start. `time` is what it has, or 0 for no limit.
std::optional<Seconds> warning_time(const Terms& terms, Seconds time);
// A folder that cannot be removed is left for `clean`.
void discard_checkpoints(const std::string& folder);

}  // namespace ferry
