// The one place where a run's processes agree: a folder of entries 0, 1, 2, ..., each decided by whoever links it
// first. A reader may be behind, but a writer cannot be, since it would lose the link.
#pragma once

#include <functional>

#include "store/log_entry.hpp"
#include "store/run_directory.hpp"
#include "util/clock.hpp"

namespace ferry {

class ClaimLog {
public:
    // The simulator decodes each entry once for all of its thousand readers.
    using Decoder = std::function<decltype(decode_entry)>;
    ClaimLog(RunDirectory directory, Clock& clock, Decoder decode = decode_entry)
        : directory_(std::move(directory)), clock_(&clock), decode_(std::move(decode)) {}

    [[nodiscard]] const Ledger& ledger() const { return ledger_; }
    // Folds what this host can see. True if there was anything new.
    bool catch_up();
    // Waits until an entry that is known to exist has been folded.
    void await(EntryNumber entry);

    // Every entry that has been folded, from the first, with the time of its file.
    void replay(const std::function<void(const Events&, Seconds written)>& visit) const;

    using Decide = std::function<Events(const Ledger&)>;
    // Logs what `decide` makes of the newest ledger, asking again after each lost race. False if it had nothing to log.
    bool transact(const Decide& decide);
    void append(const Event& event);

private:
    [[nodiscard]] std::string path_of(EntryNumber entry) const;
    bool fold_next();
    void gallop();
    bool try_to_append(const Events& events);

    RunDirectory directory_;
    Clock* clock_;
    Decoder decode_;
    Ledger ledger_;
    std::string last_folded_;
};

}  // namespace ferry
