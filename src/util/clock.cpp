#include "util/clock.hpp"

#include <chrono>
#include <thread>

#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

using Span = std::chrono::duration<Seconds>;

class RealClock final : public Clock {
public:
    Seconds now() override { return Span(std::chrono::steady_clock::now().time_since_epoch()).count(); }
    std::string name() override { return name_; }
    void sleep(Seconds span) override { std::this_thread::sleep_for(Span(span)); }
    std::uint64_t random() override { return random_number(); }

private:
    std::string name_ = platform::host_name() + "/" + platform::boot_id();
};

}  // namespace

Clock& real_clock() {
    static RealClock clock;
    return clock;
}

Seconds calendar_time() { return Span(std::chrono::system_clock::now().time_since_epoch()).count(); }

}  // namespace ferry
