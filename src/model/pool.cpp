#include "model/pool.hpp"

#include <algorithm>

namespace ferry {

void Pool::add(const Needs& needs, const RangeSet& tasks) {
    if (tasks.empty()) return;
    const auto place = std::ranges::lower_bound(lanes_, needs, {}, &Lane::needs);
    if (place != lanes_.end() && place->needs == needs) {
        place->tasks += tasks;
    } else {
        lanes_.insert(place, {needs, tasks});
    }
}

void Pool::add(const Pool& other) {
    for (const auto& lane : other.lanes_) add(lane.needs, lane.tasks);
}

Pool Pool::remove(const RangeSet& tasks) {
    Pool removed;
    for (auto& lane : lanes_) {
        removed.add(lane.needs, lane.tasks & tasks);
        lane.tasks -= tasks;
    }
    std::erase_if(lanes_, [](const Lane& lane) { return lane.tasks.empty(); });
    return removed;
}

std::uint64_t Pool::size() const {
    std::uint64_t total = 0;
    for (const auto& lane : lanes_) total += lane.tasks.size();
    return total;
}

RangeSet Pool::tasks() const {
    RangeSet all;
    for (const auto& lane : lanes_) all += lane.tasks;
    return all;
}

}  // namespace ferry
