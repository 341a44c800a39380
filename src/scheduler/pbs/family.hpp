// What PBS Pro and Torque still have in common.
#pragma once

#include "scheduler/command_scheduler.hpp"

namespace ferry::pbs {

class Family : public CommandScheduler {
public:
    Discovery discover(const std::string& account, const std::string& queue) final;
    void check_options(const Strings& options) const final;
    [[nodiscard]] Strings command_for(const JobRequest& request) const final;
    std::optional<Refusal> rehearse(const JobRequest& request) final { return request.misfit(); }
    [[nodiscard]] bool is_named_by(const std::string& job, const std::string& typed) const final;
    std::unique_ptr<Gauge> gauge() final;
    bool release(const std::string& job, const JobRequest& request, const std::string& subject) final;
    Strings terminal_line(const JobRequest& request, const std::string& program, TerminalWish wish) final;
    [[nodiscard]] JobIdentity identify(const Environment& environment) const final;
    [[nodiscard]] std::vector<HostShare> hosts(const Environment& environment) const final;

protected:
    explicit Family(SchedulerSetup setup);

    // `demands` are what the user's own options add to each node, each after a colon.
    [[nodiscard]] virtual Strings resource_options(const JobRequest& request, const std::string& demands) const = 0;
    [[nodiscard]] virtual Strings array_options(std::uint32_t count) const = 0;
    [[nodiscard]] virtual std::string dependency_on(const Strings& whole_jobs) const = 0;

    [[nodiscard]] bool is_torque() const;

private:
    Submission offer(const JobRequest& request) final;
    [[nodiscard]] Listing ask_for_listing() const final;
    [[nodiscard]] bool ask_to_cancel(const Strings& jobs) const final;
    [[nodiscard]] bool are_gone(const Strings& jobs) const;
    [[nodiscard]] Strings allocation_options(const JobRequest& request) const;
};

}  // namespace ferry::pbs
