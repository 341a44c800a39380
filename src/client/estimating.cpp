#include "client/estimating.hpp"

#include <algorithm>
#include "client/history.hpp"
#include "util/clock.hpp"
#include "util/signals.hpp"

namespace ferry {

Estimated run_trial(Link& link, const Wish& wish, Dialogue& dialogue,
                    const std::function<void(const RunStatus&)>& show) {
    auto [run, status, since] = start_run(link, wish, dialogue);
    Estimated result;
    std::optional<Seconds> stop_at;
    for (; !status.over; status = as_seen(run, link.ask(op::Follow{ref_of(run)}).status)) {
        const auto now = real_clock().now();
        if (!stop_at && status.tasks.waiting < status.tasks.total)
            stop_at = now + wish.trial.value_or(TrialWish()).within;
        result.was_interrupted |= take_signal(SIGINT);
        if (!status.stop && (result.was_interrupted || (stop_at && now >= *stop_at))) {
            link.ask(op::Cancel{{ref_of(run)}});
            continue;
        }
        show(status);
        link.rest(std::min(status.pace, 1.0));
    }
    result.estimate = link.ask(op::Conclude{ref_of(run)});
    const auto& samples = result.estimate.samples;
    const bool was_cut_off = status.stop && status.stop->reason != StopReason::cancelled;
    if (was_cut_off || std::ranges::count(samples, Fate::failed, &Measurement::fate) > 0) {
        result.complaints = link.ask(op::Review{ref_of(run)}).complaints;
        result.kept = run.number;
        return result;
    }
    link.ask(op::Remove{ref_of(run)});
    forget_run(run);
    if (result.estimate.sizing.time > 0 && result.estimate.warnings.empty())
        keep_in_history(history_key(wish),
                        {result.estimate.sizing, "its estimate", calendar_time(), result.estimate.task_time});
    return result;
}

}  // namespace ferry
