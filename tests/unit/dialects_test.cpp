// Sites that no test cluster is: what ferry makes of their answers, and what it then asks of them.
#include "plan/packing.hpp"
#include "plan/reconcile.hpp"
#include "scheduler/gridengine/qsub_line.hpp"
#include "scheduler/gridengine/replies.hpp"
#include "scheduler/pbs/replies.hpp"
#include "unit/support.hpp"
#include "worker/backtraces.hpp"
#include "worker/placement.hpp"

namespace ferry {
namespace {

std::string qsub_for(const std::string& complexes, Terms terms, const std::string& limit = "INFINITY") {
    Discovery found{.site = terms.site};
    gridengine::read_site(
        {.complexes = complexes,
         .queues = "qname all.q\nqtype BATCH\nh_vmem " + limit + "\n",
         .environments = "pe_name abaqus\nallocation_rule $pe_slots\npe_name smp\nallocation_rule $pe_slots\n"
                         "pe_name orte\nallocation_rule $fill_up\ncontrol_slaves TRUE\n"
                         "pe_name mpi16\nallocation_rule 16\ncontrol_slaves TRUE\n"},
        "", "", found);
    terms.site = found.site;
    const Spec spec{.name = "1st", .scheduler = "gridengine"};
    const auto shape = pack(ledger_of(terms, 1), 0).orders.at(0).shape;
    return shell_line(gridengine::qsub_line({.spec = &spec, .terms = &terms, .intent = {.shape = shape}}));
}

TEST(GridEngineSites, MemoryIsAskedForInTheSitesOwnResourceAndScope) {
    auto terms = cluster_terms();
    terms.cpus = 4;
    // Univa has two more columns.
    EXPECT_THAT(qsub_for("m_mem_free mfree MEMORY <= YES YES 0 0 YES 0.0\n", terms),
                HasSubstr("-pe smp 4 -l h_rt=03:01:00,m_mem_free=1040M "));
    EXPECT_THAT(qsub_for("mem_free mf MEMORY <= YES JOB 0 0\n", terms), HasSubstr(",mem_free=4160M "));
    EXPECT_THAT(qsub_for("h_vmem h_vmem MEMORY <= YES YES 1G 0\n", terms), HasSubstr(",h_vmem=1876M "));
    // The room for address space gives way to the queue's limit.
    terms.cpus = 1;
    EXPECT_THAT(qsub_for("h_vmem h_vmem MEMORY <= YES NO 0 0\n", terms, "5G"), HasSubstr(",h_vmem=5120M "));
}

TEST(GridEngineSites, NoLimitIsImposedThatTheSiteDoesNotHave) {
    const auto line = qsub_for("h_vmem h_vmem MEMORY <= YES NO 0 0\n", cluster_terms());
    EXPECT_THAT(line, HasSubstr(",mem_free=4160M -N run_1st."));
    EXPECT_THAT(line, testing::Not(HasSubstr("-w e")));
}

TEST(GridEngineSites, AQueueIsNotTakenForOneWhoseNameItEnds) {
    Discovery found;
    gridengine::read_site({.complexes = "h_vmem h_vmem MEMORY <= YES NO 0 0\n",
                           .queues = "qname long.q\nqtype BATCH\nh_vmem INFINITY\n"
                                     "qname verylong.q\nqtype BATCH\nh_vmem 5G\n"},
                          "", "verylong.q@n1", found);
    EXPECT_EQ(found.site.dialect.memory.at(0).most, 5 * kGiB);
}

TEST(GridEngineSites, RanksGetAnEnvironmentThatCanSpreadThem) {
    auto terms = cluster_terms();
    terms.spread = {.ranks = 32, .nodes = 2};
    EXPECT_THAT(qsub_for("", terms), HasSubstr("-pe mpi16 32"));
    terms.spread = {.ranks = 40, .nodes = 2};
    EXPECT_THAT(qsub_for("", terms), HasSubstr("-pe orte 40"));
    // Only a fixed rule is sure to give the hosts that were typed.
    terms.spread = {.ranks = 8, .nodes = 2, .nodes_typed = true};
    EXPECT_THAT(qsub_for("", terms), HasSubstr("-pe mpi16 32"));
}

TEST(GridEngineSites, JobsCannotSubmitWhereNoNodeIsASubmitHost) {
    for (const auto* hosts : {"login\n", "login\nn1\n"}) {
        Discovery found;
        gridengine::read_site({.hosts = "<qhost><host name='n1'/></qhost>", .submit_hosts = hosts}, "", "", found);
        EXPECT_EQ(found.site.rules.jobs_can_submit, contains(hosts, "n1"));
    }
}

TEST(PbsListings, AVariableCannotPoseAsAnotherJobsEnd) {
    const std::string forged =
        "Job Id: 8.s\n    Job_Name = mine\n    job_state = Q\n    Variable_List = A=\n\n"
        "Job Id: 7.s\n    job_state = F\n\nJob Id: 99.s\n    job_state = R\n\n";
    const std::string real = "Job Id: 7.s\n    Job_Name = a.ferry-ab-1\n    job_state = R\n\n";
    for (const auto& text : {forged + real, real + forged}) {
        const auto jobs = pbs::read_listing(text, {"7", "8"}, false);
        ASSERT_EQ(jobs.size(), 2);
        EXPECT_EQ(std::ranges::find(jobs, "7", &Job::id)->state, JobState::running);
    }
}

TEST(PbsListings, ACloserThatWaitsForADeletedJobIsGivenUp) {
    const std::string text =
        "Job Id: 9.s\n    Job_Name = a.ferry-ab-3\n    job_state = H\n    depend = afterany:7[].s@s:8.s@s\n";
    EXPECT_EQ(pbs::read_listing(text, {"7[]", "8", "9"}, false).at(0).state, JobState::waiting);
    EXPECT_EQ(pbs::read_listing(text, {"7[]", "9"}, false).at(0).state, JobState::held_in_error);
}

TEST(RollCall, ASilentNodeIsGivenTimeToAnswer) {
    auto ledger = ledger_of(cluster_terms(), 1);
    const auto worker = seat_worker(ledger, ranges("1"));
    const auto& seat = *ledger.seat_of(worker);
    Listing listing{.jobs = {{.id = seat.job, .state = JobState::unheard, .run = "u", .seat = seat.id}}};
    const auto step_at = [&](Seconds now) {
        listing.asked_at = now;
        return reconcile(ledger,
                         {.uid = "u", .clock = "c", .now = now, .listing = &listing, .listed_after = ledger.length});
    };
    ledger.apply(step_at(0).events);
    EXPECT_TRUE(step_at(4 * kMinute).gone.empty());
    EXPECT_EQ(step_at(6 * kMinute).gone.at(0).state, JobState::node_failed);
}

TEST(Ranks, AreSpreadEvenlyWithinEachHostsShare) {
    EXPECT_THAT(hosts_of_ranks({{"a", 8}, {"b", 8}}, 3, 2), ElementsAre("a", "a", "b"));
    EXPECT_THAT(hosts_of_ranks({{"a", 6}, {"b", 2}}, 4, 2), ElementsAre("a", "a", "a", "b"));
    EXPECT_THAT(hosts_of_ranks({{"a", 1}, {"b", 1}}, 4, 1), ElementsAre("a", "a", "b", "b"));
}

TEST(Backtraces, RanksThatWaitInTheSameCallAreMerged) {
    const std::string waits = "#1  0x00007f in PMPI_Barrier () from /lib/libmpi.so\n#2  0x0055 in main (n=";
    const auto text = merged_backtraces({{0, "interrupted\n#0  poll () from libc\n" + waits + "0) at a.c:9\n"},
                                         {1, "Segmentation fault\n#0  step (p=0x0) at a.c:3\n"},
                                         {2, "interrupted\n#0  sched_yield () from libc\n" + waits + "2) at a.c:9\n"},
                                         {3, "interrupted\n" + waits + "3) at a.c:12\n"}});
    EXPECT_THAT(text, testing::StartsWith("\nrank 1: Segmentation fault\n  #0  step"));
    EXPECT_THAT(text, HasSubstr("ranks 0,2: interrupted"));
    EXPECT_THAT(text, HasSubstr("rank 3: interrupted"));
    EXPECT_THAT(text, testing::Not(HasSubstr("poll")));
}

}  // namespace
}  // namespace ferry
