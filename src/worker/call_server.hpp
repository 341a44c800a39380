// The worker's side of an R that stays, and serves one task of calls after another. The R package has the other side.
//
// They share a folder. The worker writes a Request to the pipe `requests`. R appends results to the file `blocks`, and
// tells of each block, and of the task's end, with a Reply on the pipe `replies`.
#pragma once

#include "model/attempt.hpp"
#include "store/results_file.hpp"

namespace ferry {

class CallServer {
public:
    struct Ending {
        std::uint32_t status = 0;
        Seconds cpu_seconds = 0;
    };

    // `folder` is made here, and goes with it. `holder` is the number under which it has its TMPDIR and devices.
    CallServer(std::string folder, TaskId holder, ResultsWriter& results);
    CallServer(const CallServer&) = delete;
    CallServer& operator=(const CallServer&) = delete;
    ~CallServer();

    [[nodiscard]] const std::string& folder() const { return folder_; }
    [[nodiscard]] TaskId holder() const { return holder_; }
    [[nodiscard]] int watched() const { return replies_.fd(); }

    void ask(const Attempt& attempt, std::int64_t seed);
    // Keeps the results that have come. Never waits.
    std::optional<Ending> hear();
    // After R has died in a task: asks the next R to go on with the task's other calls. False if there are none.
    bool ask_again(const Result& death);
    // The death that fails the task, though its other calls have been made.
    [[nodiscard]] const std::optional<Result>& blamed() const { return blamed_; }
    // For an attempt that R did not see to its end.
    void close_attempt();

private:
    // Every field is a double, which R reads and writes as it is.
    struct Request {
        double task = 0;
        double attempt = 0;
        double seed = 0;
        double passed = 0;   // calls of the task that are not to be made again
        double careful = 0;  // how many to make one at a time, to find the one that kills R
        double outcome = 0;  // if not 0, the last of those passed killed R in this way
        double signal = 0;
    };
    struct Reply {
        double length = 0;  // of `blocks`
        double passed = 0;
        double ahead = 0;  // the most calls that it makes before its next reply; 0 at the task's end
        double calls = 0;
        double status = 0;
        double cpu_seconds = 0;
    };
    void send();

    std::string folder_;
    TaskId holder_;
    ResultsWriter& results_;
    File requests_;
    File replies_;
    File blocks_;
    Request request_;
    Reply last_;
    std::optional<Result> blamed_;
};

}  // namespace ferry
