// The values of an --each: ranges, lists and globs.
#pragma once

#include "model/sweep.hpp"

namespace ferry {

struct GlobMatches {
    std::string pattern;
    Strings paths;
    void fields(auto& visit) { visit("pattern", pattern)("paths", paths); }
};

// `matches` are those that were found where the command was typed. Any other glob is tried in `workdir`.
void add_each(Sweep& sweep, const std::string& text, const std::vector<GlobMatches>& matches,
              const std::string& workdir);
// The globs in the text of an --each.
Strings globs_in(const std::string& each);
// Sorted, and spelt as the pattern is. Throws if there are none.
Strings matches_of(const std::string& pattern, const std::string& folder);

}  // namespace ferry
