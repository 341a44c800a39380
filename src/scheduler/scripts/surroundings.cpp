#include "scheduler/scripts/surroundings.hpp"

#include <fmt/core.h>

#include "scheduler/replies.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

const char* id_variable(const std::string& dialect) {
    if (dialect == "slurm") return "SLURM_JOB_ID";
    if (dialect == "pbs") return "PBS_JOBID";
    return dialect == "lsf" ? "LSB_JOBID" : "JOB_ID";
}

std::string written(const std::string& path, const std::string& text) {
    replace_file(path, text, Durability::cached);
    return path;
}

// qrsh and blaunch find the job by its own index, where the script has put another. FERRY_RSH puts it back.
void keep_way_to_hosts(Environment& shared) {
    for (const std::string name : {"SGE_TASK_ID", "LSB_JOBINDEX"}) {
        if (shared.contains(name)) shared[kJobsOwnPrefix + name] = value_of(shared, name);
    }
    if (!shared.contains("SGE_TASK_ID")) return;
    const auto reach = value_of(shared, "FERRY_RSH");
    shared.try_emplace("OMPI_MCA_plm_rsh_disable_qrsh", "1");
    shared.try_emplace("OMPI_MCA_plm_rsh_no_tree_spawn", "1");
    shared.try_emplace("OMPI_MCA_plm_rsh_agent", reach);
    for (const std::string hydra : {"HYDRA_LAUNCHER", "I_MPI_HYDRA_BOOTSTRAP"}) {
        if (shared.try_emplace(hydra, "rsh").second) shared[hydra + "_EXEC"] = reach;
    }
}

}  // namespace

ScriptSurroundings::ScriptSurroundings(const Spec& spec, const Terms& terms, std::optional<ArrayRange> array,
                                       Strings hosts, const std::string& folder, Environment& shared)
    : script_(terms.job_script.value_or(JobScript())),
      script_path_(spec.script),
      submit_folder_(spec.workdir),
      array_(std::move(array)),
      hosts_(std::move(hosts)),
      cpus_(terms.cpus),
      memory_(static_cast<Bytes>(terms.memory.start)),
      number_(spec.stands_for ? spec.stands_for->number : spec.number),
      user_{{"HOME", value_of(shared, "HOME")}, {"USER", value_of(shared, "USER")}} {
    const bool is_native = spec.scheduler == script_.dialect;
    const bool has_ranks = terms.spread.ranks > 0;
    if (script_.name.empty()) script_.name = base_name(spec.script);
    // Tasks that share a job must not share the id that they name their files by. But MPI finds the job by it, except
    // on Slurm, where ferry's own srun puts it back.
    if (is_native && (!array_ || (has_ranks && (script_.dialect != "slurm" || !script_.uses_id))))
        real_id_ = value_of(shared, id_variable(script_.dialect));
    if (is_native && script_.dialect == "slurm") shared["FERRY_SLURM_JOB"] = value_of(shared, "SLURM_JOB_ID");
    if (is_native && has_ranks) keep_way_to_hosts(shared);
    if (!is_native && script_.dialect == "slurm") {
        for (const auto* part : {"OMPI_MCA_ras", "OMPI_MCA_plm", "OMPI_MCA_ess"}) shared.try_emplace(part, "^slurm");
    }
    for (auto& [name, value] : is_native&& has_ranks ? Environment() : geometry(folder)) shared[name] = value;
    if (is_native)
        std::erase_if(shared, [](const auto& entry) {
            return contains(entry.first, "_ARRAY") && starts_with_any(entry.first, {"SLURM_", "PBS_"});
        });
    for (auto& [name, value] : with_assignments(identity(), script_.variables)) shared[name] = value;
    // srun refuses to start with both.
    if (shared.contains("SLURM_MEM_PER_CPU")) shared.erase("SLURM_MEM_PER_NODE");
    for (const auto& [dialect, name, value] : {std::tuple{"slurm", "SLURM_JOB_PARTITION", terms.queue},
                                               {"slurm", "SLURM_SUBMIT_HOST", hosts_[0]},
                                               {"gridengine", "QUEUE", terms.queue},
                                               {"gridengine", "SGE_O_HOST", hosts_[0]},
                                               {"pbs", "PBS_QUEUE", terms.queue},
                                               {"pbs", "PBS_O_QUEUE", terms.queue},
                                               {"pbs", "PBS_O_HOST", hosts_[0]},
                                               {"lsf", "LSB_QUEUE", terms.queue},
                                               {"lsf", "LSB_SUB_HOST", hosts_[0]}}) {
        if (script_.dialect == dialect) shared.try_emplace(name, value.empty() ? "default" : value);
    }
    for (const auto& [name, value] : variables_of(1, "1")) shared.erase(name);
}

