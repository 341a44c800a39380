// What `ferry run` was asked, and the spec that it comes to.
#pragma once

#include "model/decimal_mark.hpp"
#include "plan/sizing.hpp"
#include "scheduler/scripts/directives.hpp"
#include "service/each.hpp"
#include "service/provision.hpp"
#include "service/run_status.hpp"

namespace ferry {

struct Source {
    enum class Kind : std::uint8_t { each, table, commands };
    Kind kind = Kind::each;
    std::string text;
    Blob content;  // of the file that `text` names
    std::string sheet;
    DecimalMark decimal = DecimalMark::unsaid;
    void fields(auto& visit) {
        visit("kind", kind)("text", text)("content", content)("sheet", sheet)("decimal", decimal);
    }
};
constexpr auto names_of(Source::Kind /*unused*/) { return name_list("each", "table", "commands"); }

struct ParentRef {
    After kind = After::success;
    RunRef run;
    std::string cluster;
    void fields(auto& visit) { visit("kind", kind)("run", run)("cluster", cluster); }
};

struct EarlierRun {
    std::string command;  // its fingerprint
    std::string directory;
    std::uint32_t number = 0;
    void fields(auto& visit) { visit("command", command)("directory", directory)("number", number); }
};

// For `estimate`.
struct TrialWish {
    Seconds within = 0;
    unsigned samples = 0;  // 0: as many as it takes
    std::string scaled;
    Strings sizes;
    void fields(auto& visit) { visit("within", within)("samples", samples)("scaled", scaled)("sizes", sizes); }
};

// A run of the R package's calls, in place of a command.
struct CallsWish {
    TaskId tasks = 1;
    Seconds linger = 0;
    std::string directives;  // as in a job script; only what they ask of the scheduler counts
    // Where it was typed only.
    std::string folder;
    Strings packages;
    void fields(auto& visit) { visit("tasks", tasks)("linger", linger)("directives", directives); }
};

// It holds all that was read where the command was typed, so it can be served anywhere.
struct RunRequest {
    std::string uid;
    Setup setup;
    Choices typed;
    Strings words;
    std::vector<Source> sources;
    std::vector<ParentRef> parents;
    std::optional<std::string> name;
    std::string workdir;  // where it was typed
    std::string project;
    std::optional<std::string> in;
    std::vector<EarlierRun> earlier;  // newest first

    // From a laptop only.
    std::vector<GlobMatches> matches;
    std::optional<ScriptFile> script;
    bool carries_script = false;  // it is whole, since it is in no copy of the project
    Clues clues;
    std::optional<SessionKind> session;
    std::optional<CallsWish> calls;
    std::optional<TrialWish> trial;
    std::optional<Precedent> precedent;

    void fields(auto& visit) {
        visit("uid", uid)("setup", setup)("typed", typed)("words", words)("sources", sources)("parents", parents);
        visit("name", name)("workdir", workdir)("project", project)("in", in)("earlier", earlier);
        visit("matches", matches)("script", script)("carries_script", carries_script)("clues", clues);
        visit("session", session)("calls", calls)("trial", trial)("precedent", precedent);
    }
};

struct Draft {
    Spec spec;
    std::string directory;
    std::string rows;
    std::vector<std::uint32_t> parents_seen;
    Strings notes;

    // They read this draft's rows, and must not outlive it.
    [[nodiscard]] Parameters parameters() const;
};

std::string folder_named_by_in(const RunRequest& request);
// A run's folder ends in it.
std::string new_uid();
std::string uid_in(const std::string& run_directory);
std::string run_directory_for(const RunRequest& request, const std::string& workspace);
// Reads the tables and checks the command, and aims the provision at it.
Draft draft_run(const RunRequest& request, const Directives& directives, const std::string& workspace,
                Provision& provision);

}  // namespace ferry
