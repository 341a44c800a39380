#include "worker/task_command.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "software/binaries.hpp"
#include "software/container.hpp"
#include "software/task_variables.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

TaskId task_count(const Spec& spec) {
    if (spec.trial) return spec.trial->tasks;
    return spec.stands_for ? spec.stands_for->tasks : spec.tasks;
}

// The parameter `index`, or the only one if that is a number, or else the task's own number.
std::string index_among(const Strings& names, const Strings& values, TaskId task) {
    if (const auto named = std::ranges::find(names, "index"); named != names.end())
        return values[named - names.begin()];
    return values.size() == 1 && all_digits(values[0]) ? values[0] : std::to_string(task);
}

void add_library(Environment& environment, const std::string& library) {
    auto& loaded = environment["LD_PRELOAD"];
    loaded += (loaded.empty() ? "" : ":") + library;
}

// The submitting shell's, even where the site strips it from jobs; then the job's own; then --env; then what
// modules and the like add.
Environment shared_environment(const RunHandle& run) {
    const auto& terms = run.ledger().terms();
    auto environment = current_environment();
    environment.erase("OMP_NUM_THREADS");  // PBS sets it to the whole job's cores
    for (auto& [name, value] : run.directory.read_environment(terms.environment_file)) {
        const bool is_terminals =
            terms.session == SessionKind::terminal && std::ranges::count(kTerminalVariables, name) > 0;
        const bool set_for_job = name == "TMPDIR" || name == "HOSTNAME" || name == platform::kKeepersVariable ||
                                 is_terminals || run.scheduler->is_job_variable(name);
        if (!set_for_job || !environment.contains(name)) environment[name] = value;
    }
    // Scripts size their parallelism by these, and the job's figure is for all of its slots.
    for (const auto* name : {"SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS", "PBS_NUM_PPN", "PBS_NP", "LSB_DJOB_NUMPROC"}) {
        if (environment.contains(name) && !terms.site.embedded && terms.spread.ranks == 0)
            environment[name] = std::to_string(terms.cpus);
    }
    environment = with_assignments(std::move(environment), terms.env);
    limit_threads(environment, terms.cpus);
    for (const auto& name : terms.software.unset) environment.erase(name);
    if (const auto& changes = terms.software.changes_file; !changes.empty()) {
        for (auto& [name, value] : run.directory.read_environment(changes)) environment[name] = value;
    }
    if (const auto& preload = terms.copy.preload; !preload.empty()) {
        add_library(environment, preload);
        environment["FERRY_COPY"] = real_path(run.spec.project).value_or(run.spec.project);
    }
    environment["FERRY_RUN"] = std::to_string(run.spec.stands_for ? run.spec.stands_for->number : run.spec.number);
    environment["FERRY_CPUS"] = std::to_string(terms.cpus);
    environment["FERRY_TASKS"] = std::to_string(task_count(run.spec));
    if (terms.software.seed || environment.contains("FERRY_TASK")) environment.erase("FERRY_SEED");
    for (const auto* name :
         {"FERRY_SEEDED", "FERRY_CHECKPOINT_DIR", "FERRY_CHECKPOINT_DUE", "FERRY_CHECKPOINT_EVERY", "FERRY_TERMINAL"})
        environment.erase(name);
    std::erase_if(environment, [](const auto& entry) {
        return entry.first == "FERRY_TASK" || entry.first == "FERRY_ATTEMPT" || entry.first.starts_with("FERRY_PARAM_");
    });
    return environment;
}

// The node's own disk goes before a shared one, but a /tmp that is in memory does not.
Strings temporary_places(const RunHandle& run, const Environment& environment) {
    Strings places{value_of(environment, "SLURM_TMPDIR"), value_of(environment, "TMPDIR"), "/tmp",
                   run.directory.path()};
    if (platform::may_be_stale(places[1]) && !platform::may_be_stale("/tmp") && !platform::is_in_memory("/tmp"))
        std::swap(places[1], places[2]);
    const auto named = expanded_in(run.ledger().terms().software.temporary, environment);
    if (!named.starts_with('/') || contains(named, "$")) return places;
    try {
        make_folders(named);
        places.insert(places.begin(), named);
    } catch (const SystemError& error) {
        write_all(STDERR_FILENO, std::string("temporary_folder is not used: ") + error.what() + "\n",
                  "to the job's log");
    }
    return places;
}

}  // namespace

