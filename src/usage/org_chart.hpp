// Which department and faculty a job belongs to, from a table that the user keeps.
#pragma once

#include <map>

#include "usage/store.hpp"
#include "util/saved_file.hpp"

namespace ferry {

struct Affiliation {
    std::string department;
    std::string faculty;
};

class OrgChart {
public:
    // Its header has `user`, `account` or `group`, and `department` or `faculty`.
    explicit OrgChart(const SavedFile& file);
    // By the user's row, else the account's, else the group's.
    [[nodiscard]] Affiliation of(const Party& party) const;

private:
    std::map<std::pair<Facet, std::string>, Affiliation> rows_;
};

}  // namespace ferry
