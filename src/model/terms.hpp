// How a run is to be carried out. `run` sets the terms, and each `resume` sets new ones. Zero means no limit.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "model/site.hpp"
#include "util/named_enum.hpp"

namespace ferry {

// A limit for one task, which doubles up to a ceiling each time the task outgrows it.
struct Limit {
    double start = 0;
    double ceiling = 0;
    bool typed = false;
    double second = 0;  // the least after a doubling: a start that came from history may be far too low

    [[nodiscard]] double after(unsigned doublings) const {
        const auto base = doublings > 0 ? std::max(start, second / 2) : start;
        return std::min(std::ldexp(base, static_cast<int>(std::min(doublings, 64U))), std::max(start, ceiling));
    }
    [[nodiscard]] bool can_grow(unsigned doublings) const { return after(doublings + 1) > after(doublings); }
    void fields(auto& visit) { visit("start", start)("ceiling", ceiling)("typed", typed)("second", second); }
};

enum class MailEvent : std::uint8_t { begin, end, fail };
constexpr auto names_of(MailEvent /*unused*/) { return name_list("begin", "end", "fail"); }

// Settings as they were written, by key.
using Choices = std::map<std::string, Strings>;

constexpr Bytes kShareAbove = kMiB;  // unless a setting says otherwise

// How a run's own copy of the project is made.
struct CopyTerms {
    static constexpr bool kSparse = true;
    std::string layout;  // names its records in the run directory
    std::string snapshot;
    Bytes share_above = 0;  // 0: nothing is shared
    std::string preload;    // the library that gives a task its own copy of a shared file
    void fields(auto& visit) {
        visit("layout", layout)("snapshot", snapshot)("share_above", share_above)("preload", preload);
    }
};

// The software around a task.
struct SoftwareTerms {
    static constexpr bool kSparse = true;
    Strings ordered;           // the modules that the user named
    Strings modules;           // all that ferry loaded, in order
    std::string changes_file;  // the variables that they and the like set, in the run directory
    Strings unset;
    Strings wrapper;  // starts a command in the container
    std::optional<std::int64_t> seed;
    std::string temporary;                    // where tasks' temporary folders go, if a setting says
    std::optional<std::string> requirements;  // that its Python environment was built from
    std::string shim;                         // for forking R; empty if every task starts its own
    unsigned r_words = 0;                     // how many of a task's words start R on the script
    void fields(auto& visit) {
        visit("shim", shim)("r_words", r_words);
        visit("ordered", ordered)("modules", modules)("changes_file", changes_file)("unset", unset);
        visit("wrapper", wrapper)("seed", seed)("temporary", temporary)("requirements", requirements);
    }
};

// How often a task of several ranks is started: by the MPI launcher for each rank or for one, or else by ferry.
enum class Start : std::uint8_t { each_rank, spawner, once };
constexpr auto names_of(Start /*unused*/) { return name_list("each_rank", "spawner", "once"); }

struct Spread {
    static constexpr bool kSparse = true;
    unsigned ranks = 0;  // 0 for a plain task
    unsigned nodes = 0;
    bool nodes_typed = false;
    std::optional<Start> start;
    Strings launcher;  // from a setting, in place of the scheduler's own

    [[nodiscard]] unsigned ranks_per_node() const { return ranks == 0 ? 1 : divide_up(ranks, nodes); }
    [[nodiscard]] bool is_launched() const { return start == Start::each_rank || start == Start::spawner; }
    void fields(auto& visit) {
        visit("ranks", ranks)("nodes", nodes)("nodes_typed", nodes_typed)("start", start)("launcher", launcher);
    }
};

// As it was written, since scripts cut their work up by these. `last` need not be an index.
struct DeclaredArray {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t step = 1;
    std::uint64_t count = 0;
    void fields(auto& visit) { visit("first", first)("last", last)("step", step)("count", count); }
};

// What a job script's directives ask of the place where each task runs.
struct JobScript {
    std::string dialect;  // a scheduler's kind
    std::string name;
    std::string output;  // with Slurm's patterns, whatever the dialect
    std::string errors;
    std::string input;
    bool joins = false;  // errors go with the output
    bool appends_output = false;
    bool appends_errors = false;
    std::string folder;          // to start in
    bool lists_ranks = false;    // its host file has a line for each rank, and not for each core
    bool numbers_files = false;  // an array's files get the index at their end
    bool uses_id = false;        // its text names the variable with the job's id
    Strings variables;           // that its scheduler would set for these very directives
    int warning = 0;             // a signal that it wants this long before its time is up
    Seconds warning_lead = 0;
    std::optional<DeclaredArray> array;

