#include "client/polling.hpp"

#include "scheduler/scheduler.hpp"

namespace ferry {

Strings known_clusters() {
    auto clusters = added_clusters();
    if (const auto own = scheduler_of_this_machine(); own != "local") clusters.insert(clusters.begin(), own);
    return clusters;
}

}  // namespace ferry
