#include "worker/task_output.hpp"

#include <poll.h>
#include <unistd.h>

#include "worker/last_words.hpp"

namespace ferry {
namespace {

constexpr int kMostReads = 64;  // against a process that never stops printing

}  // namespace

void TaskOutput::read_pipe(RunningTask& process, Stream stream, int events) {
    if (events == 0) return;
    auto& reader = process.pipes.at(static_cast<std::size_t>(stream)).reader;
    const auto count = (events & POLLIN) != 0 ? read(reader.fd(), block_.data(), block_.size()) : 0;
    if (count > 0) keep(process, stream, {block_.data(), static_cast<std::size_t>(count)});
    if (count == 0) reader.close();
}

void TaskOutput::keep(RunningTask& process, Stream stream, std::string_view bytes) {
    writer_.add(process.result.attempt, stream, bytes);
    process.result.output_length = writer_.length() - process.result.attempt.output_start;
    if (keeps_last_words_ && (stream == Stream::errors || process.is_joined))
        keep_last_words(process.last_words, bytes);
    if (const auto complaint = process.copies.add(stream, bytes)) remark(process, *complaint);
}

void TaskOutput::remark(RunningTask& process, const std::string& text) {
    keep(process, Stream::errors, "ferry: " + text + "\n");
}

bool TaskOutput::drain_once(RunningTask& process) {
    std::array<pollfd, 2> ready{{{process.pipes[0].reader.fd(), POLLIN, 0}, {process.pipes[1].reader.fd(), POLLIN, 0}}};
    if (poll(ready.data(), ready.size(), 0) <= 0) return false;
    read_pipe(process, Stream::output, ready[0].revents);
    read_pipe(process, Stream::errors, ready[1].revents);
    return true;
}

void TaskOutput::drain(RunningTask& process) {
    for (int round = 0; process.has_open_pipe() && round < kMostReads && drain_once(process); ++round) {}
}

}  // namespace ferry
