#include "worker/judge.hpp"

#include <csignal>

#include <algorithm>
#include "worker/last_words.hpp"

namespace ferry {
namespace {

constexpr double kNearLimit = 0.8;

bool ended_by(const Result& result, int signal) {
    return result.signal == static_cast<unsigned>(signal) || result.exit_code == 128U + signal;
}

}  // namespace

bool may_be_schedulers_doing(const Result& result) {
    return std::ranges::any_of(std::array{SIGTERM, SIGKILL, SIGINT, SIGUSR2},
                               [&](int signal) { return ended_by(result, signal); });
}

Judge::Judge(const Terms& terms, bool single_slot)
    : single_slot_(single_slot),
      own_control_group_(!terms.site.embedded),
      has_ranks_(terms.spread.ranks > 0),
      reads_last_words_(has_ranks_ || is_address_space_limited()) {}

Outcome Judge::outcome_of(const RunningTask& process, bool is_stopping) {
    if (process.verdict) return *process.verdict;  // even after exit 0, which may be a trap's
    if (process.report_at > 0 && is_stopping) return Outcome::interrupted;
    return process.result.exit_code == 0 ? Outcome::done : diagnose(process);
}

std::uint32_t Judge::status_of(const RunningTask& process) const {
    const auto status = process.result.exit_code;
    return has_ranks_ && status != 0 && !process.verdict ? status_of_failed_rank(process.last_words).value_or(status)
                                                         : status;
}

Outcome Judge::diagnose(const RunningTask& process) {
    const auto& result = process.result;
    const auto limit = process.bounds.memory;
    if (process.is_over_limit(result.max_rss) || tells_of_no_memory(process.last_words)) return Outcome::out_of_memory;
    if ((own_control_group_ || ended_by(result, SIGKILL)) && platform::memory_kills().value_or(0) > memory_kills_) {
        ++memory_kills_;
        // The R that a task was forked from is a neighbour too.
        const bool greedy = !result.warm && (single_slot_ || static_cast<double>(result.max_rss) >= kNearLimit * limit);
        return greedy ? Outcome::out_of_memory : Outcome::crowded_out;
    }
    return result.signal != 0 ? Outcome::signal : Outcome::exit;
}

}  // namespace ferry
