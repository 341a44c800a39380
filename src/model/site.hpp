// What a cluster allows and how it behaves. Zero means no limit, or not known.
#pragma once

#include <optional>
#include <vector>

#include "util/named_enum.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace ferry {

struct NodeSize {
    unsigned cpus = 0;
    Bytes memory = 0;
    auto operator<=>(const NodeSize&) const = default;
    void fields(auto& visit) { visit("cpus", cpus)("memory", memory); }
};

struct Queue {
    static constexpr bool kSparse = true;
    std::string name;
    Seconds max_time = 0;
    Seconds min_time = 0;
    unsigned max_cpus = 0;
    unsigned min_cpus = 0;
    Bytes max_memory = 0;
    bool is_default = false;
    bool is_closed = false;  // to this user, or to a job that does not name it
    bool is_for_gpus = false;

    [[nodiscard]] bool is_interactive() const { return contains(lowercase(name), "interac"); }
    void fields(auto& visit) {
        visit("name", name)("max_time", max_time)("min_time", min_time)("max_cpus", max_cpus)("min_cpus", min_cpus);
        visit("max_memory", max_memory)("is_default", is_default)("is_closed", is_closed)("is_for_gpus", is_for_gpus);
    }
};

// What a requested amount is multiplied by.
enum class Per : std::uint8_t { job, host, core };
constexpr auto names_of(Per /*unused*/) { return name_list("job", "host", "core"); }

struct Resource {
    std::string name;
    Per per = Per::host;
    bool is_virtual = false;   // memory that counts address space
    bool is_measured = false;  // it is compared with what a node has free, and nothing is set aside
    Bytes most = 0;
    void fields(auto& visit) {
        visit("name", name)("per", per)("is_virtual", is_virtual)("is_measured", is_measured)("most", most);
    }
};

// Grid Engine's way to more than one core.
struct ParallelEnvironment {
    std::string name;
    std::string rule;  // how it spreads slots over hosts
    bool starts_ranks = false;
    void fields(auto& visit) { visit("name", name)("rule", rule)("starts_ranks", starts_ranks); }
};

// How this site's scheduler wants to be asked.
struct Dialect {
    static constexpr bool kSparse = true;
    std::string flavour;  // "torque" among PBS
    std::vector<Resource> memory;
    Bytes limit_unit = 0;  // LSF's, for -M
    Bytes reserve_unit = 0;
    std::optional<Resource> gpus;
    std::vector<ParallelEnvironment> environments;
    std::string named_environment;
    std::string exclusive;     // Grid Engine's resource for a whole node
    bool has_project = false;  // the account is one of Grid Engine's projects
    std::string mpi_plugin;    // for srun, where its default would start no MPI

    void fields(auto& visit) {
        visit("flavour", flavour)("memory", memory)("limit_unit", limit_unit)("reserve_unit", reserve_unit);
        visit("gpus", gpus)("environments", environments)("named_environment", named_environment);
        visit("exclusive", exclusive)("has_project", has_project)("mpi_plugin", mpi_plugin);
    }
};

// What a site enforces, and no scheduler command tells.
struct SiteRules {
    bool whole_nodes_only = false;
    bool memory_option = true;
    bool home_writable = true;  // in jobs
    bool jobs_can_submit = true;
    Seconds shortest_job = 0;
    std::vector<Queue> queues_by_time;  // shortest first

    void fields(auto& visit) {
        visit("whole_nodes_only", whole_nodes_only)("memory_option", memory_option)("home_writable", home_writable);
        visit("jobs_can_submit", jobs_can_submit)("shortest_job", shortest_job)("queues_by_time", queues_by_time);
    }
};

struct Site {
    bool embedded = false;  // ferry's own scheduler: one machine, where jobs are free and need no time limit
    std::string spool;      // the embedded scheduler's folder
    unsigned max_jobs = 0;  // one user's, waiting or running
    unsigned other_jobs = 0;
    unsigned max_array = 0;
    Seconds min_job_time = 20 * kMinute;
    Seconds max_job_time = 0;
    Seconds usual_queue_time = 0;      // the limit of the queue that jobs go to unless they need another
    std::vector<Seconds> queue_times;  // ascending; a job just over one of these waits in a slower queue
    NodeSize common_node;
    NodeSize largest_node;
    Seconds cache_time = 0;  // how long another host's writes may stay unseen
    Seconds poll_interval = 30;
    Seconds command_timeout = 2 * kMinute;
    Seconds accounting_lag = 0;     // before the scheduler can tell how a job ended
    bool deleting_strands = false;  // a job that waits for one which is deleted unstarted waits for ever
    bool starts_ranks = false;      // itself, even on the job's first node
    SiteRules rules;
    std::vector<Queue> queues;  // to choose from, where the scheduler does not choose
    NodeSize gpu_node;
    unsigned node_gpus = 0;
    Dialect dialect;

    void fields(auto& visit) {
        visit("embedded", embedded)("max_jobs", max_jobs)("other_jobs", other_jobs)("max_array", max_array);
        visit("min_job_time", min_job_time)("max_job_time", max_job_time)("queue_times", queue_times);
        visit("common_node", common_node)("largest_node", largest_node)("cache_time", cache_time);
        visit("poll_interval", poll_interval)("command_timeout", command_timeout)("spool", spool);
        visit("usual_queue_time", usual_queue_time)("rules", rules)("accounting_lag", accounting_lag);
        visit("queues", queues)("gpu_node", gpu_node)("node_gpus", node_gpus)("dialect", dialect);
        visit("deleting_strands", deleting_strands)("starts_ranks", starts_ranks);
    }
};

}  // namespace ferry
