#include "sim/fibers.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <vector>

#include "util/hash.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#else
namespace {
// NOLINTBEGIN(bugprone-reserved-identifier)
void __sanitizer_start_switch_fiber(void** /*unused*/, const void* /*unused*/, std::size_t /*unused*/) {}
void __sanitizer_finish_switch_fiber(void* /*unused*/, const void** /*unused*/, std::size_t* /*unused*/) {}
// NOLINTEND(bugprone-reserved-identifier)
}  // namespace
#endif

namespace ferry::sim {
namespace {

constexpr std::size_t kStackSize = 256 * kKiB;

Fibers* entering = nullptr;

std::vector<std::unique_ptr<char[]>>& spare_stacks() {
    static std::vector<std::unique_ptr<char[]>> stacks;
    return stacks;
}

void swap_exceptions(Process& process) {
    std::swap_ranges(process.exceptions.begin(), process.exceptions.end(),
                     reinterpret_cast<char*>(abi::__cxa_get_globals()));
}

}  // namespace

Seconds host_time(const Fibers& fibers) {
    return fibers.now() + static_cast<double>(hash_of(fibers.self().host) % 100000);
}

Fibers::~Fibers() { kill_all(); }

void Fibers::kill_all() {
    for (auto& process : processes_) kill(process);
    run(now_);
}

Process& Fibers::start(std::string host, std::function<void()> body) {
    auto& process = processes_.emplace_back(Process{.host = std::move(host), .body = std::move(body)});
    schedule(process, now_);
    return process;
}

void Fibers::schedule(Process& process, Seconds at) {
    queue_.erase(process.turn);
    process.turn = {at, ++turns_};
    queue_[process.turn] = &process;
}

bool Fibers::run(Seconds until) {
    while (!queue_.empty() && queue_.begin()->first.first <= until) {
        auto& process = *queue_.begin()->second;
        now_ = process.turn.first;
        queue_.erase(queue_.begin());
        if (!process.killed && process.frozen_until > now_) {
            schedule(process, process.frozen_until);
        } else {
            resume(process);
        }
    }
    return queue_.empty();
}

void Fibers::resume(Process& process) {
    if (!process.stack) {
        if (spare_stacks().empty()) spare_stacks().push_back(std::make_unique_for_overwrite<char[]>(kStackSize));
        process.stack = std::move(spare_stacks().back());
        spare_stacks().pop_back();
        getcontext(&process.context);
        process.context.uc_stack = {process.stack.get(), 0, kStackSize};
        makecontext(&process.context, enter, 0);
    }
    entering = this;
    running_ = &process;
    void* fake_stack = nullptr;
    swap_exceptions(process);
    __sanitizer_start_switch_fiber(&fake_stack, process.stack.get(), kStackSize);
    swapcontext(&home_, &process.context);
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
    swap_exceptions(process);
    running_ = nullptr;
    if (process.ended) spare_stacks().push_back(std::move(process.stack));
}

void Fibers::enter() {
    auto& fibers = *entering;
    __sanitizer_finish_switch_fiber(nullptr, &fibers.home_stack_, &fibers.home_size_);
    try {
        if (!fibers.self().killed) fibers.self().body();
    } catch (const Killed&) {  // NOLINT(bugprone-empty-catch): that was the point
    }
    fibers.self().ended = true;
    fibers.queue_.erase(fibers.self().turn);
    fibers.suspend(true);
}

void Fibers::suspend(bool for_good) {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(for_good ? nullptr : &fake_stack, home_stack_, home_size_);
    swapcontext(&running_->context, &home_);
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fibers::sleep(Seconds span) {
    auto& process = self();
    if (process.killed) throw Killed();
    const auto wake_at = now_ + std::max(span, 1e-4);
    const bool is_next = (queue_.empty() || wake_at < queue_.begin()->first.first) && span < 1;
    if (is_next && process.frozen_until <= now_) {
        now_ = wake_at;
        return;
    }
    schedule(process, wake_at);
    suspend(false);
    if (process.killed) throw Killed();
}

void Fibers::kill(Process& process) {
    if (process.ended) return;
    process.killed = true;
    if (&process != running_) schedule(process, now_);
}

void Fibers::terminate(Process& process) {
    process.terminated = true;
    if (!process.ended && process.listens) schedule(process, now_);
}

}  // namespace ferry::sim
