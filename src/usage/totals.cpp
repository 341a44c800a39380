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
    using Own = UsageTotals;
    for (const auto count : {&Own::jobs_, &Own::failed_, &Own::cancelled_, &Own::waiters_})
        this->*count += other.*count;
    for (const auto sum :
         {&Own::wait_, &Own::whole_wall_, &Own::cores_, &Own::wall_seconds_, &Own::core_seconds_, &Own::gpu_seconds_})
        this->*sum += other.*sum;
    cpu_.add(other.cpu_);
    memory_.add(other.memory_);
    users_.resize(std::max(users_.size(), other.users_.size()));
    for (std::size_t i = 0; i < other.users_.size(); ++i) users_[i] |= other.users_[i];
}

UsageRow UsageTotals::row(std::string key, std::optional<double> median_wait) const {
    std::uint64_t users = 0;
    for (const auto bits : users_) users += static_cast<std::uint64_t>(std::popcount(bits));
    return {.key = std::move(key),
            .jobs = jobs_,
            .users = users,
            .failed = failed_,
            .cancelled = cancelled_,
            .wall_seconds = wall_seconds_,
            .core_seconds = core_seconds_,
            .gpu_seconds = gpu_seconds_,
            .mean_wait = quotient(wait_, waiters_),
            .median_wait = median_wait,
            .mean_wall = quotient(whole_wall_, jobs_),
            .mean_cores = quotient(cores_, jobs_),
            .cpu_efficiency = quotient(cpu_.used, cpu_.held),
            .memory_efficiency = quotient(memory_.used, memory_.held)};
}

}  // namespace ferry
