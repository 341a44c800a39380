// The dependencies that schedulers list, in the spellings that the test clusters do not produce.
#include <gmock/gmock.h>

#include "plan/graph.hpp"
#include "scheduler/lsf/gauge.hpp"
#include "scheduler/pbs/gauge.hpp"
#include "scheduler/slurm/gauge.hpp"

namespace ferry {
namespace {

using testing::UnorderedElementsAre;

Strings arrows_of(const std::vector<LinkedJob>& jobs) {
    Graph graph;
    graph.add_jobs("c", jobs);
    Strings arrows;
    for (const auto& [from, to, kind] : graph.edges)
        arrows.push_back(join({from, std::string(name_of(kind)), to}, " "));
    return arrows;
}

TEST(Links, OfSlurm) {
    const auto jobs = slurm::read_links(
        "9_[3-8%2]|PENDING|afternotok:5(unfulfilled)?aftercorr:6_*(unfulfilled),after:7+10:8,singleton|Dependency|a|b\n"
        "9_1|RUNNING|(null)|None|a|b\n3|RUNNING|(null)|None|a|b\n5+1|PENDING|(null)|JobHeldUser|parts\n");
    EXPECT_THAT(arrows_of(jobs), UnorderedElementsAre("c:5 failure c:9", "c:6 each c:9", "c:7 start c:9",
                                                      "c:8 start c:9", "c:3 any c:9"));
    Graph graph;
    graph.add_jobs("c", jobs);
    EXPECT_EQ(graph.nodes.at(0).name, "a|b");
    EXPECT_EQ(graph.nodes.at(0).counts,
              (std::map<NodeState, std::uint64_t>{{NodeState::waiting, 6}, {NodeState::running, 1}}));
    EXPECT_EQ(graph.nodes.at(2).state, NodeState::held);
    EXPECT_EQ(graph.nodes.at(3).state, NodeState::gone);
}

TEST(Links, OfPbs) {
    const auto job = [](const std::string& owner) {
        return "Job Id: 9.s\n    Job_Owner = " + owner + "@h\n    job_state = H\n" +
               "    depend = afterok:5.s@s:15001:6[].s@s,\n\tbeforeany:11.s@s,afterany:7\n\n";
    };
    EXPECT_THAT(arrows_of(pbs::read_links(job("ann"), "ann", false)),
                UnorderedElementsAre("c:5 success c:9", "c:6 success c:9", "c:7 any c:9"));
    EXPECT_TRUE(pbs::read_links(job("anna"), "ann", false).empty());
}

TEST(Links, OfLsf) {
    const auto jobs = lsf::read_links(
        "Job <4>, Job Name <fit1>, User <a>, Status <RUN>\nMon: Started\n"
        "Job <9[1]>, Job Name <x[1]>, User <a>, Status <PEND>\n"
        "Mon: Submitted, Dependency Condition <(exit(5, > 1) || ended(\"fit*\")) && 6 && done(7[*])>;\n");
    EXPECT_THAT(arrows_of(jobs),
                UnorderedElementsAre("c:5 failure c:9", "c:4 any c:9", "c:6 success c:9", "c:7 each c:9"));
}

}  // namespace
}  // namespace ferry
