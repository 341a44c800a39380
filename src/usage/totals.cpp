#include "usage/totals.hpp"

#include <numeric>

namespace ferry {
namespace {

constexpr std::size_t kBits = 64;

std::optional<double> quotient(auto amount, auto count) {
    return count > 0 ? std::optional(static_cast<double>(amount) / static_cast<double>(count)) : std::nullopt;
}

std::optional<double> median_of(std::vector<std::uint32_t>& values) {
    if (values.empty()) return {};
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    const double below = values.size() % 2 == 0 ? *std::max_element(values.begin(), middle) : *middle;
    return (below + *middle) / 2;
}

}  // namespace

void UsageTotals::add_user(std::uint32_t user) {
    last_user_ = user;
    if (user == kNoUser) return;
    if (users_.size() <= user / kBits) users_.resize(user / kBits + 1);
    users_[user / kBits] |= std::uint64_t{1} << user % kBits;
}

void UsageTotals::add(const UsageTotals& other) {
    for (const auto sum : {&UsageRow::jobs, &UsageRow::failed, &UsageRow::cancelled, &UsageRow::wall_seconds,
                           &UsageRow::core_seconds, &UsageRow::gpu_seconds})
        row_.*sum += other.row_.*sum;
    whole_wall_ += other.whole_wall_;
    cores_ += other.cores_;
    cpu_.add(other.cpu_.used, other.cpu_.held);
    memory_.add(other.memory_.used, other.memory_.held);
    waits_.insert(waits_.end(), other.waits_.begin(), other.waits_.end());
    users_.resize(std::max(users_.size(), other.users_.size()));
    for (std::size_t i = 0; i < other.users_.size(); ++i) users_[i] |= other.users_[i];
}

UsageRow UsageTotals::conclude(std::string key) {
    auto row = row_;
    row.key = std::move(key);
    for (const auto bits : users_) row.users += static_cast<std::uint64_t>(std::popcount(bits));
    row.mean_wait = quotient(std::accumulate(waits_.begin(), waits_.end(), std::uint64_t{0}), waits_.size());
    row.median_wait = median_of(waits_);
    row.mean_wall = quotient(whole_wall_, row.jobs);
    row.mean_cores = quotient(cores_, row.jobs);
    row.cpu_efficiency = quotient(cpu_.used, cpu_.held);
    row.memory_efficiency = quotient(memory_.used, memory_.held);
    waits_ = {};
    return row;
}

}  // namespace ferry
