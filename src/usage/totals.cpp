#include "usage/totals.hpp"

namespace ferry {
namespace {

constexpr std::size_t kBits = 64;

std::optional<double> quotient(auto amount, auto count) {
    return count > 0 ? std::optional(static_cast<double>(amount) / static_cast<double>(count)) : std::nullopt;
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
    for (const auto ratio : {&UsageTotals::cpu_, &UsageTotals::memory_, &UsageTotals::wait_})
        (this->*ratio).add((other.*ratio).above, (other.*ratio).below);
    users_.resize(std::max(users_.size(), other.users_.size()));
    for (std::size_t i = 0; i < other.users_.size(); ++i) users_[i] |= other.users_[i];
}

UsageRow UsageTotals::row(std::string key, std::optional<double> median_wait) const {
    auto row = row_;
    row.key = std::move(key);
    for (const auto bits : users_) row.users += static_cast<std::uint64_t>(std::popcount(bits));
    row.mean_wait = quotient(wait_.above, wait_.below);
    row.median_wait = median_wait;
    row.mean_wall = quotient(whole_wall_, row.jobs);
    row.mean_cores = quotient(cores_, row.jobs);
    row.cpu_efficiency = quotient(cpu_.above, cpu_.below);
    row.memory_efficiency = quotient(memory_.above, memory_.below);
    return row;
}

}  // namespace ferry
