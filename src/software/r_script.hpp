// The facts of an R script, as r/examine finds them with R's parser, and what follows from them.
#pragma once

#include "software/findings.hpp"
#include "software/surroundings.hpp"

namespace ferry {

struct ScriptPlace {
    std::string script;
    std::string workdir;
    std::string project;
    bool is_document = false;
};

// With what this machine's files say of the paths in it. Nothing if R cannot examine it.
std::optional<Records> examine_script(const ScriptPlace& place, const Surroundings& surroundings, const Memory& memory);

// Where, and as what, the script is to run.
struct Prospect {
    std::string cluster;  // empty for this machine's own cores
    bool is_remote = false;
    bool is_copied = false;
    bool has_internet = true;
    bool has_parents = false;
    bool is_seeded = false;
    bool has_ranks = false;
    bool spawns = false;
    bool saves_on_signal = false;
    unsigned cpus = 1;
    std::uint32_t tasks = 1;
    Strings parameters;
    std::string r_version;  // empty if unknown
};

// To be called on that machine. Says nothing of packages.
ScriptFindings judge_script(const Records& facts, const Prospect& prospect);

// Of a record that starts with a file, a line and a certainty. The file is given as the user would type it.
ScriptFinding finding_at(const Fields& record, const Records& facts);
Certainty certainty_of(const Fields& record);
bool is_absolute_anywhere(std::string_view path);

}  // namespace ferry
