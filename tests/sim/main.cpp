// ferry_sim FIRST COUNT   plays that many seeds, and prints those that break an invariant
// ferry_sim SEED          plays one, and prints its claim log and jobs too
#include <fmt/core.h>

#include "sim/world.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a crash is a finding too
    using namespace ferry;
    const auto first = to_number<std::uint64_t>(argc > 1 ? argv[1] : "");
    const auto count = to_number<std::uint64_t>(argc > 2 ? argv[2] : "1");
    if (!first || !count) {
        fmt::print(stderr, "usage: ferry_sim FIRST_SEED [COUNT]\n");
        return 2;
    }
    std::uint64_t broken = 0;
    for (auto seed = *first; seed < *first + *count; ++seed) {
        const auto faults = sim::simulate(seed, argc == 2);
        if (faults.empty()) continue;
        ++broken;
        fmt::print("seed {}: {}\n", seed, faults[0]);
        static_cast<void>(std::fflush(stdout));
    }
    fmt::print("{} of {} seeds broke an invariant\n", broken, *count);
    return broken == 0 ? 0 : 1;
}
