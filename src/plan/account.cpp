#include "plan/account.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

namespace ferry {
namespace {

constexpr std::size_t kBins = 8;
constexpr std::size_t kMostOutliers = 3;
constexpr std::size_t kFewestToCompare = 5;
constexpr double kFarAbove = 1.5;  // times the median
constexpr double kFence = 3;       // times the range between the quartiles
// What is worth a word.
constexpr double kWasteful = 4;
constexpr Bytes kNotableMemory = kGiB;
constexpr Seconds kNotableTime = kHour;

// Of equal width, or of equal ratio where a few large values would leave most in the first.
std::vector<Bin> bins_of(const std::vector<std::pair<double, std::uint32_t>>& sorted) {
    const auto least = sorted.front().first;
    const auto most = sorted.back().first;
    const bool by_ratio = least > 0 && most > 30 * least;
    const auto count = most > least * 1.05 ? kBins : 1;
    const auto edge = [&](std::size_t index) {
        const auto share = static_cast<double>(index) / static_cast<double>(count);
        return by_ratio ? least * std::pow(most / least, share) : least + (most - least) * share;
    };
    std::vector<Bin> bins;
    bins.reserve(count);
    for (std::size_t index = 0; index < count; ++index) bins.push_back({edge(index), edge(index + 1)});
    auto bin = bins.begin();
    for (const auto& [value, number] : sorted) {
        while (value >= bin->to && bin + 1 != bins.end()) ++bin;
        ++bin->count;
    }
    return bins;
}

}  // namespace

Distribution distribution_of(std::vector<std::pair<double, std::uint32_t>> values, double least_gap) {
    std::erase_if(values, [](const auto& entry) { return entry.first < 0; });
    if (values.empty()) return {};
    std::ranges::sort(values);
    const auto count = values.size();
    const auto median = (values[(count - 1) / 2].first + values[count / 2].first) / 2;
    Distribution found{count, values.front().first, median, values.back().first, bins_of(values)};
    const auto lower = values[(count - 1) / 4].first;
    const auto upper = values[(count - 1) * 3 / 4].first;
    const auto fence = std::max({upper + kFence * (upper - lower), kFarAbove * median, median + least_gap});
    for (auto entry = values.rbegin(); count >= kFewestToCompare && entry->first > fence; ++entry) {
        if (found.outliers.size() == kMostOutliers) break;
        found.outliers.push_back({entry->second, entry->first});
    }
    return found;
}

void take_stock(const std::vector<Use>& uses, unsigned ranks, Outgrown outgrown, Account& account) {
    const auto distribution = [&](double least_gap, const auto& measure) {
        std::vector<std::pair<double, std::uint32_t>> values;
        values.reserve(uses.size());
        for (const auto& use : uses) values.emplace_back(measure(use), use.number);
        return distribution_of(std::move(values), least_gap);
    };
    account.memory = distribution(16 * kMiB, [](const Use& use) { return use.peak; });
    account.time = distribution(1, [](const Use& use) { return use.seconds; });
    account.cores =
        distribution(0.5, [](const Use& use) { return use.seconds > 0 ? use.cpu_seconds / use.seconds : -1; });
    Consumption all{.timing = {.longest = account.time.most}, .peak = static_cast<Bytes>(account.memory.most)};
    for (const auto& use : uses) {
        account.held += std::max(use.seconds, 0.0) * account.asked.cpus * std::max(ranks, 1U);
        if (use.cpu_seconds >= 0 && use.seconds >= 0) all.add({{1, use.seconds}, use.cpu_seconds});
    }
    if (all.timing.count > 0) account.used = all.cpu_seconds;
    auto& next = account.next = sizing_for(all, account.asked.cpus, ranks);
    if (account.memory.count == 0) next.memory = 0;
    if (account.time.count == 0) next.time = 0;
    if (account.cores.count == 0) next.cpus = 0;
    // What was cut off tells only that it needs more.
    if (outgrown.memory > 0) next.memory = std::max(next.memory, 2 * outgrown.memory);
    if (outgrown.time > 0) next.time = std::max(next.time, 2 * outgrown.time);
}

std::optional<std::string> word_on_waste(const Consumption& used, const Terms& terms) {
    if (used.timing.count == 0 || terms.session || terms.checkpoint || !terms.measures_all()) return {};
    const auto enough = sizing_for(used, terms.cpus, terms.spread.ranks);
    Sizing better;
    Strings facts;
    const auto is_far_above = [](const Limit& limit, double needed, double notable) {
        return limit.typed && limit.start >= std::max(kWasteful * needed, notable);
    };
    if (is_far_above(terms.memory, static_cast<double>(used.peak), kNotableMemory)) {
        better.memory = enough.memory;
        facts.push_back(
            fmt::format("{} of {}", format_size(used.peak), format_size(static_cast<Bytes>(terms.memory.start))));
    }
    if (!terms.site.embedded && is_far_above(terms.time, used.timing.longest, kNotableTime)) {
        better.time = enough.time;
        facts.push_back(fmt::format("{} of {}", format_span(used.timing.longest), format_span(terms.time.start)));
    }
    if (terms.cpus >= 2 * enough.cpus && used.timing.mean() >= 1) {
        better.cpus = enough.cpus;
        facts.push_back(fmt::format("{:.1f} of {}", used.cores(), counted(terms.cpus, "core")));
    }
    if (facts.empty()) return {};
    return fmt::format("a task used only {}; next time: {}", join(facts, ", "), as_options(better));
}

}  // namespace ferry
