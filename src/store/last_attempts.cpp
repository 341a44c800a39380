#include "store/last_attempts.hpp"

#include <ranges>

#include "store/journal.hpp"

namespace ferry {
namespace {

constexpr TaskId kWindow = 1U << 16;
constexpr std::uint64_t kSpanBytes = 60 * kKiB;

}  // namespace

bool LastAttempts::update(const Ledger& ledger) {
    tasks_ = ledger.tasks;
    bool whole = true;
    for (const auto& past : ledger.past) {
        if (past.role == Role::worker && past.worker != 0) whole &= extend(past.worker, past.journal_length, false);
    }
    for (const auto& seat : ledger.seats) {
        if (ledger.is_working(seat)) whole &= extend(seat.worker, seat.journal_length, true);
    }
    return whole;
}

bool LastAttempts::extend(EntryNumber worker, std::uint64_t settled, bool live) {
    auto& index = journals_[worker];
    if (!live && index.length == settled) return true;
    if (!live && index.length > settled) {
        index = {};  // it wrote on after it was given up for dead
        window_.clear();
    }
    auto& spans = index.spans;
    const auto note = [&](const Record& record, std::uint64_t offset) {
        const auto* attempt = attempt_in(record);
        if (attempt == nullptr) return;
        if (spans.empty() || offset - spans.back().from > kSpanBytes) {
            if (!spans.empty()) spans.back().to = offset;
            spans.push_back({offset, offset, attempt->task, attempt->task});
        }
        spans.back().lowest = std::min(spans.back().lowest, attempt->task);
        spans.back().highest = std::max(spans.back().highest, attempt->task);
        window_.clear();
    };
    index.length =
        read_journal(directory_.disk(), directory_.journal(worker), index.length, live ? kWholeJournal : settled, note);
    if (!spans.empty()) spans.back().to = index.length;
    return index.length >= settled;
}

void LastAttempts::visit_attempts(TaskId first, TaskId last, const std::function<void(const LastAttempt&)>& visit) {
    for (const auto& journal : journals_) {
        const auto pass_on = [&](const Record& record, std::uint64_t /*offset*/) {
            const auto* attempt = attempt_in(record);
            if (attempt == nullptr || attempt->task < first || attempt->task > last) return;
            const auto* result = std::get_if<Result>(&record);
            visit({journal.first, result != nullptr, result != nullptr ? *result : Result{.attempt = *attempt}});
        };
        for (const auto& span : journal.second.spans) {
            if (span.highest < first || span.lowest > last) continue;
            read_journal(directory_.disk(), directory_.journal(journal.first), span.from, span.to, pass_on);
        }
    }
}

void LastAttempts::load_window(TaskId first) {
    window_start_ = first;
    window_.assign(std::min(kWindow, tasks_ - first + 1), {});
    visit_attempts(first, first + static_cast<TaskId>(window_.size()) - 1, [&](const LastAttempt& one) {
        auto& last = window_[one.result.attempt.task - first];
        if (one.result.attempt.claim >= last.result.attempt.claim) last = one;
    });
}

std::vector<LastAttempt> LastAttempts::all_of(TaskId task) {
    std::map<EntryNumber, LastAttempt> by_claim;
    visit_attempts(task, task, [&](const LastAttempt& one) { by_claim[one.result.attempt.claim] = one; });
    const auto attempts = std::views::values(by_claim);
    return {attempts.begin(), attempts.end()};
}

const LastAttempt* LastAttempts::of(TaskId task) {
    if (task == 0 || task > tasks_) return nullptr;
    if (task - window_start_ >= window_.size()) load_window(task);
    const auto& last = window_[task - window_start_];
    return last.worker == 0 ? nullptr : &last;
}

}  // namespace ferry
