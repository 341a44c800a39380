// The rules of `check`. An error is only for a failure that is certain, and guarded code raises nothing.
#include <fmt/core.h>
#include <unistd.h>

#include "software/r_script.hpp"
#include "software/versions.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr std::string_view kLastNewSyntax = "4.3";
constexpr const char* kKeepInProject = "keep the file in the project, and give its path from there";

const char* syntax_remedy(const std::string& message) {
    const auto says = [&](const char* words) { return contains(message, words); };
    if (says("multibyte") || says("byte-order")) return "save the file as UTF-8, with no byte-order mark";
    if (says("escape") || says("hex digits")) return "in a path, write / and not \\";
    if (says("unexpected 'else'")) return "put `else` on the line of the closing brace";
    if (says("end of input") || says("INCOMPLETE_STRING")) return "close the bracket or quote that is left open";
    if (says("unexpected input")) return "retype its quotes and spaces, which may have come from a web page";
    return "look for a missing comma, operator or bracket, there or on the line before";
}

class ScriptJudge {
public:
    ScriptJudge(const Records& facts, const Prospect& prospect) : facts_(facts), prospect_(prospect) {}

    ScriptFindings judge() {
        judge_syntax();
        for (const auto& problem : facts_.all("problem")) add(problem, "project_file", problem[2], problem[3]);
        for (const auto& call : unguarded("call")) judge_call(call);
        for (const auto& read : unguarded("read")) judge_read(read);
        for (const auto& write : unguarded("write")) judge_write(write);
        for (const auto& other : unguarded("path")) note_absolute(other);
        judge_cores();
        judge_sweep();
        std::ranges::stable_sort(found_, {}, [](const auto& one) { return std::tie(one.file, one.line); });
        found_.erase(std::ranges::unique(found_).begin(), found_.end());
        return found_;
    }

private:
    [[nodiscard]] std::vector<Fields> unguarded(const char* kind) const {
        auto records = facts_.all(kind);
        std::erase_if(records, [](const Fields& record) { return certainty_of(record) == Certainty::guarded; });
        return records;
    }

    [[nodiscard]] bool is_noted(const char* kind, const std::string& path) const {
        return std::ranges::count(facts_.values(kind), path) > 0;
    }

    [[nodiscard]] bool is_noted_call(const char* kind) const {
        return std::ranges::any_of(unguarded("call"), [&](const Fields& call) { return call[3] == kind; });
    }

    [[nodiscard]] Fields whole_script() const { return {{facts_.value("script"), "1"}}; }

    ScriptFinding& add(const Fields& where, const char* code, std::string message, std::string remedy) {
        auto& finding = found_.emplace_back(finding_at(where, facts_));
        finding.code = code;
        finding.message = std::move(message);
        finding.remedy = std::move(remedy);
        return finding;
    }

    void judge_syntax() {
        const auto& target = prospect_.r_version;
        const auto parser = minor_version(facts_.value("r_version"));
        const bool may_be_newer =
            compare_versions(parser, kLastNewSyntax) < 0 && compare_versions(parser, minor_version(target)) < 0;
        for (const auto& fault : unguarded("syntax")) {
            // The syntax that R has gained since 4.0 has one of these.
            const bool in_doubt = may_be_newer && (fault[3].find_first_of("\\_") != std::string::npos ||
                                                   contains(fault[3], "|>") || contains(lowercase(fault[3]), "r\""));
            add(fault, "syntax", "R cannot parse this: " + printable(fault[3]),
                in_doubt ? fmt::format("mend it, unless R {} knows what R {} here does not", target, parser)
                         : syntax_remedy(fault[3]))
                .is_error = certainty_of(fault) == Certainty::sure && !in_doubt;
        }
        for (const auto& need : target.empty() ? std::vector<Fields>() : facts_.all("needs_r")) {
            if (compare_versions(target, need[2]) >= 0) continue;
            add(need, "syntax",
                fmt::format("{} needs R {}, and it would run in R {}", printable(need[3]), need[2], target),
                "a newer R with --module; `ferry modules r` lists them")
                .is_error = need[0] == facts_.value("script") && !facts_.has("kind");
        }
        const auto locked = minor_version(facts_.value("locked_r"));
        if (locked.empty() || target.empty() || locked == minor_version(target)) return;
        add({{facts_.value("project") + "/renv.lock", "1"}}, "r_version",
            fmt::format("this was written by R {}, and the script would run in R {}", locked, target),
            "that R, with --module");
    }

