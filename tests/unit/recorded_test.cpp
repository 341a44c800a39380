// Replays what real schedulers printed: our own recordings, and other people's from ../shared if that is there.
#include "plan/capacity.hpp"
#include "scheduler/gridengine/replies.hpp"
#include "scheduler/lsf/gauge.hpp"
#include "scheduler/lsf/replies.hpp"
#include "scheduler/pbs/gauge.hpp"
#include "scheduler/pbs/replies.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

using testing::Contains;
using testing::Pair;

constexpr std::string_view kSource = FERRY_SOURCE_DIR;

std::string recorded(const std::string& name) {
    return read_file(std::string(kSource) + "/tests/unit/recorded/" + name);
}

// In a transcript: what the first command that holds these words printed.
CommandResult answer_to(const std::string& transcript, const std::string& command) {
    CommandResult result{.started = true};
    const auto start = transcript.find('\n', transcript.find(command)) + 1;
    for (const auto line : lines_of(std::string_view(transcript).substr(start))) {
        if (line.starts_with("[exit ")) {
            result.status = to_number<int>(fields_of(line, " ]")[1]).value_or(-1);
            break;
        }
        const bool is_error = line.starts_with("[stderr] ");
        (is_error ? result.errors : result.output).append(line.substr(is_error ? 9 : 0)).append("\n");
    }
    return result;
}

std::map<std::string, JobState> states_of(const std::vector<Job>& jobs) {
    std::map<std::string, JobState> states;
    for (const auto& job : jobs) states[job.id] = job.state;
    return states;
}

std::optional<Objection> objection_in(const Submission& submission) {
    return submission.refusal ? std::optional(submission.refusal->objection) : std::nullopt;
}

TEST(RecordedGridEngine, AListingGivesEachElementItsState) {
    const auto xml = answer_to(recorded("gridengine/qstat-qdel.txt"), "$ qstat -xml").output;
    const auto states = states_of(gridengine::read_qstat("A notice\n" + xml).value_or(std::vector<Job>()));
    EXPECT_EQ(states.size(), 13);
    EXPECT_THAT(states, testing::IsSupersetOf({Pair("35.1", JobState::running), Pair("35.6", JobState::waiting),
                                               Pair("12", JobState::held_in_error), Pair("6", JobState::held)}));
    EXPECT_EQ(gridengine::read_qstat(replaced(xml, "toolong", "caf\xe9")).value_or(std::vector<Job>()).size(), 13);
    EXPECT_FALSE(gridengine::read_qstat(xml.substr(0, xml.size() / 2)));
    EXPECT_FALSE(gridengine::read_qstat(""));
}

TEST(RecordedGridEngine, TimeAndMemoryKillsAreToldApartByTheLimit) {
    const auto late = answer_to(recorded("gridengine/qacct.txt"), "$ qacct -j hrt").output;
    const auto ending = [](const std::string& text) { return gridengine::read_qacct(text).at(0).state; };
    EXPECT_EQ(ending(late), JobState::timeout);
    const auto early = replaced(late, "h_rt=3", "h_rt=600");
    EXPECT_EQ(ending(early), JobState::out_of_memory);
    EXPECT_EQ(ending(replaced(early, "37  :", "100 :")), JobState::cancelled);
    EXPECT_EQ(ending(replaced(early, "37  :", "26  :")), JobState::failed);
    // Univa's own codes.
    EXPECT_EQ(ending(replaced(early, "37  :", "44  :")), JobState::timeout);
    EXPECT_EQ(ending(replaced(early, "37  :", "46  :")), JobState::out_of_memory);
    EXPECT_EQ(ending(replaced(early, "37  :", "47  :")), JobState::out_of_memory);
    EXPECT_EQ(ending(replaced(early, "37  :", "100 :") + "deleted_by NONE\n"), JobState::failed);
}

TEST(RecordedGridEngine, SubmissionsAndRefusals) {
    const auto said = [text = recorded("gridengine/qsub.txt")](const char* command, std::uint32_t count = 1) {
        return gridengine::read_qsub(answer_to(text, command), count);
    };
    EXPECT_THAT(said("-N arr -t 1-3", 2).jobs, ElementsAre("17.1", "17.2"));
    EXPECT_THAT(said("-terse -t 1-9:2", 2).jobs, ElementsAre("18.1", "18.2"));
    EXPECT_EQ(objection_in(said("-t 1-75001")), Objection::too_many_jobs);
    EXPECT_EQ(objection_in(said("-w e -l h_vmem=100G")), Objection::too_large);
    EXPECT_EQ(objection_in(said("-q nosuch.q")), Objection::other);
    EXPECT_THAT(gridengine::read_error_reason(answer_to(recorded("gridengine/qstat-qdel.txt"), "-j 12").output),
                testing::StartsWith("error: can't open output file"));
}

