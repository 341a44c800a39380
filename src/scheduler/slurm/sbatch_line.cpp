#include "scheduler/slurm/sbatch_line.hpp"

#include <fmt/core.h>

#include "scheduler/job_script.hpp"
#include "scheduler/options.hpp"
#include "scheduler/replies.hpp"

namespace ferry::slurm {
namespace {

bool is_hardware(const RawOption& option) {
    return starts_with_any(option.name(), {"--gres", "--gpu", "-G", "--exclusive", "--licenses", "-L", "--tmp",
                                           "--ntasks-per", "--cpus-per-gpu", "--mincpus"});
}

Strings resource_options(const JobRequest& request) {
    const auto& terms = *request.terms;
    const bool is_whole = request.intent.shape.whole_node;
    const auto size = request.geometry();
    const bool has_ranks = request.runs_tasks() && terms.spread.ranks > 0;
    Strings words{fmt::format("--nodes={}", size.nodes), fmt::format("--ntasks={}", size.ranks),
                  fmt::format("--time={}", std::ceil(request.time() / kMinute)),
                  fmt::format("--cpus-per-task={}", has_ranks ? terms.cpus : size.cpus)};
    if (size.nodes > 1) words.push_back(fmt::format("--ntasks-per-node={}", size.node_ranks));
    if (terms.site.rules.memory_option) {
        words.push_back(is_whole ? "--mem=0" : fmt::format("--mem={}M", divide_up(size.memory, kMiB)));
    }
    if (size.gpus > 0) {
        words.push_back(
            fmt::format("--gpus-per-node={}{}", terms.gpu_type.empty() ? "" : terms.gpu_type + ":", size.gpus));
    }
    if (is_whole) words.emplace_back("--exclusive");
    return words;
}

// A list of ferry's own must not replace the user's. Slurm cannot mix "all of" with "any of", which has a `?`.
std::string beside_users(const JobRequest& request, const char* name, const char* letter, const std::string& own) {
    std::string theirs;
    for (const auto& option : options_for(request, true, is_hardware)) {
        if (option.name() == name || option.name() == letter) theirs = option.value();
    }
    return theirs.empty() || contains(theirs, "?") ? own : theirs + "," + own;
}

Strings allocation_options(const JobRequest& request) {
    Strings words;
    if (!request.terms->account.empty()) words.push_back("--account=" + request.terms->account);
    if (const auto queue = request.queue(); !queue.empty()) words.push_back("--partition=" + queue);
    // The last of two options wins: the user's shape a worker, but not the small jobs around it.
    const auto raw = words_of(options_for(request, true, is_hardware));
    append(words, request.runs_tasks() ? resource_options(request) : raw);
    append(words, request.runs_tasks() ? raw : resource_options(request));
    if (!request.avoided_hosts.empty())
        words.push_back("--exclude=" + beside_users(request, "--exclude", "-x", join(request.avoided_hosts, ",")));
    words.push_back("--job-name=" + job_name(request, request.spec->name));
    return words;
}

}  // namespace

void check_options(const Strings& options) {
    refuse_contradictions(options, true,
                          {{"--mem", "--mem"},
                           {"--mem-per-cpu", "--mem"},
                           {"--mem-per-gpu", "--mem"},
                           {"--time", "--time"},
                           {"-t", "--time"},
                           {"--cpus-per-task", "--cpus"},
                           {"-c", "--cpus"},
                           {"--array", "--each"},
                           {"-a", "--each"},
                           {"--job-name", "--name"},
                           {"-J", "--name"},
                           {"--test-only", "--dry-run"},
                           {"--wait", "ferry wait"},
                           {"-W", "ferry wait"},
                           {"--wrap", "-- COMMAND"}});
}

Strings sbatch_line(const JobRequest& request) {
    const auto& intent = request.intent;
    Strings words{"sbatch", "--parsable"};
    append(words, allocation_options(request));
    append(words, {"--export=ALL", "--output=/dev/null"});
    if (intent.count > 1) words.push_back(fmt::format("--array=1-{}", intent.count));
    if (!request.after.empty()) {
        const auto own = "afterany:" + join(whole_jobs(request.after, '_'), ":");
        words.push_back("--dependency=" +
                        (request.runs_tasks() ? beside_users(request, "--dependency", "-d", own) : own));
    }
    if (request.delay > 0) words.push_back(fmt::format("--begin=now+{}", std::ceil(request.delay)));
    // Mail at the start, since a job that is cancelled while held would send one for its end.
    if (intent.mail) words.emplace_back("--hold");
    if (request.sends_mail()) append(words, {"--mail-type=BEGIN", "--mail-user=" + request.terms->mail});
    return words;
}

// The step overlaps, so that an srun which is typed inside it finds the job's cores free.
Strings salloc_line(const JobRequest& request, const std::string& program, TerminalWish wish) {
    Strings words{"salloc"};
    append(words, allocation_options(request));
    if (wish.x11) words.emplace_back("--x11");
    append(words, {"env", "-u", "SLURM_NTASKS_PER_NODE", "SLURM_OVERLAP=1", "srun", "--nodes=1", "--ntasks=1",
                   "--preserve-env", "--mpi=none", fmt::format("--cpus-per-task={}", request.terms->cpus)});
    if (wish.has_terminal) words.emplace_back("--pty");
    words.push_back(program);
    return words;
}

}  // namespace ferry::slurm
