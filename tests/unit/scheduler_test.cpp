#include "scheduler/local/spool.hpp"
#include "scheduler/slurm/replies.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

Submission sbatch_said(const std::string& output, const std::string& errors, int status) {
    return slurm::read_sbatch({.started = true, .status = status, .output = output, .errors = errors}, 2);
}

std::optional<Objection> objection_to(const std::string& errors) {
    const auto refusal = sbatch_said("", errors, 1).refusal;
    return refusal ? std::optional(refusal->objection) : std::nullopt;
}

TEST(Slurm, AJobNumberMeansAcceptedWhateverElseIsSaid) {
    EXPECT_THAT(sbatch_said("Welcome\n41;narval\n", "error: oh", 1).jobs, ElementsAre("41_1", "41_2"));
    EXPECT_THAT(sbatch_said("Submitted batch job 7\n", "", 0).jobs, ElementsAre("7_1", "7_2"));
}

TEST(Slurm, OnlyAClearNoIsARefusal) {
    const std::string failed = "sbatch: error: Batch job submission failed: ";
    EXPECT_EQ(objection_to(failed + "Socket timed out on send/recv operation"), std::nullopt);
    EXPECT_EQ(objection_to("sbatch: error: AssocMaxSubmitJobLimit\n" + failed + "Job violates"),
              Objection::too_many_jobs);
    EXPECT_EQ(objection_to(failed + "Requested time limit is invalid (missing or exceeds some limit)"),
              Objection::too_long);
    EXPECT_EQ(objection_to(failed + "Requested node configuration is not available"), Objection::too_large);
    EXPECT_EQ(objection_to(failed + "Invalid account or account/partition combination specified"), Objection::other);
}

TEST(Slurm, ListingsAreReadByTag) {
    const auto jobs = slurm::read_squeue(
        "NOTICE | a | b | c | d\n7_3|PENDING|0:00|Priority|a|b.ferry-ab12-5\n"
        "8|COMPLETING|1-02:03:04|None|mine\n");
    ASSERT_EQ(jobs.size(), 2);
    EXPECT_EQ(jobs[0].run, "ab12");
    EXPECT_EQ(jobs[0].seat, (SeatId{5, 3}));
    EXPECT_THAT(jobs[0].reason, HasSubstr("ahead in the queue"));
    EXPECT_EQ(jobs[1].run, "");
    EXPECT_EQ(jobs[1].state, JobState::running);
    EXPECT_EQ(jobs[1].elapsed, kDay + 2 * kHour + 184);
    EXPECT_EQ(slurm::read_sacct("9|CANCELLED by 1001|00:00:03|x\n").at(0).state, JobState::cancelled);
}

TEST(Slurm, OtherPartitionsCountOnlyWhereJobsAreRoutedToThem) {
    slurm::SiteReplies replies{"MaxArraySize = 501\nJobSubmitPlugins = (null)\n",
                               "short*|3:00:00|8|8000|3\nshort*|3:00:00|8|32000|1\nlong|12:00:00|8|8000|2\n",
                               "a|b|10||normal\nb|b|1000||normal\n", "normal|200\n"};
    Discovery plain;
    slurm::read_site(replies, "", "", plain);
    EXPECT_EQ(plain.site.max_job_time, 3 * kHour);
    EXPECT_EQ(plain.site.max_array, 500);
    EXPECT_EQ(plain.site.max_jobs, 200);
    EXPECT_EQ(plain.site.common_node, (NodeSize{8, 8000 * kMiB}));
    EXPECT_THAT(plain.accounts, ElementsAre("a", "b"));
    replies.config = "JobSubmitPlugins = lua\n";
    Discovery routed;
    slurm::read_site(replies, "a", "", routed);
    EXPECT_EQ(routed.site.max_job_time, 12 * kHour);
    EXPECT_EQ(routed.site.max_jobs, 10);
}

local::SpoolJob local_job(const char* run, unsigned cpus, JobState state = JobState::waiting) {
    return {.job = {.state = state, .run = run}, .needs = {cpus, 0}, .machine = {4, kGiB}};
}

TEST(Local, ARunWithNoCoresGoesFirstAndNoneIsOverbooked) {
    local::Spool spool{.jobs = {local_job("a", 2, JobState::running), local_job("a", 2), local_job("b", 2)}};
    local::dispatch(spool, 0);
    EXPECT_EQ(spool.jobs[1].job.state, JobState::waiting);
    EXPECT_EQ(spool.jobs[2].job.state, JobState::running);
}

TEST(Local, ARunThatHoldsTheMachineIsAskedForOneWorker) {
    local::Spool spool{
        .jobs = {local_job("a", 2, JobState::running), local_job("a", 2, JobState::running), local_job("b", 1)}};
    for (int round = 0; round < 2; ++round) local::dispatch(spool, 0);
    EXPECT_EQ(std::ranges::count_if(spool.jobs, &local::SpoolJob::yields), 1);
}

}  // namespace
}  // namespace ferry
