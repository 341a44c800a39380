// On a cluster: what its scheduler has recorded since the last pull.
#pragma once

#include <map>

#include "scheduler/gauge.hpp"

namespace ferry {

struct PullOrders {
    std::map<std::string, std::uint64_t> marks;  // as the last pull left them
    std::optional<std::int64_t> since;           // a moment, which goes before the marks
    Strings users;
    Strings accounts;
    void fields(auto& visit) { visit("marks", marks)("since", since)("users", users)("accounts", accounts); }
};

struct Pulled {
    std::map<std::string, std::uint64_t> marks;
    Strings notes;
    void fields(auto& visit) { visit("marks", marks)("notes", notes); }
};

// `place` is a file or folder to read in place of the scheduler's usual one; it may be empty.
Pulled pull_accounting(Gauge& gauge, const std::string& place, const PullOrders& orders, const GiveText& give);

}  // namespace ferry
