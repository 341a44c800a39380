#include "fuzz/targets.hpp"
#include "plan/capacity.hpp"
#include "plan/graph.hpp"
#include "plan/standing.hpp"
#include "scheduler/gridengine/gauge.hpp"
#include "scheduler/gridengine/replies.hpp"
#include "scheduler/lsf/gauge.hpp"
#include "scheduler/lsf/replies.hpp"
#include "scheduler/pbs/gauge.hpp"
#include "scheduler/pbs/replies.hpp"
#include "scheduler/scripts/directives.hpp"
#include "scheduler/slurm/gauge.hpp"
#include "scheduler/slurm/replies.hpp"
#include "service/settings.hpp"
#include "worker/backtraces.hpp"

namespace ferry::fuzz {
namespace {

void try_submission(Submission (*read)(const CommandResult&, std::uint32_t), const std::string& text) {
    const auto submission = read({.started = true, .status = 1, .output = text, .errors = text}, 2);
    require(submission.jobs.size() == 2 || !submission.trouble.empty());
}

// An id goes on a command line, where it must never pass for an option.
bool has_jobs(const std::vector<Job>& jobs) {
    for (const auto& job : jobs) require(all_digits(job.id.substr(0, 1)));
    return !jobs.empty();
}

Inquiry always_answered(const std::string& text) {
    return {[&](const Strings& /*words*/) {
                return CommandResult{.started = true, .status = 0, .output = text, .errors = text};
            },
            "ann", 1.8e9};
}

void try_gauge(const std::unique_ptr<Gauge>& gauge) {
    accepted([&] {
        const auto load = gauge->load(Jobs::all);
        const auto all = capacity_of(load, Ask{.memory = kGiB}).all;
        require(all.room <= all.cpus.idle && all.nodes.total() <= load.nodes.size());
        if (!load.jobs.empty()) require(!waiter_for(load.jobs[0], load).backfill.empty());
    });
    accepted([&] { heaviest_groups(gauge->shares(), {}); });
    accepted([&] { gauge->usage("7"); });
    accepted([&] { Graph().add_jobs("c", gauge->links()); });
    accepted([&] { gauge->tell_ended({.since = 1.8e9 - 1}, [](const std::string&, std::string_view) {}); });
    gauge->explain({"7"});
    gauge->foresee({});
}

bool slurm(std::string_view bytes) {
    const std::string text(bytes);
    Discovery found;
    slurm::read_site({text, text, text, text}, "", "", found);
    slurm::read_counts(bytes);
    try_gauge(slurm::make_gauge(always_answered(text)));
    try_submission(slurm::read_sbatch, text);
    return has_jobs(slurm::read_squeue(bytes)) || has_jobs(slurm::read_sacct(bytes));
}

bool gridengine(std::string_view bytes) {
    const std::string text(bytes);
    const gridengine::SiteReplies replies{text, text, text, text, text, text, text, text};
    Discovery found;
    gridengine::read_site(replies, "", "", found);
    gridengine::offered_environments(replies);
    gridengine::read_error_reason(bytes);
    read_host_lines(bytes);
    try_gauge(gridengine::make_gauge(always_answered(text)));
    try_submission(gridengine::read_qsub, text);
    return has_jobs(gridengine::read_qstat(bytes).value_or(std::vector<Job>())) ||
           has_jobs(gridengine::read_qacct(bytes));
}

Strings gridengine_samples() {
    return {
        "<job_info><queue_info><Queue-List><state>au</state><job_list state='running'><JB_job_number>7</JB_job_number>"
        "<JB_name>x.ferry-ab-1</JB_name><state>r</state><tasks>2-6:2,9</tasks></job_list></Queue-List></queue_info></"
        "job_info>",
        "qname all.q\njobnumber 7\ntaskid 2\nfailed 37 : x\nru_wallclock 4s\ncategory -l h_rt=3\nqtype BATCH\nh_vmem "
        "8G,[a=1g]\n"
        "pe_list smp \\\n mpi\nh_vmem v MEMORY <= YES YES 0 0\npe_name smp\nerror reason 1: [4:4]: no\n"};
}

bool pbs(std::string_view bytes) {
    const std::string text(bytes);
    Discovery found;
    pbs::read_site({text, text, text, "ann", {"lab"}}, "", found);
    try_submission(pbs::read_qsub, text);
    try_gauge(pbs::make_gauge(always_answered(text), text.size() % 2 == 0));
    const bool is_listed = has_jobs(pbs::read_listing(bytes, {"7[]", "8"}, false));
    return has_jobs(pbs::read_qstat(bytes, true)) || is_listed;
}

Strings pbs_samples() {
    return {
        "Job Id: 7[2].s\n    Job_Name = x.ferry-ab-1-2\n    job_state = H\n    depend = afterany:6.s@\n\ts\n    "
        "resources_used.walltime = 1:02:03\n\n"
        "Queue: q\n    max_queued = [u:ann=5]\n    resources_max.mem = 4gw\n    route_destinations = q\n    status = "
        "physmem=4kb\n    np = 4\n"};
}

bool lsf(std::string_view bytes) {
    const std::string text(bytes);
    Discovery found;
    lsf::read_site({text, text, text, text, text, text}, "", found);
    lsf::read_hosts(bytes);
    try_gauge(lsf::make_gauge(always_answered(text)));
    try_submission(lsf::read_bsub, text);
    return has_jobs(lsf::read_bjobs(bytes)) || has_jobs(lsf::read_endings(bytes));
}

Strings lsf_samples() {
    return {
        "7 ann PEND q h - x.ferry-ab-1[2] Dec 25 10:32\n why;\nQUEUE: q\n RUNLIMIT PROCLIMIT MEMLIMIT\n 10.0 min 1 4 2 "
        "G\nHOST MAX maxmem\nh 8 4G\n",
        "Job <7[2]>, Job Name <x[2]>, User <a>, Status <EX\n                     IT>\n MEMLIMIT\n 5 K\nExited with "
        "exit code 130.\nMAX MEM: 4 Mbytes;\n"};
}

bool directives(std::string_view bytes) {
    bool is_read = false;
    for (const auto* target : {"slurm", "gridengine", "pbs", "lsf", "local"}) {
        accepted([&] {
            const auto read = read_directives(
                bytes,
                {.name = "job.sh",
                 .target = target,
                 .site = [] { return Site{.common_node = {8}, .dialect = {.limit_unit = kMiB, .reserve_unit = kMiB}}; },
                 .is_known = [](const auto&, const auto&) { return false; }});
            for (const auto& [key, values] : read.choices) require(find_setting(key) != nullptr);
            is_read = read.script.has_value();
        });
    }
    return is_read;
}

Strings directive_samples() {
    return {
        "#SBATCH -a 0-9:3,12%2 -t 1-2:03 --mem-per-cpu=1G -N2 --gres=gpu:t4:1,x # c\r\n#SBATCH --mail-type=END,X -o "
        "'%j'\nls\n#SBATCH -n 1\n",
        "#$ -pe smp 2-4 -l h_rt=1::,h_vmem=1.5g,gpu=1 -t 1-4 -o h:$JOB_ID -m bea -v A=1\n",
        "#PBS -l select=2:ncpus=4:mpiprocs=2:mem=1gb:x=y,walltime=1:0:0:0 -J 1-4 -j eo\n#PBS -lnodes=1:ppn=2\n",
        "#BSUB -J 'a[1-4]%2' -n4 -W 1:30 -M 400 -R 'rusage[mem=1/task] span[ptile=2] x' -gpu num=1/task\n"};
}

bool backtraces(std::string_view bytes) {
    return contains(merged_backtraces({{0, std::string(bytes)}, {1, std::string(bytes)}}), "ranks 0-1");
}

}  // namespace

std::vector<Target> scheduler_targets() {
    return {
        {"slurm", slurm,
         [] {
             return Strings{
                 "7_1|PENDING|1-2:03:04|Priority|x.ferry-ab-1\nb1*|3:00:00|8+|800|4|gpu:t4:2(S:0)\nMaxArraySize = 9\n",
                 "7|7|RUNNING|5|9|1:02|cpu=2,mem=1G|5:00|0:01|mem=4K|x|y\n7_[1-9:2%3]|p|PENDING|ann|a|5:00|0:00|9|99|"
                 "cpu=2,node=2|gres:gpu:2|Priority|\n"
                 "PartitionName=p State=UP\nNodeName=n CPUTot=8 CPUAlloc=2 Gres=gpu:t4:2 Partitions=p\n "
                 "a||1|0.5|0.2|\n  a|ann|1|1|0|0.5\n"};
         }},
        {"gridengine", gridengine, gridengine_samples},
        {"pbs", pbs, pbs_samples},
        {"lsf", lsf, lsf_samples},
        {"directives", directives, directive_samples},
        {"backtraces", backtraces,
         [] { return Strings{"interrupted\n#0  0x7f in PMPI_Wait (a=1) from l.so\n#1  main () at a.c:9\n"}; }}};
}

}  // namespace ferry::fuzz