TEST(RecordedOpenPbs, ListingsAndEndings) {
    const auto jobs = pbs::read_qstat(recorded("openpbs/qstat-f-live.txt"), false);
    EXPECT_EQ(jobs.size(), 16);
    EXPECT_THAT(states_of(jobs),
                testing::IsSupersetOf({Pair("32[1]", JobState::running), Pair("32[4]", JobState::waiting),
                                       Pair("28", JobState::held), Pair("31", JobState::waiting)}));
    EXPECT_THAT(std::ranges::find(jobs, "27", &Job::id)->reason, HasSubstr("no node could ever take it"));
    const auto finished = recorded("openpbs/qstat-x-f-finished.txt");
    EXPECT_THAT(states_of(pbs::read_qstat(finished, false)),
                ElementsAre(Pair("22", JobState::completed), Pair("24", JobState::timeout)));
    EXPECT_EQ(pbs::read_qstat(replaced(finished, "= -29", "= -27"), false).at(1).state, JobState::out_of_memory);
    // The same number means a time-out on Torque.
    EXPECT_EQ(pbs::read_qstat(replaced(finished, "= -29", "= -11"), false).at(1).state, JobState::requeued);
    EXPECT_EQ(pbs::read_qstat(replaced(finished, "Exit_status = -29", "exit_status = -11"), true).at(1).state,
              JobState::timeout);
}

TEST(RecordedOpenPbs, TheSiteAndItsRefusals) {
    Discovery found;
    pbs::read_site(
        {recorded("openpbs/qstat-Bf.txt"), recorded("openpbs/qstat-Qf.txt"), recorded("openpbs/pbsnodes-a.txt")},
        "short", found);
    EXPECT_EQ(found.site.max_array, 10000);
    EXPECT_EQ(found.site.max_job_time, 10 * kMinute);
    EXPECT_EQ(found.site.common_node, (NodeSize{16, 24102 * kMiB}));
    EXPECT_EQ(found.site.node_gpus, 2);
    EXPECT_TRUE(found.queues.at(0).is_default && found.queues.at(2).is_closed);
    const auto said = [text = recorded("openpbs/transcript-rejections.txt")](const char* command,
                                                                             std::uint32_t count = 1) {
        return pbs::read_qsub(answer_to(text, command), count);
    };
    EXPECT_THAT(said("-J 0-1", 2).jobs, ElementsAre("20[1]", "20[2]"));
    EXPECT_EQ(objection_in(said("-q short -l walltime")), Objection::too_large);
    EXPECT_EQ(objection_in(said("-J 1-20000")), Objection::too_many_jobs);
    EXPECT_EQ(said("-J 1-1").trouble, "qsub: illegal -J value");
}

TEST(RecordedVolclava, ListingsAndEndings) {
    const auto jobs = lsf::read_bjobs(recorded("volclava/bjobs-w-live.txt"));
    EXPECT_THAT(states_of(jobs),
                testing::IsSupersetOf({Pair("31[2]", JobState::running), Pair("31[4]", JobState::waiting),
                                       Pair("27", JobState::held), Pair("10", JobState::failed)}));
    EXPECT_EQ(std::ranges::find(jobs, "19", &Job::id)->name, "my job");
    EXPECT_THAT(lsf::read_bjobs(recorded("volclava/bjobs-p.txt")).at(1).reason, HasSubstr("resource (mem)"));
    for (const auto& [name, state] : {std::pair{"runlimit", JobState::timeout},
                                      {"memlimit", JobState::out_of_memory},
                                      {"killed-running", JobState::cancelled},
                                      {"killed-pending", JobState::cancelled},
                                      {"failed", JobState::failed},
                                      {"done", JobState::completed}}) {
        EXPECT_EQ(lsf::read_endings(recorded(std::string("volclava/bjobs-l-") + name + ".txt")).at(0).state, state)
            << name;
    }
    EXPECT_TRUE(lsf::read_endings(recorded("volclava/bjobs-l-running.txt")).empty());
    EXPECT_THAT(states_of(lsf::read_endings(recorded("volclava/bhist-l-array.txt"))),
                Contains(Pair("31[2]", JobState::failed)));
}

