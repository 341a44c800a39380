#include "service/trials.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "files/mirror.hpp"
#include "model/command_template.hpp"
#include "plan/sampling.hpp"
#include "plan/tunables.hpp"
#include "service/binaries.hpp"
#include "service/copies.hpp"
#include "service/places.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

double size_in(const std::string& text, const std::string& origin) {
    const auto size = to_number<double>(trim(text));
    if (size && std::isfinite(*size) && *size > 0) return *size;
    throw bad_input(fmt::format("{} has {}, which is no size", origin, in_quotes(text)),
                    "numbers above 0, as in --scale n=1000,2000,4000 --full 1000000");
}

std::size_t scaled_column(const TrialWish& wish, const Spec& spec) {
    const auto names = parameter_names(spec.axes);
    const auto found = std::ranges::find(names, wish.scaled);
    if (found != names.end()) return found - names.begin();
    throw bad_input(fmt::format("--scale needs the full size of {}", printable(wish.scaled)),
                    fmt::format("--full SIZE, or --each {}=SIZE", shell_quote(wish.scaled)));
}

// The task with the greatest value, at each of the small ones.
void scale_down(const TrialWish& wish, const Spec& spec, Parameters& parameters, Trial& trial) {
    const auto column = scaled_column(wish, spec);
    TaskId largest = 1;
    for (TaskId task = 1; task <= spec.tasks; ++task) {
        const auto size = size_in(parameters.of(task)[column], "the parameter " + printable(wish.scaled));
        if (size >= trial.full_size) std::tie(trial.full_size, largest) = std::pair(size, task);
    }
    trial.scaled = wish.scaled;
    std::map<double, std::string> ascending;
    for (const auto& text : wish.sizes) ascending[size_in(text, "--scale")] = trim(text);
    if (ascending.size() < 2) {
        throw bad_input("--scale needs several sizes to see how the cost grows", "three or more, each twice the last");
    }
    for (const auto& [size, text] : ascending) {
        trial.samples.emplace_back(Sample{largest, parameters.of(largest), Pick::scaled}).values[column] = text;
    }
}

// A folder counts with the files that are directly in it.
std::optional<Bytes> size_at(const std::string& path) {
    struct stat about{};
    if (stat(path.c_str(), &about) != 0) return {};
    if (!S_ISDIR(about.st_mode)) return about.st_size;
    Bytes sum = 0;
    if (access(path.c_str(), R_OK) != 0) return sum;
    for (const auto& name : list_folder(path))
        sum += stat(join_path(path, name).c_str(), &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : 0;
    return sum;
}

// Of what a parameter names: by itself, or within an argument, as in `data/{year}.csv` or `--in={file}`.
std::optional<Bytes> input_size(const CommandTemplate& command, Strings values, std::size_t column,
                                const std::string& folder) {
    if (values[column].empty()) return {};
    if (const auto size = size_at(absolute_path(values[column], folder))) return size;
    const auto words = command.fill(1, values);
    values[column] += "?";
    const auto others = command.fill(1, values);
    for (std::size_t i = 0; i < std::min(words.size(), others.size()); ++i) {
        if (words[i] == others[i]) continue;
        const auto path = words[i].starts_with('-') ? words[i].substr(words[i].find('=') + 1) : words[i];
        if (const auto size = size_at(absolute_path(path, folder))) return size;
    }
    return {};
}

void compare_with(const Site& site, Estimate& estimate) {
    if (const auto most = site.largest_node.memory; most > 0 && estimate.sizing.memory > most)
        estimate.warnings.push_back(
            fmt::format("no node here has so much memory: the largest has {}", format_size(most)));
    if (const auto most = site.max_job_time; most > 0 && estimate.sizing.time > most)
        estimate.warnings.push_back(fmt::format("a job here may take only {}, so add --checkpoint", format_span(most)));
    if (site.max_job_time > 0) estimate.ceiling.time = std::min(estimate.ceiling.time, site.max_job_time);
}

Fate fate_of(const TaskRow& row) {
    if (row.state == State::done) return Fate::finished;
    if (!row.last || !row.last->finished) return row.state == State::failed ? Fate::failed : Fate::unstarted;
    const auto outcome = row.last->result.outcome;
    const bool was_stopped =
        outcome == Outcome::timeout || outcome == Outcome::interrupted || outcome == Outcome::cut_short;
    return was_stopped ? Fate::unfinished : Fate::failed;
}

}  // namespace

