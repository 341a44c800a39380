// One listing for all of a user's ferry processes on a host, however many runs they watch.
#pragma once

#include <functional>

#include "model/job.hpp"

namespace ferry {

class ListingCache {
public:
    explicit ListingCache(const std::string& workspace);
    // Failures are kept too, so that a struggling scheduler is not asked more often.
    [[nodiscard]] Listing get(Seconds not_before, const std::function<Listing()>& ask) const;
    void forget() const;

private:
    std::string path_;
};

}  // namespace ferry