    void fields(auto& visit) {
        visit("dialect", dialect)("name", name)("output", output)("errors", errors)("input", input)("joins", joins);
        visit("appends_output", appends_output)("appends_errors", appends_errors)("uses_id", uses_id);
        visit("variables", variables)("warning", warning)("warning_lead", warning_lead);
        visit("folder", folder)("lists_ranks", lists_ranks)("numbers_files", numbers_files)("array", array);
    }
};

enum class CheckpointMethod : std::uint8_t { signal, dmtcp };
constexpr auto names_of(CheckpointMethod /*unused*/) { return name_list("signal", "dmtcp"); }

// How a task goes on past its time limit, which is then that of one stretch.
struct Checkpointing {
    CheckpointMethod method = CheckpointMethod::signal;
    Seconds warning = 0;  // before the limit
    Seconds every = 0;
    [[nodiscard]] bool is_dmtcp() const { return method == CheckpointMethod::dmtcp; }
    void fields(auto& visit) { visit("method", method)("warning", warning)("every", every); }
};

// A run of one task that a person attends. It gets one job, and nothing is repaired.
enum class SessionKind : std::uint8_t { terminal, notebook };
constexpr auto names_of(SessionKind /*unused*/) { return name_list("terminal", "notebook"); }
// They belong to the terminal's own connection, and never to the shell that submitted.
inline constexpr std::array kTerminalVariables{"TERM", "DISPLAY", "XAUTHORITY"};

struct Terms {
    unsigned cpus = 1;  // of each rank
    Spread spread;
    unsigned gpus = 0;
    std::string gpu_type;
    Limit memory;
    Limit time;
    Seconds remembered_task_time = 0;  // from the script's last run
    unsigned parallel = 0;
    unsigned workers = 0;
    Seconds stagger = 0;
    unsigned retries = 0;
    bool keep_going = false;
    bool whole_node = false;
    double budget = 0;  // core seconds
    std::string account;
    std::string queue;
    Strings options;
    std::string mail;
    std::vector<MailEvent> mail_on;
    std::string notify;
    Strings env;
    std::string environment_file;  // the submitting shell's, in the run directory
    std::string program;           // the copy of ferry that jobs run
    Site site;
    std::vector<std::uint32_t> parents_seen;  // the length of each dependency's log: a shorter one is stale
    Choices typed;                            // from the command line, for `resume` to start from
    Choices settings;                         // from a laptop's files, for a `resume` that is typed elsewhere
    Choices profile;
    CopyTerms copy;
    Strings fetch;
    bool no_fetch = false;
    SoftwareTerms software;
    std::optional<JobScript> job_script;
    std::optional<SessionKind> session;
    Seconds linger = 0;  // if not 0, tasks may be added, and an idle worker waits this long for one
    std::optional<Checkpointing> checkpoint;

    [[nodiscard]] bool uses_dmtcp() const { return checkpoint && checkpoint->is_dmtcp(); }
    [[nodiscard]] unsigned task_cpus() const { return cpus * std::max(spread.ranks, 1U); }
    [[nodiscard]] unsigned task_nodes() const { return std::max(spread.nodes, 1U); }
    // Ranks that srun starts, or that run on other nodes, are no processes of the worker's.
    [[nodiscard]] bool measures_all() const {
        return site.embedded || (spread.nodes <= 1 && (spread.ranks == 0 || !site.starts_ranks));
    }

    void fields(auto& visit) {
        visit("cpus", cpus)("memory", memory)("time", time)("remembered_task_time", remembered_task_time);
        visit("parallel", parallel)("workers", workers)("stagger", stagger)("retries", retries);
        visit("keep_going", keep_going)("whole_node", whole_node)("budget", budget)("account", account);
        visit("queue", queue)("options", options)("mail", mail)("mail_on", mail_on)("notify", notify)("env", env);
        visit("environment_file", environment_file)("program", program)("site", site)("typed", typed);
        visit("parents_seen", parents_seen)("settings", settings)("profile", profile)("copy", copy);
        visit("fetch", fetch)("no_fetch", no_fetch)("software", software)("spread", spread)("gpus", gpus);
        visit("gpu_type", gpu_type)("job_script", job_script)("session", session)("linger", linger);
        visit("checkpoint", checkpoint);
    }
};

}  // namespace ferry