Environment ScriptSurroundings::geometry(const std::string& folder) const {
    const auto shares = read_host_lines(join(hosts_, "\n"));
    const auto nodes = std::to_string(shares.size());
    const auto cores = std::to_string(hosts_.size() * cpus_);
    const auto here = std::to_string(shares.at(0).cpus * cpus_);
    const auto each = [&](const char* format, const char* between) {
        Strings parts;
        for (const auto& [host, ranks] : shares)
            parts.push_back(fmt::format(fmt::runtime(format), host, ranks * cpus_, ranks));
        return join(parts, between);
    };
    Strings lines;
    for (const auto& host : hosts_) lines.insert(lines.end(), script_.lists_ranks ? 1 : cpus_, host);
    if (script_.dialect == "gridengine") {
        return {{"NSLOTS", cores},
                {"NHOSTS", nodes},
                {"PE_HOSTFILE", written(folder + "/pe_hostfile", each("{0} {1} all.q@{0} UNDEFINED\n", ""))}};
    }
    if (script_.dialect == "pbs") {
        return {{"PBS_NP", cores},
                {"PBS_NUM_NODES", nodes},
                {"PBS_NUM_PPN", here},
                {"NCPUS", here},
                {"PBS_NODEFILE", written(folder + "/nodefile", join(lines, "\n") + "\n")}};
    }
    if (script_.dialect == "lsf") {
        return {{"LSB_DJOB_NUMPROC", cores},
                {"LSB_MAX_NUM_PROCESSORS", cores},
                {"LSB_HOSTS", join(lines, " ")},
                {"LSB_MCPU_HOSTS", each("{0} {1}", " ")},
                {"LSB_DJOB_HOSTFILE", written(folder + "/hostfile", join(lines, "\n") + "\n")}};
    }
    Environment slurm{{"SLURM_CPUS_PER_TASK", std::to_string(cpus_)},
                      {"SLURM_NTASKS", std::to_string(hosts_.size())},
                      {"SLURM_NPROCS", std::to_string(hosts_.size())},
                      {"SLURM_CPUS_ON_NODE", here},
                      {"SLURM_JOB_CPUS_PER_NODE", each("{1}", ",")},
                      {"SLURM_TASKS_PER_NODE", each("{2}", ",")},
                      {"SLURM_NNODES", nodes},
                      {"SLURM_JOB_NUM_NODES", nodes},
                      {"SLURM_JOB_NODELIST", each("{0}", ",")},
                      {"SLURM_NODELIST", each("{0}", ",")},
                      {"SLURMD_NODENAME", hosts_[0]},
                      {"SLURM_PROCID", "0"}};
    if (memory_ > 0) slurm["SLURM_MEM_PER_NODE"] = std::to_string(divide_up<Bytes>(memory_, shares.size() * kMiB));
    return slurm;
}

Environment ScriptSurroundings::identity() const {
    const auto& name = script_.name;
    const auto range = array_.value_or(ArrayRange{"undefined", "undefined", "undefined"});
    if (script_.dialect == "gridengine") {
        return {{"JOB_NAME", name},
                {"SGE_O_WORKDIR", submit_folder_},
                {"SGE_CWD_PATH", script_.folder.empty()
                                     ? submit_folder_
                                     : absolute_path(expanded_in(script_.folder, user_), submit_folder_)},
                {"SGE_TASK_FIRST", range.first},
                {"SGE_TASK_LAST", range.last},
                {"SGE_TASK_STEPSIZE", range.step}};
    }
    Environment own{{"SLURM_JOB_NAME", name}, {"SLURM_SUBMIT_DIR", submit_folder_}};
    Environment of_array{{"SLURM_ARRAY_JOB_ID", run_},
                         {"SLURM_ARRAY_TASK_COUNT", range.count},
                         {"SLURM_ARRAY_TASK_MIN", range.first},
                         {"SLURM_ARRAY_TASK_MAX", range.last},
                         {"SLURM_ARRAY_TASK_STEP", range.step}};
    if (script_.dialect == "pbs") {
        own = {{"PBS_JOBNAME", name}, {"PBS_O_WORKDIR", submit_folder_}, {"PBS_O_HOME", user_.at("HOME")}};
        of_array = {{"PBS_ARRAY_ID", run_ + "[].ferry"}};
    } else if (script_.dialect == "lsf") {
        own = {{"LSB_JOBNAME", name}, {"LS_SUBCWD", submit_folder_}};
        of_array = {{"LSB_JOBINDEX_END", range.last}, {"LSB_JOBINDEX_STEP", range.step}};
    }
    if (array_) own.merge(of_array);
    return own;
}