    void judge_call(const Fields& call) {
        const auto& kind = call[3];
        const auto name = printable(call[4]) + "()";
        if (kind == "setwd") {
            add(call, "setwd", "setwd() ties the script to one machine's folders",
                "remove it: a task starts where you type `ferry run`");
        } else if (kind == "interactive") {
            add(call, "interactive", name + " needs a person at the screen, and a task has none",
                "remove it, or put it under if (interactive())");
        } else if (!prospect_.has_internet) {
            add(call, "network",
                name + (kind == "install" ? " would run in every task, on nodes that may have no internet"
                                          : " needs the internet, which compute nodes may not reach"),
                kind == "install" ? "remove it: ferry installs from CRAN and Bioconductor by itself, and from a file "
                                    "by `ferry install`"
                                  : "download the data beforehand, into the project");
        }
    }

    // Of the machine that this runs on.
    [[nodiscard]] static bool is_there(const std::string& path) {
        const auto full = path.starts_with('~') ? variable("HOME") + path.substr(1) : path;
        return full.starts_with('/') && access(full.c_str(), R_OK) == 0;
    }

    // Others, such as /scratch/..., may be mounted on compute nodes alone.
    [[nodiscard]] bool is_laptops(const std::string& path) const {
        return !path.starts_with('/') || (prospect_.is_remote && is_noted("exists", path)) ||
               starts_with_any(path, {"//", "/Users/", "/Volumes/", "/home/", "/media/", "/mnt/c/", "/mnt/d/"});
    }

    bool note_absolute(const Fields& record) {
        const auto& path = record[3];
        if (!is_absolute_anywhere(path)) return false;
        const bool is_clusters =
            !prospect_.cluster.empty() && !(prospect_.is_remote && is_noted("exists", path)) &&
            (is_there(path) || (!is_laptops(path) && parent_of(path) != "/" && is_there(parent_of(path))));
        if (!is_clusters)
            add(record, "absolute_path", in_quotes(path) + " is a path on one machine only", kKeepInProject);
        return true;
    }

    void judge_read(const Fields& read) {
        const auto& path = read[3];
        if (is_absolute_anywhere(path) && !prospect_.cluster.empty() && is_laptops(path) && !is_there(path)) {
            // A run that it comes after may yet make the file.
            const bool may_come = prospect_.has_parents && starts_with_any(path, {"~/", "/home/"});
            add(read, "laptop_path", fmt::format("{} is not on {}", in_quotes(path), prospect_.cluster),
                is_noted_call("setwd") ? "remove setwd(), and give paths from the project's folder" : kKeepInProject)
                .is_error = certainty_of(read) == Certainty::sure && !may_come;
            return;
        }
        if (note_absolute(read)) return;
        if (is_noted("outside", path)) {
            add(read, "outside_project", in_quotes(path) + " is outside the project, and so is not sent to a cluster",
                "move it in, or mark the folder that holds both as the project, with `touch .here` there");
        }
        if (is_noted("ignored", path))
            add(read, "ignored", in_quotes(path) + " is ignored, and so is not sent", "change .ferryignore");
        if (is_noted("absent", path) && certainty_of(read) == Certainty::sure && !prospect_.has_parents) {
            add(read, "missing_input", "there is no " + in_quotes(path) + " where the task starts",
                contains(path, "\\") ? "write / between folders" : "check the name, and the folder you are in");
        }
        for (const auto& spelt : facts_.all("spelt")) {
            if (spelt[0] != path) continue;
            add(read, "letter_case",
                fmt::format("{} differs in letter case from the file, which matters on a cluster", in_quotes(path)),
                "write " + in_quotes(spelt[1]));
        }
    }

