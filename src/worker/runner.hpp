// Runs attempts for a worker. The real one starts processes; the simulator's lets time pass.
#pragma once

#include "model/attempt.hpp"

namespace ferry {

struct Bounds {
    Bytes memory = 0;  // 0: none
    Seconds time = 0;
    Outcome when_late = Outcome::timeout;
    bool is_alone = false;  // it was killed for memory beside others, so it shares nothing now
    unsigned checkpoints = 0;
};

class Runner {
public:
    virtual ~Runner() = default;

    virtual void start(const Attempt& attempt, const Bounds& bounds) = 0;
    // Returns when an attempt ends, when there is news for the worker, or when the time is up.
    virtual std::vector<Result> wait(Seconds at_most) = 0;
    // Ends all attempts. `wait` gives their results.
    virtual void interrupt() = 0;

    [[nodiscard]] virtual bool told_to_stop() const = 0;
    // To make way for another run, once the running attempts have ended.
    [[nodiscard]] virtual bool told_to_yield() const = 0;
    [[nodiscard]] virtual bool may_idle() const { return true; }
    // How long the job has been suspended, which counts against no limit.
    [[nodiscard]] virtual Seconds suspended() const = 0;
    [[nodiscard]] virtual Bytes resident() const = 0;
    [[nodiscard]] virtual std::uint64_t output_length() const = 0;
    virtual void sync_output() = 0;
};

}  // namespace ferry
