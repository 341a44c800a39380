// A batch of jobs to submit, and what it comes to on each node.
#pragma once

#include "model/events.hpp"
#include "plan/refusal.hpp"

namespace ferry {

struct Geometry {
    unsigned nodes = 1;
    unsigned ranks = 1;  // in all
    // The rest are for one node.
    unsigned node_ranks = 1;
    unsigned cpus = 1;
    Bytes memory = 0;
    unsigned gpus = 0;

    // How much of a resource to ask for, to have `each_node` of it on each node.
    [[nodiscard]] std::uint64_t share(std::uint64_t each_node, Per per) const;
    // With what a limit on address space needs beyond the resident memory.
    [[nodiscard]] Bytes memory_as(const Resource& resource) const;
};

struct JobRequest {
    const Spec* spec = nullptr;
    const Terms* terms = nullptr;
    std::string directory;
    EntryNumber batch = 0;
    event::Intent intent;
    Strings after;  // jobs that must have ended first, in any way
    Seconds delay = 0;
    Strings avoided_hosts;
    bool mails_begin = false;  // where there are no mail jobs
    bool is_modest = true;     // a small job leaves out GPUs, licences and whole nodes

    [[nodiscard]] bool runs_tasks() const { return intent.role == Role::worker || intent.is_spare(); }
    [[nodiscard]] bool sends_mail() const { return intent.mail || mails_begin; }
    // What to ask for, by the site's rules. The queue may be empty, for the default.
    [[nodiscard]] Seconds time() const;
    [[nodiscard]] std::string queue() const;
    [[nodiscard]] Geometry geometry() const;
    // None where the site takes no request for memory.
    [[nodiscard]] std::vector<Resource> memory_resources() const;
    // Why no queue or node could ever take it, for a scheduler that would let it wait.
    [[nodiscard]] std::optional<Refusal> misfit() const;
};

}  // namespace ferry
