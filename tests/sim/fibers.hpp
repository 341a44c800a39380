// Simulated processes. Each runs real, blocking code on a stack of its own, and only one runs at a time,
// in an order that depends on nothing but simulated time.
#pragma once

#include <ucontext.h>

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <string>

#include "util/units.hpp"

namespace ferry::sim {

class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}
    std::uint64_t any() { return engine_(); }
    unsigned below(std::size_t bound) { return static_cast<unsigned>(any() % bound); }
    double between(double low, double high) { return low + (high - low) * static_cast<double>(any() >> 11) * 0x1p-53; }
    bool chance(double probability) { return probability > 0 && between(0, 1) < probability; }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

private:
    std::mt19937_64 engine_;
};

// Unwinds a killed process. It is no std::exception, so the code under test cannot catch it.
struct Killed {};

struct Process {
    std::string host;
    bool may_crash = false;  // at any write
    bool terminated = false;
    bool killed = false;
    bool ended = false;
    bool listens = false;  // a signal cuts its sleep short
    Seconds frozen_until = 0;

    std::function<void()> body;
    std::unique_ptr<char[]> stack;
    ucontext_t context{};
    std::array<char, 16> exceptions{};  // the C++ runtime keeps these for each thread, not for each stack
    std::pair<Seconds, std::uint64_t> turn;
};

class Fibers {
public:
    Fibers() = default;
    Fibers(const Fibers&) = delete;
    Fibers& operator=(const Fibers&) = delete;
    ~Fibers();

    Process& start(std::string host, std::function<void()> body);
    // Until no process is left, or this time. False if any is left.
    bool run(Seconds until);
    void kill_all();

    [[nodiscard]] Seconds now() const { return now_; }
    [[nodiscard]] Process& self() const { return *running_; }
    void sleep(Seconds span);
    void kill(Process& process);
    void terminate(Process& process);

private:
    void schedule(Process& process, Seconds at);
    void resume(Process& process);
    void suspend(bool for_good);
    static void enter();

    Seconds now_ = 0;
    std::uint64_t turns_ = 0;
    std::list<Process> processes_;
    std::map<std::pair<Seconds, std::uint64_t>, Process*> queue_;
    Process* running_ = nullptr;
    ucontext_t home_{};
    const void* home_stack_ = nullptr;
    std::size_t home_size_ = 0;
};

// The running process's own clock. No two hosts agree, so comparing theirs goes wrong.
Seconds host_time(const Fibers& fibers);

}  // namespace ferry::sim
