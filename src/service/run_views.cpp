#include "service/run_views.hpp"

#include <deque>

#include "service/complaints.hpp"
#include "service/failures.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMostGroups = 50;
constexpr std::size_t kLongestTail = 256 * kKiB;

}  // namespace

std::vector<WorkerSpan> timeline_of(const Watch& watch) {
    const auto& run = watch.run();
    std::map<EntryNumber, WorkerSpan> workers;
    std::vector<Seconds> times;
    const auto time_of = [&](EntryNumber entry) { return entry < times.size() ? times[entry] : 0; };
    Ledger ledger;
    run.log.replay([&](const Events& entry, Seconds written) {
        times.push_back(written);
        for (const auto& event : entry) {
            if (const auto* join = std::get_if<event::Join>(&event))
                workers[ledger.length] = {join->job, join->host, JobState::running, time_of(join->seat.batch),
                                          written,   0,          join->slots};
            if (const auto* settle = std::get_if<event::Settle>(&event); settle && workers.contains(settle->worker)) {
                workers[settle->worker].done += settle->report.done.size();
                workers[settle->worker].failed += settle->report.failed.size();
            }
        }
        const auto gone = ledger.past.size();
        ledger.apply(entry);
        for (auto i = gone; i < ledger.past.size(); ++i) {
            const auto found = workers.find(ledger.past[i].worker);
            if (found == workers.end()) continue;
            found->second.state = ledger.past[i].state;
            found->second.ended = written;
        }
    });
    std::vector<WorkerSpan> spans;
    for (auto& [worker, span] : workers) {
        const auto unsettled = watch.unsettled_by(worker);
        span.done += unsettled.done.size();
        span.failed += unsettled.failed.size();
        if (span.slots > 0) spans.push_back(std::move(span));
    }
    for (const auto& seat : ledger.seats) {
        if (ledger.is_worker(seat) && !seat.joined())
            spans.push_back(
                {.job = seat.job, .submitted = time_of(seat.id.batch), .slots = ledger.intent_of(seat).shape.slots});
    }
    return spans;
}

FailureSummaries summarise_failures(TaskTable& table) {
    auto failures = group_failures(table);
    FailureSummaries found{.unexamined = failures.unexamined, .advice = complaints_about(table.watch())};
    for (auto& group : failures.groups) {
        if (found.groups.size() == kMostGroups) {
            found.unexamined += group.tasks.size();
            continue;
        }
        const auto& last = group.first.last;
        found.groups.push_back({std::move(group.tasks), group.parameters, std::string(group.first.reason),
                                last && last->finished ? std::optional(last->result.exit_code) : std::nullopt,
                                group.last_errors});
    }
    return found;
}

LogTail tail_of(TaskTable& table, TaskId task, std::uint32_t attempt, std::uint64_t from) {
    const auto last = table.row(task).last;
    if (!last) return {};
    LogTail tail{.attempt = last->result.attempt.number};
    std::deque<LogPiece> pieces;
    std::size_t size = 0;
    tail.from = LogReader(table.watch().run())
                    .read(*last, attempt == tail.attempt ? from : 0, [&](Stream stream, std::string_view bytes) {
                        pieces.push_back({stream, {std::string(bytes)}});
                        for (size += bytes.size(); size > kLongestTail;) {
                            auto& first = pieces.front().data.bytes;
                            const auto excess = std::min(size - kLongestTail, first.size());
                            first.erase(0, excess);
                            if (first.empty()) pieces.pop_front();
                            size -= excess;
                            tail.skipped += excess;
                        }
                    });
    for (auto& piece : pieces) {
        if (tail.pieces.empty() || tail.pieces.back().stream != piece.stream) tail.pieces.push_back({piece.stream});
        tail.pieces.back().data.bytes += piece.data.bytes;
    }
    return tail;
}

}  // namespace ferry
