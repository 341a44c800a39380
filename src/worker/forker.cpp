#include "worker/forker.hpp"

#include <csignal>
#include <span>

#include "util/error.hpp"

namespace ferry {
namespace {

constexpr Seconds kLongestStart = 10 * kMinute;

}  // namespace

Forker::Forker(WarmPlan plan, std::string note_path, Bytes least_memory_limit)
    : r_words_(plan.words.size()),
      r_(std::move(plan)),
      note_path_(std::move(note_path)),
      memory_limit_(least_memory_limit) {}

bool Forker::take(TaskId task, const TaskCommand::Line& line, std::array<int, 2> streams, Seconds patience) {
    const auto arguments = std::span(line.words).subspan(r_words_);
    if (!r_.admits(arguments)) return false;
    patience = patience > 0 ? std::min(patience, kLongestStart) : kLongestStart;
    ask_for(waiting_.emplace_back(Waiting{task, line, streams, real_clock().now() + patience}));
    return true;
}

void Forker::ask_for(Waiting& waiting) {
    if (waiting.is_asked || waiting.is_refused) return;
    r_.start();
    if (r_.state() != WarmR::State::ready) return;
    const auto& [words, variables, files] = waiting.line;
    const Strings arguments(words.begin() + static_cast<std::ptrdiff_t>(r_words_), words.end());
    waiting.is_asked = r_.fork_task(waiting.task, arguments, variables, waiting.streams[0], waiting.streams[1]);
    waiting.is_refused = !waiting.is_asked;
}

void Forker::withdraw(TaskId task) {
    const auto waiting = std::ranges::find(waiting_, task, &Waiting::task);
    if (waiting == waiting_.end()) return;
    if (waiting->pid > 0) kill(waiting->pid, SIGKILL);
    waiting_.erase(waiting);
}

void Forker::hear(const WarmR::Reply& reply, std::vector<Verdict>& verdicts) {
    using Kind = WarmR::Reply::Kind;
    // The parent has gone, and so have the children that it was asked for and that did not start.
    for (auto& waiting : waiting_) waiting.is_refused |= reply.task == 0 && waiting.is_asked;
    const auto waiting = std::ranges::find(waiting_, reply.task, &Waiting::task);
    if (waiting == waiting_.end()) {
        if (reply.kind != Kind::refused && reply.pid > 0) kill(reply.pid, SIGKILL);
        return;
    }
    waiting->pid = reply.pid;
    waiting->is_refused = reply.kind == Kind::refused;
    if (reply.kind != Kind::started) return;
    verdicts.push_back({waiting->task, reply.pid});
    waiting_.erase(waiting);
}

std::vector<Forker::Verdict> Forker::advance() {
    std::vector<Verdict> verdicts;
    for (const auto& reply : r_.advance()) hear(reply, verdicts);
    const auto now = real_clock().now();
    if (r_.state() == WarmR::State::starting &&
        std::ranges::any_of(waiting_, [&](auto& one) { return now > one.deadline; })) {
        r_.give_up(kSlowStart);
    }
    if (r_.state() == WarmR::State::ready && memory_limit_ > 0 && r_.peak() > memory_limit_) {
        r_.give_up("the script's opening alone needs more than a task's memory");
    }
    for (auto& waiting : waiting_) {
        ask_for(waiting);
        if (!waiting.is_asked || now <= waiting.deadline) continue;
        if (waiting.pid > 0) kill(waiting.pid, SIGKILL);
        waiting.is_refused = true;
    }
    std::erase_if(waiting_, [&](Waiting& waiting) {
        if (!waiting.is_refused && r_.state() != WarmR::State::cold) return false;
        verdicts.push_back({waiting.task, 0, std::move(waiting.line)});
        return true;
    });
    leave_note();
    return verdicts;
}

void Forker::note_reaped(pid_t pid) {
    r_.note_reaped(pid);
    for (auto& waiting : waiting_) waiting.is_refused |= waiting.pid == pid;
}

void Forker::leave_note() {
    auto note = r_.account();
    if (note.empty() || note == note_) return;
    note_ = std::move(note);
    try {
        if (read_if_present(note_path_) != note_) replace_file(note_path_, note_, Durability::cached);
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): no task depends on it
    }
}

}  // namespace ferry
