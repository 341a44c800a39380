#include "scheduler/command_scheduler.hpp"

#include "scheduler/job_script.hpp"
#include "util/clock.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr Seconds kQuestionTimeout = 15;

bool is_among(std::string_view name, std::string_view patterns) {
    bool found = false;
    for (auto pattern : fields_of(patterns)) {
        const bool is_exception = pattern.starts_with('!');
        if (is_exception) pattern.remove_prefix(1);
        if (pattern.ends_with('*') ? !name.starts_with(pattern.substr(0, pattern.size() - 1)) : name != pattern)
            continue;
        if (is_exception) return false;
        found = true;
    }
    return found;
}

}  // namespace

CommandScheduler::CommandScheduler(const char* kind, SchedulerSetup setup, SchedulerVariables variables)
    : setup_(std::move(setup)), variables_(variables), cache_(setup_.workspace, kind) {
    // A job may have lost these, and a command that came over ssh had no login shell to set them.
    for (const auto& [name, value] : setup_.submitter) {
        if (name == "LD_LIBRARY_PATH" || is_among(name, variables_.configuration)) asker_.try_emplace(name, value);
    }
    if (const auto path = value_of(setup_.submitter, "PATH"); !path.empty()) asker_["PATH"].insert(0, path + ":");
    for (auto* environment : {&asker_, &setup_.submitter}) {
        std::erase_if(*environment, [&](const auto& entry) {
            return CommandScheduler::is_job_variable(entry.first) || is_among(entry.first, variables_.meddling);
        });
    }
}

Submission CommandScheduler::submit(const JobRequest& request) {
    auto submission = offer(request);
    // Some queues take no job without a GPU, however small.
    auto full = request;
    full.is_modest = false;
    if (submission.refusal && command_for(full) != command_for(request)) submission = offer(full);
    cache_.forget();
    if (submission.refusal) cache_.forget_accounting();
    return submission;
}

Listing CommandScheduler::list(Seconds not_before) {
    return cache_.get(not_before, [&] { return ask_for_listing(); });
}

bool CommandScheduler::cancel(const Strings& jobs) {
    const bool done = ask_to_cancel(jobs);
    cache_.forget();
    return done;
}

bool CommandScheduler::is_job_variable(std::string_view name) const {
    return is_among(name, variables_.of_a_job) ||
           is_among(name, "CUDA_VISIBLE_DEVICES* ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL PMIX_* PMI_* !PMIX_MCA_*");
}

Command CommandScheduler::question(Strings words, const Strings& more) const {
    append(words, more);
    return {.words = std::move(words), .environment = asker_, .folder = "/", .timeout = setup_.site.command_timeout};
}

CommandResult CommandScheduler::ask(Strings words, const Strings& more) const {
    return run_command(question(std::move(words), more));
}

std::string CommandScheduler::answer(Strings words, const Strings& more) const {
    auto command = question(std::move(words), more);
    command.timeout = std::min(kQuestionTimeout, command.timeout);
    auto result = run_command(command);
    // Several fail for one unknown id, and still tell of the rest.
    return result.timed_out ? std::string() : std::move(result.output);
}

CommandResult CommandScheduler::hand_over(Strings words, const JobRequest& request) const {
    // A site that bars jobs from writing in the home folder may refuse one that is submitted from there.
    const auto& folder = setup_.site.rules.home_writable ? request.spec->workdir : request.directory;
    const Strings places{folder, setup_.workspace, parent_of(setup_.workspace), "/"};
    auto environment = setup_.submitter;
    // A start time was written in this process's zone.
    if (request.delay > 0) environment.erase("TZ");
    if (request.delay > 0 && asker_.contains("TZ")) environment["TZ"] = asker_.at("TZ");
    return run_command({.words = std::move(words),
                        .environment = environment,
                        .folder = *std::ranges::find_if(places, is_folder),
                        .input = job_script(request),
                        .timeout = setup_.site.command_timeout});
}

JobRequest CommandScheduler::after_live_jobs(JobRequest request) {
    if (request.after.empty()) return request;
    const auto listing = list(real_clock().now());
    if (!listing.failure.empty()) return request;
    std::erase_if(request.after, [&](const std::string& id) {
        const auto job = std::ranges::find(listing.jobs, id, &Job::id);
        return job == listing.jobs.end() || is_final(job->state);
    });
    return request;
}

std::string CommandScheduler::user_name() const {
    const auto name = value_of(asker_, "USER");
    return name.empty() ? std::string(trim(answer({"id", "-un"}))) : name;
}

Inquiry CommandScheduler::inquiry() const {
    // Its commands change nothing, so none need outlive whoever asked.
    const auto ask_for_now = [this](const Strings& words) {
        auto command = question(words, {});
        command.ends_with_parent = true;
        return run_command(command);
    };
    return {ask_for_now, user_name(), calendar_time()};
}

Listing CommandScheduler::failure_of(const std::string& command, const CommandResult& result) {
    const auto words = trim(result.errors);
    return {.failure = words.empty() ? command + " gave no answer" : std::string(words)};
}

bool CommandScheduler::did_its_part(const CommandResult& result, std::initializer_list<std::string_view> excuses) {
    if (result.ok()) return true;
    const auto lines = fields_of(result.errors, "\n");
    return result.started && !result.timed_out && !lines.empty() &&
           std::ranges::all_of(lines, [&](auto line) { return contains_any(lowercase(line), excuses); });
}

}  // namespace ferry