TEST(RecordedVolclava, TheSiteAndItsRefusals) {
    Discovery found;
    lsf::read_site(
        {recorded("volclava/bqueues-l.txt"), recorded("volclava/bhosts.txt"), recorded("volclava/lshosts.txt")}, "",
        found);
    const auto& queue = found.queues.at(0);
    EXPECT_EQ(std::tuple(queue.max_time, queue.max_cpus, queue.max_memory), std::tuple(600, 4, 2000 * kMiB));
    EXPECT_TRUE(found.queues.at(1).is_default);
    EXPECT_EQ(found.site.common_node, (NodeSize{16, 24102 * kMiB}));
    EXPECT_EQ(std::pair(found.site.dialect.limit_unit, found.site.dialect.reserve_unit), std::pair(kKiB, kMiB));
    Discovery identified;
    lsf::read_site({.identity = "volclava project 2.2\n"}, "", identified);
    EXPECT_EQ(identified.site.dialect.limit_unit, kMiB);
    const auto objection = [text = recorded("volclava/transcript-rejections.txt")](const char* command) {
        return objection_in(lsf::read_bsub(answer_to(text, command), 1));
    };
    EXPECT_EQ(objection("-q short -W 60"), Objection::too_long);
    EXPECT_EQ(objection("-q short -M 5000"), Objection::too_large);
    EXPECT_EQ(objection("-q nosuch"), Objection::other);
}

// By the start of a command's line. Any other prints nothing.
Inquiry playing(std::map<std::string, std::string> answers, const std::string& user = "alice") {
    const auto ask = [answers = std::move(answers)](const Strings& words) {
        CommandResult result{.started = true, .status = 0};
        for (const auto& [start, output] : answers) result.output += join(words, " ").starts_with(start) ? output : "";
        return result;
    };
    return {ask, user, 1.8e9};
}

std::string cores_in(const std::unique_ptr<Gauge>& gauge) {
    const auto [allocated, idle, other] = capacity_of(gauge->load(Jobs::all), {}).all.cpus;
    return join({std::to_string(allocated), std::to_string(idle), std::to_string(other)}, "/");
}

TEST(RecordedGauges, OfOpenPbsAndVolclava) {
    const auto pbs = pbs::make_gauge(playing({{"pbsnodes", recorded("openpbs/pbsnodes-a.txt")},
                                              {"qstat -Q", recorded("openpbs/qstat-Qf.txt")},
                                              {"qstat -f", recorded("openpbs/qstat-f-live.txt")}}),
                                     false);
    EXPECT_EQ(cores_in(pbs), "8/8/0");
    const auto jobs = pbs->usage("26").jobs;
    const auto job = std::ranges::find(jobs, "26", &JobUsage::id);
    ASSERT_NE(job, jobs.end());
    EXPECT_EQ(std::tuple(job->asked.cpus, job->asked.memory, job->asked.time, job->waited),
              std::tuple(4U, 200 * kMiB, kHour, 0));

    const auto lsf = lsf::make_gauge(playing({{"bhosts", recorded("volclava/bhosts.txt")},
                                              {"bqueues", recorded("volclava/bqueues-l.txt")},
                                              {"bjobs -l", recorded("volclava/bjobs-l-done.txt")}}));
    EXPECT_EQ(cores_in(lsf), "8/8/0");
    const auto done = lsf->usage("21").jobs.at(0);
    EXPECT_EQ(std::tuple(done.asked.cpus, done.asked.memory, done.asked.time), std::tuple(2U, 200 * kMiB, 5 * kMinute));
    EXPECT_EQ(std::tuple(done.waited, done.seconds, done.peak), std::tuple(2, 3, 5 * kMiB));
}

TEST(LsfUsage, ReservedMemoryIsFoundWhereverItStands) {
    for (const std::string request :
         {"mem=4096", "mem=4096.00,swp=1", "ngpus_physical=1:mem=4096", "mem=4096/job", "mem=2048.00/task"}) {
        const auto account =
            "Job <7>, Status <RUN>\nSubmitted, 2 Task(s), Requested Resources <rusage[" + request + "]>;\n";
        const auto usage = lsf::make_gauge(playing({{"bjobs -l", account}}))->usage("7");
        EXPECT_EQ(usage.jobs.at(0).asked.memory, 4 * kGiB) << request;
    }
}

