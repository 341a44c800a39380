// What `ferry run` was asked, and the spec that it comes to.
#pragma once

#include "model/sweep.hpp"
#include "model/terms.hpp"
#include "util/environment.hpp"

namespace ferry {

struct Source {
    enum class Kind : std::uint8_t { each, table, commands };
    Kind kind = Kind::each;
    std::string text;
};

struct RunRequest {
    Strings words;
    std::vector<Source> sources;
    std::vector<std::pair<After, std::string>> after;
    std::string cluster;
    std::optional<std::string> name;
    Choices typed;
};

struct Draft {
    Spec spec;
    std::string rows;
    std::vector<std::uint32_t> parents_seen;
    Strings notes;
};

// Reads the tables and checks the command. `environment` is the one that tasks will have.
Draft draft_run(const RunRequest& request, const std::string& cluster, const Environment& environment);

}  // namespace ferry
