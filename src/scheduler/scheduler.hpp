// All that ferry asks of a scheduler.
#pragma once

#include <array>
#include <memory>

#include "scheduler/gauge.hpp"
#include "scheduler/job_request.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"

namespace ferry {

// With neither jobs nor a refusal, nobody knows yet whether the scheduler has the jobs.
struct Submission {
    Strings jobs;
    std::optional<Refusal> refusal;
    std::string trouble;
};

struct Discovery {
    Site site;
    Strings accounts;
    std::string default_account;
    std::vector<Queue> queues;
    bool routes_jobs = false;  // by itself, to the queue that suits them
    Strings gpu_types;
};

// Who a job is, as it learns from its environment.
struct JobIdentity {
    std::string job;
    std::uint32_t index = 1;
    std::string host;
};

struct HostShare {
    std::string host;
    unsigned cpus = 0;
    bool operator==(const HostShare&) const = default;
};

struct TerminalWish {
    bool has_terminal = true;
    bool x11 = false;
};

class Scheduler {
public:
    virtual ~Scheduler() = default;

    // Whatever cannot be found out stays unknown: a site with no accounting is no error.
    virtual Discovery discover(const std::string& account, const std::string& queue) = 0;
    // Throws for an --option that would contradict what ferry plans with.
    virtual void check_options(const Strings& /*options*/) const {}
    [[nodiscard]] virtual Strings command_for(const JobRequest& request) const = 0;
    virtual Submission submit(const JobRequest& request) = 0;
    // Whether it would be refused. Submits nothing.
    virtual std::optional<Refusal> rehearse(const JobRequest& request) = 0;
    // May answer from a cache that is no older than this, by this host's clock.
    virtual Listing list(Seconds not_before) = 0;
    // How these jobs ended, as far as is still known.
    virtual std::vector<Job> history(const Strings& jobs) = 0;
    virtual bool cancel(const Strings& jobs) = 0;
    // Whether what a user typed names this job: its id as any command prints it, or its array's.
    [[nodiscard]] virtual bool is_named_by(const std::string& job, const std::string& typed) const;
    // Lets a held mail job go, with the subject to send. True also if it has gone already.
    virtual bool release(const std::string& job, const JobRequest& request, const std::string& subject) = 0;

    // It must not outlive this.
    virtual std::unique_ptr<Gauge> gauge() {
        throw Error(Blame::cluster, "this scheduler tells only of ferry's own jobs");
    }

    // Sends the run's mail with no job for it.
    virtual void announce(const JobRequest& request, const std::string& subject);

    // The command that waits for a job and runs a program in it, on this terminal.
    virtual Strings terminal_line(const JobRequest& request, const std::string& program, TerminalWish wish);

    // The rest are asked inside a job.
    [[nodiscard]] virtual JobIdentity identify(const Environment& environment) const = 0;
    // Whether a variable describes one job, and so must not be passed on to another.
    [[nodiscard]] virtual bool is_job_variable(std::string_view name) const = 0;
    // Empty if it has only this host.
    [[nodiscard]] virtual std::vector<HostShare> hosts(const Environment& /*environment*/) const { return {}; }
    // The GPUs that it was given on this host, if the scheduler tells.
    [[nodiscard]] virtual Strings devices(const Environment& environment) const;
    // What goes before a program to start it once for each rank. Empty leaves that to MPI's own mpiexec.
    [[nodiscard]] virtual Strings launcher(const Terms& /*terms*/) const { return {}; }
    // What goes before a program to start it on another of the job's hosts.
    [[nodiscard]] virtual Strings words_to_reach(const std::string& host) const { return {"ssh", host}; }
};

struct SchedulerSetup {
    Site site;
    std::string workspace;
    Environment submitter;                  // what jobs inherit
    std::optional<Seconds> accounting_age;  // if given, what is known of accounts is kept, and may be this old
};

// The kinds, beside "local", which is ferry's own. Torque is a flavour of "pbs".
inline constexpr std::array kSchedulerKinds{"slurm", "gridengine", "pbs", "lsf"};
// As its makers write it.
std::string product_name(const std::string& kind);
// Whether its commands are on PATH.
bool has_commands_of(const std::string& kind);
std::unique_ptr<Scheduler> make_scheduler(const std::string& kind, SchedulerSetup setup);
// The scheduler that this machine is a client of, else "local". Changes nothing, and needs no server to answer.
std::string scheduler_of_this_machine();

}  // namespace ferry