TaskCommand::TaskCommand(const RunHandle& run, unsigned slots)
    : workdir_(run.spec.workdir),
      script_(run.spec.script),
      template_(run.spec),
      parameters_(run.directory.parameters(run.spec)),
      original_(run.spec.stands_for),
      wrapper_(run.ledger().terms().software.wrapper),
      seed_(run.ledger().terms().software.seed) {
    const auto& terms = run.ledger().terms();
    auto environment = shared_environment(run);
    if (temporary_.emplace(temporary_places(run, environment)).root().empty()) temporary_.reset();
    // A folder that is made on one node would be missing on the others.
    lends_folders_ = temporary_ && !to_environment(terms.env).contains("TMPDIR") && terms.spread.nodes <= 1;
    if (lends_folders_) environment.erase("TMPDIR");
    own_folder_ = temporary_ ? temporary_->root() : run.directory.jobs_folder();
    placement_ = Placement(run, slots, own_folder_, environment);
    if (run.spec.trial) fence_in(run, *run.spec.trial, environment);
    if (terms.job_script) surround_script(run, own_folder_, environment);
    environment["PWD"] = workdir_;
    if (temporary_ && !wrapper_.empty()) bind_folder(environment, temporary_->root());
    search_path_ = value_of(environment, "PATH");
    shared_ = to_assignments(environment);
    if (!wrapper_.empty()) protect_from_container(shared_);
    environment_ = exec_array(shared_);
    if (const auto& software = run.ledger().terms().software; software.r_words > 0) {
        auto words = line_words(1);
        words.resize(wrapper_.size() + software.r_words);
        warm_plan_ = {words,
                      to_environment(shared_),
                      workdir_,
                      support_folder(run.directory.path()),
                      software.shim,
                      task_variable_names(parameter_names(run.spec.axes), seed_.has_value()),
                      temporary_ && lends_folders_ ? temporary_->lend(UINT32_MAX) : ""};
        for (const auto& [name, value] : job_script_ ? job_script_->variables_of(1, "1") : Environment()) {
            warm_plan_->variables.push_back(name);
        }
    }
    for (const auto& axis : run.spec.axes) {
        for (const auto& name : axis.names) {
            parameter_prefixes_.push_back(axis.holds_commands ? "" : "FERRY_PARAM_" + name + "=");
        }
    }
}

void TaskCommand::fence_in(const RunHandle& run, const Trial& trial, Environment& environment) {
    const auto& directory = run.directory.path();
    samples_ = trial.samples;
    if (!run.spec.has_copy()) workdir_ = mirror_folder(directory) + real_path(workdir_).value_or(workdir_);
    Strings writable{directory, own_folder_, "/dev", "/proc"};
    for (auto& folder : writable) folder = real_path(folder).value_or(folder);
    if (trial.is_confined && wrapper_.empty()) {
        rules_ = File(platform::rules_to_write_only_in(writable));
        // A copy of the project holds no links to the originals.
        lacks_rules_ = !rules_.is_open() && !run.spec.has_copy();
    }
    add_library(environment, trial.library);
    environment["FERRY_DIVERT"] = diverted_folder(writable[0]);
    environment["FERRY_WRITABLE"] = join(writable, "\n");
}

TaskId TaskCommand::number_of(TaskId task) const { return samples_.empty() ? task : samples_.at(task - 1).task; }

void TaskCommand::surround_script(const RunHandle& run, const std::string& folder, Environment& environment) {
    const auto& terms = run.ledger().terms();
    const auto script = terms.job_script.value_or(JobScript());
    std::optional<ArrayRange> array;
    if (!run.spec.axes.empty()) {
        const auto tasks = task_count(run.spec);
        auto whole = run.spec;
        whole.trial.reset();
        auto all = run.directory.parameters(whole);
        const auto index = [&](TaskId task) { return index_among(all.names(), all.of(task), task); };
        const auto number = [&](TaskId task) { return to_number<std::int64_t>(index(task)).value_or(0); };
        array = {index(1), index(tasks), std::to_string(tasks > 1 ? number(2) - number(1) : 1), std::to_string(tasks)};
        const auto& axis = run.spec.axes[0];
        // Some of its indices, run again, must each do the same part of the work.
        if (const auto& own = script.array;
            own && axis.names[0] == "index" && number(1) >= own->first && number(tasks) <= own->last) {
            // Slurm alone gives the last that there is.
            const auto last = own->last - (script.dialect == "slurm" ? (own->last - own->first) % own->step : 0);
            array = {std::to_string(own->first), std::to_string(last), std::to_string(own->step),
                     std::to_string(own->count)};
        }
        array->repeats = run.spec.axes.size() > 1 || !(axis.is_index || axis.numbers);
    }
    job_script_.emplace(run.spec, terms, array, placement_.hosts(), folder, environment);
    if (script.dialect == "slurm") {
        const auto helpers = support_folder(run.directory.path()) + "/bin";
        environment["PATH"].insert(0, helpers + ":");
        // A login shell sets PATH anew, and keeps its functions.
        environment["BASH_FUNC_srun%%"] = "() { " + shell_quote(helpers + "/srun") + " \"$@\"\n}";
    }
    if (!script.folder.empty()) workdir_ = absolute_path(expanded_in(script.folder, environment), workdir_);
}

