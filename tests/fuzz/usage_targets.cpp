// Accounting logs. However a log's bytes are portioned, it gives the same jobs.
#include "fuzz/targets.hpp"
#include "usage/batches.hpp"
#include "usage/log_feed.hpp"

namespace ferry::fuzz {
namespace {

std::optional<Strings> jobs_in(std::string_view bytes, std::optional<LogFormat> format, std::size_t portion) {
    static const ReaderOrders orders{Zone("America/Toronto")};
    Packer packer({});
    JobBatch batch;
    LogFeed feed(format, orders, [&](const EndedJob& job) { packer.add(job, Naming::stated, batch); }, [] {});
    const bool is_log = accepted([&] {
        for (std::size_t at = 0; at < bytes.size(); at += portion) feed.add(bytes.substr(at, portion));
        feed.finish();
    });
    Strings jobs;
    for (std::size_t i = 0; i < batch.figures.size(); ++i) {
        require(batch.figures[i].began <= batch.figures[i].ended && batch.marks[i].is_same_job(batch.marks[i]));
        jobs.push_back(std::to_string(batch.marks[i].hash));
    }
    return is_log ? std::optional(jobs) : std::nullopt;
}

bool log_of(std::string_view bytes, std::optional<LogFormat> format) {
    const auto jobs = jobs_in(bytes, format, bytes.size());
    require(jobs == jobs_in(bytes, format, 1 + bytes.size() % 7));
    return jobs && !jobs->empty();
}

template <LogFormat kFormat>
bool log_in(std::string_view bytes) {
    return log_of(bytes, kFormat);
}

Strings sacct_samples() {
    return {
        "JobID|JobName|User|State|Submit|Start|End|Elapsed|NCPUS|NNodes|ReqMem|AllocTRES|TotalCPU|MaxRSS|NTasks\r\n"
        "7_[1-3]|a|b|ann|CANCELLED by 5|2025-11-02T01:10:00|1762060800|2025-11-02T01:30:00-0500|1-00:10:00|1.5K|2|4Gn|"
        "gres/gpu:t4=2|01:02.5||\r\n7_[1-3].0|x||FAILED|||||||||||2G|4\r\n",
        "1|1|c|p|q|a|g|1|u|1|2025-03-09T02:30:00|None|None|2025-03-09T03:30:00|00:00|0:0|TIMEOUT|1|2|2|1Gc|||1|n|x\n",
        "\"JobID\",\"State\",\"ElapsedRaw\"\n\"1\",FAILED,5\n"};
}

Strings pbs_samples() {
    return {
        "03/01/2025 10:10:00;E;1.s;user=a account=\"b c\" ctime=5 start=6 end=9 exec_host=a/0-3,5+b/0*2 "
        "Resource_List.nodes=2:ppn=4:gpus=1 Resource_List.pmem=2mw Exit_status=271 resources_used.walltime=00:00:03\n",
        "03/01/2025 10:10:00.123;E;2[1].s;user=a exec_vnode=(a:ncpus=2:ngpus=1)+(b:ncpus=1) resources_used.cput=9\n"};
}

Strings gridengine_samples() {
    return {
        "# Version\nq:h:g:u:n:7:sge:0:1500000000000:1500000001000:1500000009000:37:137:8.5:1:1:900:0:0:0:0:0:0:0:0:0:0:"
        "0:0:0:0:p:d:smp:4:2:3.5:0:0:-l h_rt=8,h_vmem=1g,gpu=1:0:NONE:0:0:0:NONE:NONE:4096\n"};
}

Strings lsf_samples() {
    return {
        R"("JOB_FINISH" "10.1" 90 7 1 0 1 50 0 0 60 "u" "q" "rusage[mem=1G/host:ngpus_physical=1.00]" "" "" "l" "d" "" "" )"
        R"("" "f" 1 "a" 2 "4*b" "c" 32 1.0 "n""m" "c" 1.5 0.5 9 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 "" "p" 256 1 "" "" 3 )"
        R"(99 0 "" "" "" "" 0 "" 5 "select[x] rusage[mem=2]")"
        "\n"};
}

Strings swf_samples() { return {"; UnixStartTime: 1000\n1 0.5 2 30.9 4 20 100 4 60 200 5 1 2 -1 3 -1 -1 -1\n"}; }

Strings any_samples() {
    using namespace std::string_literals;
    std::string wide = "\xff\xfe";
    for (const auto samples = swf_samples(); const char letter : samples[0]) wide += {letter, '\0'};
    // One stored block in a gzip member whose trailer is missing.
    const auto plain = swf_samples()[0];
    const auto length = static_cast<char>(plain.size());
    const auto packed =
        "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01"s + length + '\0' + static_cast<char>(~length) + '\xff' + plain;
    return {wide, packed, sacct_samples()[0], pbs_samples()[0], gridengine_samples()[0], lsf_samples()[0]};
}

}  // namespace

std::vector<Target> usage_targets() {
    return {{"sacct_log", log_in<LogFormat::slurm>, sacct_samples},
            {"pbs_log", log_in<LogFormat::pbs>, pbs_samples},
            {"gridengine_log", log_in<LogFormat::gridengine>, gridengine_samples},
            {"lsf_log", log_in<LogFormat::lsf>, lsf_samples},
            {"swf_log", log_in<LogFormat::swf>, swf_samples},
            {"any_log", [](std::string_view bytes) { return log_of(bytes, {}); }, any_samples}};
}

}  // namespace ferry::fuzz
