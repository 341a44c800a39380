// The scheduler's last answers, shared by all of a user's ferry processes on a host.
#pragma once

#include <functional>

#include "model/job.hpp"
#include "util/text.hpp"

namespace ferry {

// What an accounting database said, which is slow to ask and rarely changes.
struct AccountingReplies {
    Strings texts;
    Seconds asked_at = 0;
    void fields(auto& visit) { visit("texts", texts)("asked_at", asked_at); }
};

class ListingCache {
public:
    // A host may reach two schedulers.
    ListingCache(const std::string& workspace, const char* scheduler);

    // Failures are kept too, so that a struggling scheduler is not asked more often.
    [[nodiscard]] Listing get(Seconds not_before, const std::function<Listing()>& ask) const;
    void forget() const;

    [[nodiscard]] AccountingReplies accounting(Seconds not_before, const std::function<AccountingReplies()>& ask) const;
    void forget_accounting() const;

private:
    std::string path_;
};

}  // namespace ferry
