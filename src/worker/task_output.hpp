// Carries what tasks print from their pipes to the worker's output file, and to their job script's own files.
#pragma once

#include "store/output_file.hpp"
#include "worker/running_task.hpp"

namespace ferry {

class TaskOutput {
public:
    TaskOutput(std::unique_ptr<AppendFile> file, bool keeps_last_words)
        : writer_(std::move(file)), keeps_last_words_(keeps_last_words) {}

    // `events` are those that poll() gave for the pipe.
    void read_pipe(RunningTask& process, Stream stream, int events);
    // False if the pipes had nothing, and are still open.
    bool drain_once(RunningTask& process);
    void drain(RunningTask& process);
    void keep(RunningTask& process, Stream stream, std::string_view bytes);
    void remark(RunningTask& process, const std::string& text);

    [[nodiscard]] std::uint64_t length() const { return writer_.length(); }
    void sync() { writer_.sync(); }

private:
    OutputWriter writer_;
    bool keeps_last_words_;
    std::vector<char> block_ = std::vector<char>(64 * kKiB);
};

}  // namespace ferry
