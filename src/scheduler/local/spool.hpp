// The embedded scheduler's whole state: one table of a user's jobs on this machine. There is no daemon.
// Whoever holds the lock starts what fits, by marking it and waking its shepherd.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>

#include "model/job.hpp"
#include "model/site.hpp"

namespace ferry::local {

// Ignored by default, so it cannot kill a process that has yet to catch it.
constexpr int kNudge = SIGURG;
// Likewise. To a worker that would wait for more tasks: another run waits for its cores.
constexpr int kNoIdling = SIGWINCH;

struct SpoolJob {
    Job job;
    NodeSize needs;
    NodeSize machine;
    Strings after;
    std::string script;
    std::string mail_to;
    std::string subject;
    Seconds not_before = 0;  // calendar time, as are the next two
    Seconds started = 0;
    Seconds ended = 0;
    pid_t shepherd = 0;
    std::uint64_t shepherd_started = 0;
    std::string boot;
    bool yields = false;    // asked to make way for another run
    bool may_idle = false;  // until another run waits
    bool must_not_idle = false;
    bool withdrawn = false;  // cancelled by ferry, so nobody will ask what became of it

    void fields(auto& visit) {
        visit("job", job)("needs", needs)("machine", machine)("after", after)("script", script)("mail_to", mail_to);
        visit("subject", subject)("not_before", not_before)("started", started)("ended", ended)("shepherd", shepherd);
        visit("shepherd_started", shepherd_started)("boot", boot)("yields", yields)("withdrawn", withdrawn);
        visit("may_idle", may_idle)("must_not_idle", must_not_idle);
    }
};

struct Spool {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::uint64_t last_id = 0;
    std::vector<SpoolJob> jobs;

    SpoolJob* find(const std::string& id);
    void fields(auto& visit) { visit("format", format)("last_id", last_id)("jobs", jobs); }
};

// Starts the jobs that fit, fairly between runs, and says why the others wait. Returns the shepherds to wake.
std::vector<pid_t> dispatch(Spool& spool, Seconds now);
// The table less the jobs that have died, for one who changes nothing.
Spool look_at_spool(const std::string& folder);
// Changes the table under its lock, dispatches, and returns the table as it was left.
Spool update_spool(const std::string& folder, const std::function<void(Spool&)>& change);

}  // namespace ferry::local