    void judge_write(const Fields& write) {
        const auto& path = write[3];
        if (!note_absolute(write) && prospect_.is_copied && is_noted("outside", path)) {
            add(write, "outside_project", in_quotes(path) + " is outside the project, and so will not come back",
                kKeepInProject);
        }
        if (prospect_.tasks < 2) return;
        add(write, "one_file", fmt::format("all {} write {}", counted(prospect_.tasks, "task"), in_quotes(path)),
            "put the task's parameters, or Sys.getenv(\"FERRY_TASK\"), in the name");
    }

    void judge_cores() {
        const auto cores = counted(prospect_.cpus, "core");
        for (const auto& workers : unguarded("workers")) {
            if (to_number<double>(workers[3]).value_or(0) <= prospect_.cpus) continue;
            add(workers, "workers",
                fmt::format("{} asks for {} workers, and a task has {}", printable(workers[4]), workers[3], cores),
                fmt::format("--cpus {}, or parallel::detectCores() for the number", workers[3]));
        }
        for (const auto& mpi : unguarded("mpi_workers")) {
            const auto count = to_number<unsigned>(mpi[3]);
            const bool has_room = prospect_.has_ranks && count.value_or(0) < prospect_.cpus;
            if (has_room && (prospect_.spawns || !contains(mpi[4], "spawn"))) continue;
            add(mpi, "workers", printable(mpi[4]) + " starts MPI workers, and a task has no room for them",
                fmt::format("--ranks {} --spawn", count.value_or(3) + 1));
        }
        for (const auto& spare : unguarded("spare_cores")) {
            if (to_number<double>(spare[3]).value_or(0) < prospect_.cpus) continue;
            add(spare, "workers", fmt::format("a task has {}, so this leaves it no worker", cores),
                "more --cpus, and drop the subtraction: the cores are all the task's own");
        }
        if (prospect_.cpus < 2 || facts_.has("uses_cores") || facts_.has("workers") || facts_.has("syntax")) return;
        add(whole_script(), "idle_cores",
            fmt::format("--cpus asks for {}, and nothing here seems to use more than one", cores),
            "drop --cpus; a sweep's tasks run side by side without it");
    }

    void judge_sweep() {
        if (prospect_.saves_on_signal && !facts_.has("uses_checkpoints") && !facts_.has("syntax")) {
            add(whole_script(), "no_checkpoint", "nothing here seems to save a checkpoint",
                "ferry_restore() and ferry_checkpoint() in its loop, or --checkpoint dmtcp");
        }
        for (const auto& seed : prospect_.is_seeded ? facts_.all("fixed_seed") : std::vector<Fields>()) {
            add(seed, "fixed_seed", "set.seed() undoes --rng-seed, and gives every task the same numbers", "remove it");
        }
        const bool differs = facts_.has("uses_parameters") || (prospect_.is_seeded && facts_.has("uses_random"));
        if (prospect_.tasks < 2 || prospect_.parameters.empty() || differs || facts_.has("syntax")) return;
        const auto name = printable(prospect_.parameters[0]);
        add(whole_script(), "unused_parameters",
            fmt::format("the script never reads its parameters, so all {} do the same",
                        counted(prospect_.tasks, "task")),
            fmt::format("commandArgs(trailingOnly = TRUE), or Sys.getenv(\"FERRY_PARAM_{}\")", name));
    }

    const Records& facts_;
    const Prospect& prospect_;
    ScriptFindings found_;
};

}  // namespace

ScriptFindings judge_script(const Records& facts, const Prospect& prospect) {
    return ScriptJudge(facts, prospect).judge();
}

}  // namespace ferry
