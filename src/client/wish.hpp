// From what was typed to a request that can be served on any machine.
#pragma once

#include "client/link.hpp"

namespace ferry {

struct Wish {
    Strings words;
    std::vector<Source> sources;
    std::vector<std::pair<After, std::string>> after;
    std::string cluster;
    std::optional<std::string> name;
    std::optional<std::string> in;
    Choices typed;
    std::optional<SessionKind> session;
    std::optional<CallsWish> calls;
    std::optional<TrialWish> trial;
};

constexpr std::string_view kAuto = "auto";
// By `--on`, or else by the settings or this machine's scheduler.
std::string cluster_named(const std::string& on, const std::string& project);
// Those that have not been read: a pipe can be read only once.
void read_sources(std::vector<Source>& sources);

// Adds to `notes` what the user should read.
RunRequest gather(const Wish& wish, Link& link, Strings& notes);

// With all of its content.
ScriptFile whole_script(ScriptFile script);
Launchers launchers_for(const RunRequest& request, Link& link);
// `path` is below the project.
bool travels(const std::string& path, const FileList& files);
// Throws for a file that a glob matched here, and that is not among those that travel.
void check_matches_travel(const RunRequest& request, const FileList& files);

}  // namespace ferry
