#include "service/precedents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "plan/tunables.hpp"
#include "store/claim_log.hpp"

namespace ferry {
namespace {

// A task that outgrows its history gets what it would have had without one.
bool lower_guess(Limit& limit, double wanted, double least, double most) {
    if (limit.typed || wanted == 0) return false;
    const auto within = [&](double amount) { return most > 0 ? std::min(amount, most) : amount; };
    const auto start = within(std::max(wanted, least));
    limit = {start, std::max(limit.ceiling, within(start * tunable::kGuessCeiling)), false, limit.start};
    return true;
}

// A task on this machine has no limits. But more at once than fit would bring it to a halt.
std::optional<std::string> keep_within_memory(const Precedent& precedent, TaskId tasks, Terms& terms) {
    const auto& machine = terms.site.common_node;
    if (terms.memory.start > 0 || terms.parallel > 0 || precedent.sizing.memory == 0) return {};
    const auto fitting = std::max<Bytes>(1, machine.memory / precedent.sizing.memory);
    if (fitting >= std::min(tasks, machine.cpus / terms.task_cpus())) return {};
    terms.parallel = static_cast<unsigned>(fitting);
    return fmt::format("-j {}, since a task needs {}", fitting, format_size(precedent.sizing.memory));
}

}  // namespace

std::optional<Precedent> precedent_from(const Spec& spec, const Ledger& ledger) {
    const auto& terms = ledger.terms();
    if (!ledger.succeeded() || ledger.used.timing.count == 0 || spec.trial || spec.calls || terms.session ||
        terms.checkpoint || !terms.measures_all())
        return {};
    return Precedent{sizing_for(ledger.used, terms.cpus, terms.spread.ranks), fmt::format("run {}", spec.number),
                     spec.created, ledger.used.timing.mean()};
}

Remembered remember(const RunRequest& request, const std::string& command, TaskId tasks, const Site& site) {
    Remembered known{request.precedent};
    for (const auto& run : request.earlier) {
        if (run.command != command) continue;
        try {
            const RunDirectory directory(real_disk(), run.directory);
            ClaimLog log(directory, real_clock());
            log.catch_up();
            auto spec = directory.read_spec().value_or(Spec());
            if (run.number != 0) spec.number = run.number;
            const auto precedent = precedent_from(spec, log.ledger());
            if (precedent && (!known.precedent || precedent->at > known.precedent->at)) known.precedent = precedent;
            // A few quick tasks say nothing of the real thing, so they may only add workers.
            const auto& timing = log.ledger().epoch.timing;
            const bool ample = timing.count >= std::min<std::uint64_t>(tasks, tunable::kFirstWorkers);
            const bool slow = timing.mean() * tasks > tunable::kFirstWorkers * site.min_job_time;
            if (tasks > 1 && known.task_time == 0 && (ample || slow)) known.task_time = timing.mean();
            if (precedent && (tasks == 1 || known.task_time > 0)) break;
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a damaged old run must not bar a new one
        }
    }
    return known;
}

std::optional<std::string> follow(const Precedent& precedent, const Settings& settings, TaskId tasks, Terms& terms) {
    const auto& site = terms.site;
    const auto& past = precedent.sizing;
    if (terms.session || terms.spread.ranks > 0) return {};
    Sizing taken;
    const bool sets_own_cores = settings.count("cpus") > 0 || terms.job_script;
    if (!sets_own_cores && past.cpus > 1) taken.cpus = terms.cpus = std::clamp(site.common_node.cpus, 1U, past.cpus);
    const auto ceiling = [&](const char* key, double most) { return settings.amount(key).value_or(most); };
    if (!site.embedded && !terms.whole_node &&
        lower_guess(terms.memory, static_cast<double>(past.memory), tunable::kLeastRememberedMemory,
                    ceiling("max_mem", static_cast<double>(site.largest_node.memory)))) {
        taken.memory = static_cast<Bytes>(terms.memory.start);
    }
    const auto time = past.time * std::max(1.0, static_cast<double>(past.cpus) / terms.cpus);
    if (!site.embedded && !terms.checkpoint &&
        lower_guess(terms.time, time, tunable::kLeastRememberedTime, ceiling("max_time", site.max_job_time))) {
        taken.time = terms.time.start;
    }
    auto changes = as_options(taken);
    if (const auto fewer = site.embedded ? keep_within_memory(precedent, tasks, terms) : std::nullopt)
        changes += (changes.empty() ? "" : " ") + *fewer;
    if (changes.empty()) return {};
    const bool is_raised = taken.time > time || taken.memory > past.memory;
    const auto* remark =
        is_raised ? " That is rounded up, and a task that needs more gets more." : " A task that needs more gets more.";
    return fmt::format("Sized from this script's history ({}): {}.{}", precedent.source, changes,
                       site.embedded ? "" : remark);
}

}  // namespace ferry
