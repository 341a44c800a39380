#include "plan/sizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "plan/tunables.hpp"

namespace ferry {
namespace {

struct Grain {
    double below;
    double step;
};

double rounded_up(double amount, std::initializer_list<Grain> grains, double coarsest) {
    const auto* grain = std::ranges::find_if(grains, [&](const Grain& one) { return amount <= one.below; });
    const auto step = grain == grains.end() ? coarsest : grain->step;
    return std::ceil(amount / step) * step;
}

unsigned cores_for(double used, unsigned offered) {
    return static_cast<unsigned>(
        std::clamp<double>(std::ceil(used - tunable::kIdleCoreShare), 1, std::max(offered, 1U)));
}

}  // namespace

Bytes memory_for(double peak) {
    constexpr double kMega = kMiB;
    constexpr double kGiga = kGiB;
    constexpr double kMost = 1024 * 1024 * kGiga;
    const auto wanted = std::min(std::max(peak * tunable::kMemoryMargin, peak + tunable::kLeastMemoryMargin), kMost);
    const auto size = rounded_up(wanted,
                                 {{100 * kMega, kMega},
                                  {250 * kMega, 5 * kMega},
                                  {1000 * kMega, 10 * kMega},
                                  {10 * kGiga, kGiga / 10},
                                  {1000 * kGiga, kGiga},
                                  {10240 * kGiga, 102.4 * kGiga}},
                                 1024 * kGiga);
    return static_cast<Bytes>(std::ceil(size));
}

Seconds time_for(Seconds longest) {
    const auto wanted = std::max(longest * tunable::kTimeMargin, longest + tunable::kLeastTimeMargin);
    return rounded_up(std::min(wanted, 3650 * kDay),
                      {{2 * kMinute, 5}, {20 * kMinute, kMinute}, {2 * kHour, 5 * kMinute}, {10 * kHour, kHour / 2}},
                      kHour);
}

Sizing sizing_for(const Consumption& used, unsigned cpus, unsigned ranks) {
    const auto kept = ranks > 0 ? cpus : cores_for(used.cores(), cpus);
    const auto slowdown = ranks > 0 ? 1 : std::max(1.0, used.cores() / kept);
    return {memory_for(static_cast<double>(used.peak)), time_for(used.timing.longest * slowdown), kept};
}

std::string as_options(const Sizing& sizing) {
    Strings options;
    if (sizing.memory > 0) options.push_back("--mem " + format_size(sizing.memory));
    if (sizing.time > 0) options.push_back("--time " + format_span(sizing.time));
    if (sizing.cpus > 0) options.push_back(fmt::format("--cpus {}", sizing.cpus));
    return join(options, " ");
}

}  // namespace ferry
