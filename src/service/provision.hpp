// Seeing to it that a run's software is there: what can be checked, installed and set up before it queues.
#pragma once

#include "model/spec.hpp"
#include "service/profiles.hpp"
#include "software/r_packages.hpp"
#include "store/run_directory.hpp"

namespace ferry {

// What was found out where the command was typed.
struct Clues {
    std::optional<Records> facts;  // of an R script
    std::string r_version;
    std::string locked_r;
    Strings repositories;
    std::string bioc_mirror;
    std::optional<std::string> requirements;  // of a Python project that has a virtual environment
    std::vector<ScriptFile> start_files;      // for a dry run: an R script, and the profiles beside it
    void fields(auto& visit) {
        visit("start_files", start_files);
        visit("facts", facts)("r_version", r_version)("repositories", repositories)("bioc_mirror", bioc_mirror);
        visit("requirements", requirements)("locked_r", locked_r);
    }
};

// `script` looks no further than the script. `check` and `rehearse` also ask whether its packages can be had.
enum class Goal : std::uint8_t { script, check, rehearse, install };
constexpr auto names_of(Goal /*unused*/) { return name_list("script", "check", "rehearse", "install"); }

struct ProvisionStep {
    Goal goal = Goal::install;
    std::string snapshot;  // of the project, once it has been sent
    // The laptop's answer to a report's `wanted`, and where it has put the files.
    std::optional<Records> downloaded;
    std::string folder;
    void fields(auto& visit) { visit("goal", goal)("snapshot", snapshot)("downloaded", downloaded)("folder", folder); }
};

struct ProvisionReport {
    ScriptFindings findings;
    bool is_for_r = false;
    bool is_examined = false;
    bool has_library = false;
    std::string r_start;  // from a rehearsal
    // A request for r/download that only the laptop may be able to meet, and where the files should go.
    std::optional<Records> wanted;
    std::string folder;
    unsigned missing_packages = 0;
    void fields(auto& visit) {
        visit("missing_packages", missing_packages);
        visit("findings", findings)("is_for_r", is_for_r)("is_examined", is_examined)("has_library", has_library)(
            "r_start", r_start)("wanted", wanted)("folder", folder);
    }
};

// The user's own, then the built-in ones.
Launchers launchers_from(const Settings& settings);
Environment task_environment(const Settings& settings);
ToolOrders tool_orders(const Setup& setup, const Settings& settings);

class Provision {
public:
    using Tell = RPackages::Tell;

    // Loads the modules. `earlier` is for a `resume`.
    Provision(Setup setup, Settings settings, std::string workspace, Clues clues,
              const SoftwareTerms* earlier = nullptr);

    [[nodiscard]] const Launchers& launchers() const { return launchers_; }
    ProgramFinder finder(const Spec& spec);
    Strings take_notes() { return toolbox_.take_notes(); }
    // What it is all for. `carried` is a script that is in no folder here.
    void aim_at(const Spec& spec, Launcher launcher, std::optional<ScriptFile> carried);

    // Finds an MPI launcher, if the tasks need one. Throws if there is none.
    void provide_for_ranks(const Terms& terms);

    ProvisionReport provide(const ProvisionStep& step, const Tell& tell);
    // Writes what tasks need into the run's folder. Installs nothing.
    SoftwareTerms settle(const RunDirectory& directory, const std::string& snapshot, const Tell& tell);

private:
    // A path of the run's, as it is before the run has a copy. Empty if that has not been sent.
    [[nodiscard]] std::string here(const std::string& path) const;
    [[nodiscard]] bool is_for_r() const { return launcher_.is_r() || (clues_.facts && clues_.facts->has("package")); }
    [[nodiscard]] std::string library_root() const;
    // False if it needs what has not been sent or fetched yet.
    bool enter(bool may_fetch, const Tell& tell);
    void enter_python(bool may_build, const Tell& tell);
    void examine();
    void find_library();
    [[nodiscard]] bool saves_by(std::string_view method) const;
    [[nodiscard]] Records sources() const;
    [[nodiscard]] ScriptFindings judge(Goal goal) const;
    void provide_packages(const ProvisionStep& step, ProvisionReport& report, const Tell& tell);
    void point_at_library(Environment& environment) const;
    // Nothing if tasks may be forked. Empty if the question does not arise.
    [[nodiscard]] std::optional<std::string> why_cold() const;
    void settle_warmth(const std::string& directory, SoftwareTerms& terms) const;
    std::string rehearse_warmth();
    void prepare(const std::string& support, const Tell& tell);

    Setup setup_;
    Settings settings_;
    std::string workspace_;
    Clues clues_;
    Launchers launchers_;
    Environment before_;
    Toolbox toolbox_;
    Spec spec_;
    Launcher launcher_;
    std::optional<ScriptFile> carried_;
    std::string snapshot_;
    std::optional<RLibrary> library_;
    std::optional<RPackages> packages_;
};

}  // namespace ferry
