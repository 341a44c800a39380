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

bool follow_logs(TaskTable& table, const RangeSet& tasks, EntryNumber since, LogCursor& cursor,
                 const OutputVisitor& visit) {
    LogReader reader(table.watch().run());
    const bool uses_dmtcp = table.watch().run().ledger().terms().uses_dmtcp();
    const OutputVisitor show = [&](Stream stream, std::string_view bytes) {
        if (stream == Stream::output && uses_dmtcp) {
            const auto repeated = std::min<std::uint64_t>(cursor.shown - cursor.printed, bytes.size());
            cursor.printed += bytes.size();
            cursor.shown = std::max(cursor.shown, cursor.printed);
            bytes.remove_prefix(repeated);
            if (bytes.empty()) return;
        }
        visit(stream, bytes);
    };
    while (const auto task = tasks.after(cursor.passed)) {
        const auto row = table.row(*task);
        for (const auto& one : table.speaking_attempts(*task)) {
            const auto& attempt = one.result.attempt;
            if (attempt.claim < (cursor.current ? cursor.current->result.attempt.claim : since)) continue;
            if (cursor.current && cursor.current->result.attempt != attempt) {
                reader.read(*cursor.current, cursor.offset, show);
                const auto& ended = cursor.current->result;
                cursor.shown -= ended.outcome == Outcome::paused ? cursor.printed : 0;
                cursor.offset = cursor.printed = 0;
            }
            cursor.current = one;
            cursor.offset = reader.read(one, cursor.offset, show);
        }
        if (row.state != State::done && row.state != State::failed && !table.watch().is_over()) return false;
        cursor = {.passed = *task};
    }
    return true;
}

}  // namespace ferry
