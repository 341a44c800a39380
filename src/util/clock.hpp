// Time and chance, behind an interface so that the simulator can supply both.
#pragma once

#include <cstdint>
#include <string>

#include "util/units.hpp"

namespace ferry {

class Clock {
public:
    virtual ~Clock() = default;
    // Never steps back. Two readings can be compared only if their clocks have the same name.
    virtual Seconds now() = 0;
    virtual std::string name() = 0;
    virtual void sleep(Seconds span) = 0;
    virtual std::uint64_t random() = 0;
};

Clock& real_clock();
// Seconds since 1970: for showing to people, and never for deciding.
Seconds calendar_time();

}  // namespace ferry
