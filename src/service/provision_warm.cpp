// The part of a provision that decides whether an R sweep's tasks may be forked.

#include "model/sweep.hpp"
#include "service/binaries.hpp"
#include "service/provision.hpp"
#include "software/support.hpp"
#include "software/task_variables.hpp"
#include "software/warm_r.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr TaskId kLeastTasks = 4;
constexpr Seconds kTrialTime = 2 * kMinute;

// Up to and with the script. None unless they are Rscript, its own plain options, and one script for all tasks.
Strings words_of_r(const Spec& spec, const Launcher& launcher) {
    auto words = spec.launcher;
    const auto script = spec.script.empty() ? script_among(spec.words, launcher) : spec.words.at(0);
    const auto end = std::ranges::find(spec.words, script);
    if (end == spec.words.end() || contains(script, "{") || script.starts_with('~')) return {};
    words.insert(words.end(), spec.words.begin(), end + 1);
    const auto is_plain = [](const std::string& word) {
        return base_name(word) == "env" || word == "-S" || base_name(word) == "Rscript" ||
               starts_with_any(word, {"--vanilla", "--no-", "--default-packages="});
    };
    return words.size() > 1 && std::all_of(words.begin(), words.end() - 1, is_plain) ? words : Strings();
}

}  // namespace

std::optional<std::string> Provision::why_cold() const {
    if (!launcher_.is_r() || spec_.tasks < 2 || spec_.calls) return "";
    std::string why;
    if (const auto taken = std::ranges::find_if(spec_.words, is_read_by_r); taken != spec_.words.end())
        why = why_read_by_r(*taken);
    if (words_of_r(spec_, launcher_).empty()) why = "only a script that Rscript runs can be forked";
    if (spec_.tasks < kLeastTasks) why = "there are too few to gain by forking";
    if (settings_.count("ranks") > 0 || settings_.count("nodes") > 1) why = "MPI cannot be forked";
    if (!settings_.text("gpus").empty() && read_gpus(settings_.text("gpus")).count > 0)
        why = "a GPU cannot be shared by forking";
    if (!settings_.text("checkpoint").empty()) why = "they are checkpointed";
    if (spec_.trial) why = "they are measured";
    if (!platform::can_preload()) why = "only on Linux can R be forked";
    if (settings_.flag("cold")) why = "--cold says so";
    if (why.empty()) return {};
    return "Each task starts its own R, since " + why + ".";
}

void Provision::settle_warmth(const std::string& directory, SoftwareTerms& terms) const {
    const auto why = why_cold();
    remove_tree(r_start_note(directory));
    if (why && why->empty()) return;
    replace_file(r_start_note(directory),
                 why.value_or("Tasks are to be forked from one R, where that changes no result."), Durability::cached);
    if (why) return;
    write_warm_files(support_folder(directory));
    terms.shim = install_warm_shim(workspace_);
    terms.r_words = static_cast<unsigned>(words_of_r(spec_, launcher_).size());
}

std::string Provision::rehearse_warmth() {
    if (const auto why = why_cold()) return *why;
    const auto folder = join_path(toolbox_.memory().folder(), "trial-" + to_hex(random_number()));
    WarmPlan plan{.words = toolbox_.surroundings().wrapper,
                  .environment = toolbox_.environment(),
                  .workdir = here(spec_.workdir),
                  .support = folder,
                  .shim = install_warm_shim(workspace_),
                  .temporary = folder + "/tmp"};
    append(plan.words, words_of_r(spec_, launcher_));
    make_folders(plan.temporary);
    // A project that has not been sent is stood in for by the files that decide the matter.
    if (plan.workdir.empty()) make_folders(plan.workdir = folder + "/project");
    for (const auto& file : clues_.start_files) {
        const auto path = join_path(folder + "/project", base_name(file.path));
        make_folders(parent_of(path));
        replace_file(path, file.content.bytes, Durability::cached);
        if (!base_name(path).starts_with('.')) plan.words.back() = path;
    }
    write_warm_files(folder);
    write_support({folder + "/task.R"}, folder);
    plan.environment["R_TESTS"] = folder + "/task.R";
    plan.environment["FERRY_CPUS"] = std::to_string(settings_.count("cpus", 1));
    limit_threads(plan.environment, settings_.count("cpus", 1));
    point_at_library(plan.environment);
    plan.variables = task_variable_names(parameter_names(spec_.axes), !settings_.text("rng_seed").empty());
    auto account = try_warm_r(std::move(plan), kTrialTime);
    remove_tree(folder);
    return account;
}

}  // namespace ferry
