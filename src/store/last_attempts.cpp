#include "store/last_attempts.hpp"

#include "store/journal.hpp"

namespace ferry {
namespace {

constexpr TaskId kWindow = 1U << 16;
constexpr std::uint64_t kStretchBytes = 60 * kKiB;

const Attempt* attempt_in(const Record& record) {
    const auto* result = std::get_if<Result>(&record);
    return result != nullptr ? &result->attempt : std::get_if<Attempt>(&record);
}

}  // namespace

bool LastAttempts::update(const Ledger& ledger) {
    tasks_ = ledger.tasks;
    bool whole = true;
    for (const auto& past : ledger.past) {
        if (past.role == Role::worker && past.worker != 0) whole &= extend(past.worker, past.journal_length, false);
    }
    for (const auto& seat : ledger.seats) {
        if (seat.joined() && ledger.is_worker(seat)) whole &= extend(seat.worker, seat.journal_length, true);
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
    auto& stretches = index.stretches;
    const auto note = [&](const Record& record, std::uint64_t offset) {
        const auto* attempt = attempt_in(record);
        if (attempt == nullptr) return;
        if (stretches.empty() || offset - stretches.back().from > kStretchBytes) {
            if (!stretches.empty()) stretches.back().to = offset;
            stretches.push_back({offset, offset, attempt->task, attempt->task});
        }
        stretches.back().lowest = std::min(stretches.back().lowest, attempt->task);
        stretches.back().highest = std::max(stretches.back().highest, attempt->task);
        window_.clear();
    };
    index.length =
        read_journal(directory_.disk(), directory_.journal(worker), index.length, live ? kWholeJournal : settled, note);
    if (!stretches.empty()) stretches.back().to = index.length;
    return index.length >= settled;
}

void LastAttempts::load_window(TaskId first) {
    window_start_ = first;
    window_.assign(std::min(kWindow, tasks_ - first + 1), {});
    for (const auto& journal : journals_) {
        const auto keep_if_latest = [&](const Record& record, std::uint64_t /*offset*/) {
            const auto* attempt = attempt_in(record);
            if (attempt == nullptr || attempt->task - first >= window_.size()) return;
            auto& last = window_[attempt->task - first];
            if (attempt->claim < last.result.attempt.claim) return;
            const auto* result = std::get_if<Result>(&record);
            last = {journal.first, result != nullptr, result != nullptr ? *result : Result{.attempt = *attempt}};
        };
        for (const auto& stretch : journal.second.stretches) {
            if (stretch.highest < first || stretch.lowest >= first + window_.size()) continue;
            read_journal(directory_.disk(), directory_.journal(journal.first), stretch.from, stretch.to,
                         keep_if_latest);
        }
    }
}

const LastAttempt* LastAttempts::of(TaskId task) {
    if (task == 0 || task > tasks_) return nullptr;
    if (task - window_start_ >= window_.size()) load_window(task);
    const auto& last = window_[task - window_start_];
    return last.worker == 0 ? nullptr : &last;
}

}  // namespace ferry
