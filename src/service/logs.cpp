#include "service/logs.hpp"

#include <fmt/core.h>

#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::size_t kOpenReaders = 16;

}  // namespace

std::uint64_t LogReader::read(const LastAttempt& last, std::uint64_t from, const OutputVisitor& visit) {
    const auto& attempt = last.result.attempt;
    from = std::max(from, attempt.output_start);
    const auto end = last.finished ? attempt.output_start + last.result.output_length : UINT64_MAX;
    if (from >= end) return from;
    if (readers_.size() >= kOpenReaders && !readers_.contains(last.worker)) readers_.clear();
    const auto path = run_.directory.output(last.worker);
    auto& reader = readers_.try_emplace(last.worker, path).first->second;
    const auto deadline = run_.clock->now() + run_.ledger().site().cache_time;
    while ((from = reader.read(attempt, from, end, visit)) < end && last.finished) {
        if (run_.clock->now() > deadline) {
            throw Error(Blame::system,
                        fmt::format("the output of task {} is cut short in {}", attempt.task, printable(path)),
                        "try again in a minute, in case the file system is behind");
        }
        run_.clock->sleep(0.5);
    }
    return from;
}

LogFollower::LogFollower(TaskTable& table, RangeSet tasks, EntryNumber since)
    : table_(table), reader_(table.watch().run()), tasks_(std::move(tasks)), since_(since), next_(tasks_.after(0)) {}

bool LogFollower::advance(const OutputVisitor& visit) {
    for (; next_; next_ = tasks_.after(*next_)) {
        const auto row = table_.row(*next_);
        if (row.last && row.last->result.attempt.claim >= since_) {
            if (current_ && current_->result.attempt != row.last->result.attempt) {
                reader_.read(*current_, offset_, visit);
                offset_ = 0;
            }
            current_ = row.last;
            offset_ = reader_.read(*row.last, offset_, visit);
        }
        if (row.state != State::done && row.state != State::failed && !table_.watch().is_over()) return false;
        current_.reset();
        offset_ = 0;
    }
    return true;
}

}  // namespace ferry