std::string ScriptSurroundings::made_up_id(TaskId task, const std::string& index) const {
    // Above any id that Slurm gives, so that scancel can hit no real job, and within an R integer.
    constexpr std::uint32_t kFirstId = 100'000'000;
    if (script_.dialect == "pbs") return array_ ? fmt::format("{}[{}].ferry", run_, index) : run_ + ".ferry";
    return array_ && script_.dialect == "slurm" ? std::to_string(kFirstId + number_ % 1000 * 1'000'000 + task) : run_;
}

Environment ScriptSurroundings::variables_of(TaskId task, const std::string& index) const {
    const auto id = real_id_.empty() ? made_up_id(task, index) : real_id_;
    Environment own{{id_variable(script_.dialect), id}};
    if (script_.dialect == "gridengine") own["SGE_TASK_ID"] = array_ ? index : "undefined";
    if (script_.dialect == "lsf") own["LSB_JOBINDEX"] = array_ ? index : "0";
    if (script_.dialect == "slurm") own["SLURM_JOBID"] = id;
    if (script_.dialect == "slurm" && array_) own["SLURM_ARRAY_TASK_ID"] = index;
    if (script_.dialect == "pbs" && array_) own["PBS_ARRAY_INDEX"] = own["PBS_ARRAYID"] = index;
    return own;
}

std::string ScriptSurroundings::expanded(std::string_view pattern, TaskId task, const std::string& index) const {
    constexpr std::size_t kWidest = 10;
    const std::string no_index = script_.dialect == "slurm" ? "4294967294"
                                 : script_.dialect == "lsf" ? "0"
                                                            : "undefined";
    const bool is_real = !real_id_.empty() && !array_;
    const auto id = is_real ? real_id_ : made_up_id(task, index);
    const std::map<char, std::string> values{{'%', "%"},
                                             {'A', is_real ? id.substr(0, id.find('.')) : run_},
                                             {'a', array_ ? index : no_index},
                                             {'j', id},
                                             {'J', id},
                                             {'N', hosts_[0]},
                                             {'n', "0"},
                                             {'t', "0"},
                                             {'s', "batch"},
                                             {'u', user_.at("USER")},
                                             {'x', script_.name}};
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const auto letter =
            pattern[at] == '%' ? pattern.find_first_not_of("0123456789", at + 1) : std::string_view::npos;
        if (letter == std::string_view::npos || !values.contains(pattern[letter])) {
            text += pattern[at];
            continue;
        }
        const auto& value = values.at(pattern[letter]);
        const auto width =
            std::min(to_number<std::size_t>(pattern.substr(at + 1, letter - at - 1)).value_or(0), kWidest);
        text.append(all_digits(value) ? width - std::min(width, value.size()) : 0, '0').append(value);
        at = letter;
    }
    return text;
}

std::string ScriptSurroundings::path_of(std::string pattern, char stream, TaskId task, const std::string& index) const {
    if (pattern.empty() || pattern == "/dev/null") return {};
    const auto base =
        script_.dialect == "pbs" ? submit_folder_ : absolute_path(expanded_in(script_.folder, user_), submit_folder_);
    const auto resolve = [&] {
        auto path = expanded(pattern, task, index);
        return path.starts_with("~/") || path == "~" ? user_.at("HOME") + path.substr(1) : absolute_path(path, base);
    };
    if (pattern.ends_with('/') || is_folder(resolve())) {
        pattern += fmt::format("/%x.{}%A{}", stream, array_ ? (script_.numbers_files ? "-%a" : ".%a") : "");
    } else if (array_ && script_.numbers_files && !contains_any(pattern, {"%a", "%j"})) {
        pattern += "-%a";
    }
    return resolve();
}

ScriptSurroundings::Files ScriptSurroundings::files_of(TaskId task, const std::string& index) const {
    Files files{path_of(script_.input, 'i', task, index)};
    for (const std::size_t i : {0, 1}) {
        const bool is_output = i == 0 || script_.joins;
        const auto& pattern = is_output ? script_.output : script_.errors;
        const char stream = is_output ? 'o' : 'e';
        auto& path = files.copies.at(i) = path_of(pattern, stream, task, index);
        // A file that tasks share must not be emptied by each.
        const bool is_shared =
            array_ && path == path_of(pattern, stream, task + 1, array_->repeats ? index : index + "0");
        files.appends.at(i) = is_shared || (is_output ? script_.appends_output : script_.appends_errors);
        const auto is_it = [&](const std::string& other) {
            return !path.empty() && tidy_path(path) == tidy_path(other);
        };
        if (is_it(script_path_) || is_it(files.input)) path += ".out";
    }
    return files;
}

}  // namespace ferry