class PublicOutput : public testing::Test {
protected:
    static std::string folder() { return std::string(kSource) + "/../shared/samples/"; }
    static std::string sample(const std::string& name) { return read_file(folder() + name); }
    void SetUp() override {
        if (!is_folder(folder())) GTEST_SKIP() << "other people's samples are not in " << folder();
    }
};

TEST_F(PublicOutput, OfPbsProAndTorque) {
    EXPECT_EQ(pbs::read_qstat(sample("pbs/public/pbspro-qstat-f.txt"), false).size(), 6);
    const auto states = states_of(pbs::read_qstat(sample("pbs/public/torque-qstat-f-raw-newlines.txt"), true));
    EXPECT_EQ(states.size(), 10);
    EXPECT_THAT(states,
                testing::IsSupersetOf({Pair("555716", JobState::running), Pair("546437", JobState::cancelled)}));
    Discovery found;
    pbs::read_site({.nodes = sample("pbs/public/torque-pbsnodes-a.txt")}, "", found);
    EXPECT_EQ(found.site.largest_node.cpus, 20);
    EXPECT_EQ(found.site.largest_node.memory, 48289 * kMiB);
}

TEST_F(PublicOutput, GivesCapacityAndShares) {
    const auto torque = pbs::make_gauge(
        playing({{"pbsnodes", sample("pbs/public/torque-pbsnodes-a.txt")}, {"qstat -Q", "Queue: q\n"}}), true);
    const auto nodes = capacity_of(torque->load(Jobs::all), {}).all.nodes;
    EXPECT_EQ(nodes.total(), 26);
    EXPECT_LE(nodes.idle, 8);
    const auto lsf = lsf::make_gauge(playing({{"bhosts", sample("lsf/public/bhosts.txt")},
                                              {"bqueues", sample("lsf/public/bqueues-l.txt")},
                                              {"bjobs -l", sample("lsf/public/bjobs-l-done.txt")}},
                                             "user2"));
    EXPECT_EQ(cores_in(lsf), "90/38/0");
    const auto own = lsf->shares().own.at(0);
    EXPECT_EQ(std::pair(own.name, own.target), std::pair(std::string("user2 in yesterday"), 0.5));
    EXPECT_NEAR(own.use, 0.576, 0.001);
    const auto done = lsf->usage("131851").jobs.at(0);
    EXPECT_EQ(std::tuple(done.asked.memory, done.waited, done.seconds, done.cpu_seconds),
              std::tuple(1000 * kMiB, 64, 86, 2.1));
}

TEST_F(PublicOutput, OfIbmLsf) {
    EXPECT_THAT(states_of(lsf::read_bjobs(sample("lsf/public/bjobs-array.txt"))),
                Contains(Pair("4019986[5]", JobState::running)));
    EXPECT_THAT(states_of(lsf::read_endings(sample("lsf/public/bjobs-l-exit.txt"))),
                ElementsAre(Pair("132286", JobState::failed)));
    EXPECT_EQ(lsf::read_endings(sample("lsf/public/bjobs-l-done.txt")).at(0).name, "ChromaExtractShort");
    EXPECT_THAT(
        lsf::read_bsub({.started = true, .status = 0, .output = sample("lsf/public/bsub-with-site-notice.txt")}, 1)
            .jobs,
        ElementsAre("4015755"));
    Discovery found;
    lsf::read_site({.queues = sample("lsf/public/bqueues-l.txt"), .hosts = sample("lsf/public/lshosts.txt")}, "",
                   found);
    EXPECT_EQ(std::pair(found.site.max_job_time, found.queues.at(0).max_memory), std::pair(48 * kHour, 250 * kGiB));
    EXPECT_EQ(found.site.common_node.cpus, 32);
}

TEST_F(PublicOutput, OfGridEngineIsNeverTakenForAnEmptyListing) {
    for (const auto* name : {"sge-qstat-j-unknown-job.xml", "sge-qstat-j.xml", "univa-qstat-j.xml"}) {
        EXPECT_FALSE(gridengine::read_qstat(sample(std::string("public/gridengine/") + name))) << name;
    }
}

}  // namespace
}  // namespace ferry