const std::string& TaskCommand::program_for(const std::string& word) {
    if (word == last_word_ && !last_program_.empty()) return last_program_;
    auto program = find_program(word, search_path_, workdir_);
    if (!program && (contains(word, "/") || path_exists(absolute_path(word, workdir_)))) {
        program = absolute_path(word, workdir_);
    }
    if (!program) throw SystemError("start " + word, ENOENT);
    last_word_ = word;
    return last_program_ = *program;
}

Strings TaskCommand::line_words(TaskId task) {
    auto words = template_.fill(number_of(task), parameters_.of(task));
    words.insert(words.begin(), wrapper_.begin(), wrapper_.end());
    // To a launcher, what follows a colon is another program.
    if (!placement_.launcher().empty() && std::ranges::count(words, ":") > 0)
        words = {"/bin/sh", "-c", "exec " + shell_line(words)};
    words.insert(words.begin(), placement_.launcher().begin(), placement_.launcher().end());
    return words;
}

TaskCommand::Line TaskCommand::line_for(const Attempt& attempt, TaskId holder) {
    const auto task = original_ ? original_->task : attempt.task;
    const auto number = number_of(task);
    Line line{line_words(task),
              {"FERRY_TASK=" + std::to_string(number), "FERRY_ATTEMPT=" + std::to_string(attempt.number)}};
    auto& own = line.variables;
    const auto& values = parameters_.of(task);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!parameter_prefixes_[i].empty()) own.push_back(parameter_prefixes_[i] + values[i]);
    }
    if (seed_) own.push_back("FERRY_SEED=" + std::to_string(seed_of(number)));
    if (temporary_ && lends_folders_) own.push_back("TMPDIR=" + temporary_->lend(holder));
    append(own, placement_.lend_devices(holder));
    if (job_script_) {
        const auto index = index_among(parameters_.names(), values, number);
        append(own, to_assignments(job_script_->variables_of(number, index)));
        line.files = job_script_->files_of(number, index);
        if (!samples_.empty()) line.files.copies = {};
    }
    return line;
}

pid_t TaskCommand::start(Line line, SpawnRequest request) {
    auto& [words, own, files] = line;
    if (!wrapper_.empty()) protect_from_container(own);
    environment_.resize(shared_.size());
    for (auto& assignment : own) environment_.push_back(assignment.data());
    environment_.push_back(nullptr);
    const auto input = files.input.empty() ? File() : File::open(files.input);
    const auto arguments = exec_array(words);
    if (input.is_open()) request.input = input.fd();
    request.program = program_for(words.at(0)).c_str();
    if (lacks_rules_ && bypasses_c_library(request.program))
        throw SystemError("keep a static or Go program's trial from your files, as this kernel has no Landlock",
                          ENOTSUP);
    request.arguments = arguments.data();
    request.environment = environment_.data();
    request.folder = workdir_.c_str();
    if (request.parent_death_signal == 0) request.parent_death_signal = SIGKILL;
    request.rules = rules_.fd();
    return spawn(request);
}

void TaskCommand::finish(TaskId holder) {
    if (temporary_ && lends_folders_) temporary_->take_back(holder);
    placement_.take_back(holder);
}

std::int64_t TaskCommand::seed_of(TaskId task) const { return seed_for(seed_.value_or(0), task); }

std::uint32_t TaskCommand::fingerprint() {
    struct stat about{};
    if (script_.empty() || stat(script_.c_str(), &about) != 0) return 0;
    const decltype(script_stamp_) stamp{static_cast<std::int64_t>(about.st_ino), about.st_size, about.st_mtim.tv_sec,
                                        about.st_mtim.tv_nsec};
    if (stamp == script_stamp_) return fingerprint_;
    try {
        fingerprint_ = static_cast<std::uint32_t>(hash_of_file(script_)) | 1U;
        script_stamp_ = stamp;
    } catch (const SystemError&) {
        fingerprint_ = 0;  // the task will say what is wrong with its script
    }
    return fingerprint_;
}

}  // namespace ferry
