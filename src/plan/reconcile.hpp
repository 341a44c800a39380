// What to do next for a run, given its ledger and what can be seen of the world. Pure: src/repair carries it out.
#pragma once

#include "model/ledger.hpp"

namespace ferry {

struct Parent {
    Dependency dependency;
    bool missing = false;
    bool ended = false;
    RangeSet done;
    bool succeeded = false;
    EntryNumber mark = 0;  // its `newest_jobs`
};

struct Sight {
    std::string uid;
    std::string clock;
    Seconds now = 0;
    Seconds calendar = 0;
    const Listing* listing = nullptr;
    EntryNumber listed_after = 0;  // the log was at least this long when the listing was asked for
    std::vector<Parent> parents;
    bool disk_full = false;
    std::optional<SeatId> self;
    bool may_submit_workers = true;  // false while backing off from a refusal
    bool may_submit_helpers = true;
    bool may_finish = false;
};

// A job that is gone, whose journal has yet to be read.
struct Gone {
    SeatId seat;
    JobState state = JobState::lost;
    Seconds elapsed = 0;
    std::string trouble;
};

// The events are logged first, as one entry. Only the winner of that entry does the rest.
struct Step {
    Events events;
    std::vector<Gone> gone;
    Strings cancel;
    std::optional<MailEvent> mail;
    bool close = false;

    [[nodiscard]] bool empty() const { return events.empty() && gone.empty() && cancel.empty() && !mail && !close; }
};

Step reconcile(const Ledger& ledger, const Sight& sight);
// Waiting jobs that bear the run's tag, and that it does not count on.
Strings strays(const Ledger& ledger, const Sight& sight);
// Whether another listing soon would settle something.
bool has_doubts(const Ledger& ledger);
bool has_waiting_closer(const Ledger& ledger);
// Whether a small job should wait behind the workers. Elsewhere it would hold a node, or could replace nothing.
bool uses_closer(const Terms& terms);
// Those whose job is known.
Strings waiting_closers(const Ledger& ledger);
bool is_due(const Ledger& ledger, MailEvent mail);

}  // namespace ferry