void set_trial_terms(const TrialWish& wish, const Settings& settings, Draft& draft, Terms& terms) {
    if (!platform::can_preload()) {
        throw bad_input("only on Linux can a trial be kept from changing your files",
                        "ferry estimate ... --on CLUSTER");
    }
    if (!can_share_in(parent_of(draft.directory))) {
        throw bad_input("a trial cannot be kept from your files while the workspace's path has a space, : or $ in it",
                        "set `workspace` to another folder");
    }
    // Only srun is sure to give ranks the library that guards the files.
    if (terms.spread.nodes > 1 && !terms.site.starts_ranks) {
        throw bad_input("a trial cannot be kept from your files on a second node of this cluster",
                        "--nodes 1, with fewer --ranks if need be");
    }
    auto& trial = draft.spec.trial.emplace(Trial{.tasks = draft.spec.tasks});
    if (auto parameters = draft.parameters(); !wish.scaled.empty()) scale_down(wish, draft.spec, parameters, trial);
    const auto count = std::max<std::size_t>({wish.samples, wish.sizes.size(), tunable::kUsualSamples});
    const auto cores = terms.site.common_node.cpus;
    if (settings.count("cpus") == 0 && terms.spread.ranks == 0 && !terms.job_script && cores > 0)
        terms.cpus = std::min(cores, tunable::kTrialCores);
    const auto most = terms.site.max_job_time;
    const auto time = most > 0 ? std::min(wish.within, most) : wish.within;
    terms.time = {time, time};
    terms.remembered_task_time = time / static_cast<double>(count);
    terms.parallel = terms.workers = 1;
    terms.stagger = terms.budget = terms.retries = 0;
    terms.keep_going = terms.no_fetch = true;
    terms.mail = terms.notify = "";
    terms.mail_on.clear();
    terms.checkpoint.reset();
    for (auto& parent : draft.spec.dependencies) {
        if (parent.kind == After::each) parent.kind = After::success;
    }
}

void choose_trial(const TrialWish& wish, const std::string& snapshot, Draft& draft) {
    auto& spec = draft.spec;
    if (!spec.trial) return;
    const auto folder =
        spec.has_copy() ? join_path(snapshot + "/files", spec.origin.value_or(Origin()).folder) : spec.workdir;
    auto parameters = draft.parameters();
    const CommandTemplate command(spec);
    const InputSize size_of = [&](TaskId task, std::size_t column) {
        return input_size(command, parameters.of(task), column, folder);
    };
    if (wish.scaled.empty()) spec.trial->samples = choose_samples(spec, parameters, size_of, wish.samples);
    spec.tasks = static_cast<TaskId>(spec.trial->samples.size());
    spec.trial->library = install_diverter(parent_of(draft.directory));
    // A confined process cannot mount, and a container must.
    const auto script = read_script(spec.has_copy() ? absolute_path(spec.words.at(0), folder) : spec.script);
    spec.trial->is_confined =
        !starts_containers(shell_line(spec.words) + draft.rows + script.value_or(ScriptFile()).content.bytes);
}

void lay_out_trial(const Spec& spec, const std::string& directory) {
    make_folders(diverted_folder(directory));
    if (!spec.has_copy()) make_mirror(mirror_folder(directory), spec.workdir, spec.project, parent_of(directory));
}

Estimate estimate_from(TaskTable& table) {
    const auto& run = table.watch().run();
    const auto& terms = run.ledger().terms();
    const auto trial = run.spec.trial.value_or(Trial());
    Estimate estimate{table.parameters().names(), trial.tasks,  terms.cpus,
                      terms.spread.ranks,         trial.scaled, trial.full_size};
    const auto column = std::ranges::find(estimate.names, trial.scaled) - estimate.names.begin();
    for (TaskId task = 1; task <= trial.samples.size(); ++task) {
        const auto row = table.row(task);
        const auto result = row.last.value_or(LastAttempt()).result;
        const auto& sample = trial.samples[task - 1];
        const auto size = trial.scaled.empty() ? 0 : size_in(sample.values.at(column), "--scale");
        estimate.samples.push_back({sample, fate_of(row), result.seconds, result.cpu_seconds, result.max_rss, size});
        estimate.samples.back().lacked_memory = result.outcome == Outcome::out_of_memory;
    }
    conclude(estimate);
    if (!terms.measures_all()) {
        estimate.sizing.memory = estimate.ceiling.memory = 0;
        estimate.warnings.emplace_back(
            "ferry does not see the memory of ranks that the scheduler starts; after a run, "
            "`ferry report --job ID` tells it");
    }
    if (!terms.site.embedded) compare_with(terms.site, estimate);
    return estimate;
}

}  // namespace ferry
