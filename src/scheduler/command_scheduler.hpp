// What every site's scheduler shares: it is driven through its commands, and its listing is cached.
#pragma once

#include "scheduler/listing_cache.hpp"
#include "scheduler/scheduler.hpp"
#include "util/process.hpp"

namespace ferry {

// Names of variables, between spaces. A name may end in *, and one that begins with ! is an exception.
struct SchedulerVariables {
    std::string_view of_a_job;
    std::string_view configuration;  // that its commands need, and a job may lack
    std::string_view meddling;       // that would change what a command prints or does
};

class CommandScheduler : public Scheduler {
public:
    Submission submit(const JobRequest& request) override;
    Listing list(Seconds not_before) final;
    bool cancel(const Strings& jobs) final;
    [[nodiscard]] bool is_job_variable(std::string_view name) const final;

protected:
    CommandScheduler(const char* kind, SchedulerSetup setup, SchedulerVariables variables);

    // One try.
    virtual Submission offer(const JobRequest& request) = 0;
    [[nodiscard]] virtual Listing ask_for_listing() const = 0;
    // True also for jobs that have ended already.
    [[nodiscard]] virtual bool ask_to_cancel(const Strings& jobs) const = 0;

    [[nodiscard]] CommandResult ask(Strings words, const Strings& more = {}) const;
    // For what ferry can do without. Empty if there is no answer soon.
    std::string answer(Strings words, const Strings& more = {}) const;
    // Runs a submitting command as the user's shell would, with the job's script as its input.
    [[nodiscard]] CommandResult hand_over(Strings words, const JobRequest& request) const;
    // For a scheduler that takes ill a dependency on a job that it has forgotten.
    JobRequest after_live_jobs(JobRequest request);
    [[nodiscard]] std::string user_name() const;
    [[nodiscard]] Inquiry inquiry() const;
    [[nodiscard]] static Listing failure_of(const std::string& command, const CommandResult& result);
    // Whether all that it complained of is among these.
    [[nodiscard]] static bool did_its_part(const CommandResult& result,
                                           std::initializer_list<std::string_view> excuses);

    [[nodiscard]] const SchedulerSetup& setup() const { return setup_; }
    [[nodiscard]] const ListingCache& cache() const { return cache_; }

private:
    [[nodiscard]] Command question(Strings words, const Strings& more) const;

    SchedulerSetup setup_;
    SchedulerVariables variables_;
    ListingCache cache_;
    Environment asker_ = current_environment();
};

}  // namespace ferry
