#include "scheduler/pbs/pbs.hpp"

#include <fmt/core.h>

#include "scheduler/pbs/family.hpp"
#include "scheduler/pbs/replies.hpp"

namespace ferry {
namespace {

class PbsPro final : public pbs::Family {
public:
    explicit PbsPro(SchedulerSetup setup) : Family(std::move(setup)) {}

    std::vector<Job> history(const Strings& jobs) override {
        return pbs::read_qstat(answer({"qstat", "-x", "-f", "-t"}, whole_jobs(jobs, '[', "[]")), false);
    }

    [[nodiscard]] Strings words_to_reach(const std::string& host) const override { return {"pbs_tmrsh", host}; }

private:
    [[nodiscard]] Strings resource_options(const JobRequest& request, const std::string& demands) const override {
        const auto& terms = *request.terms;
        const auto& dialect = terms.site.dialect;
        const auto size = request.geometry();
        auto chunk = fmt::format("select={}:ncpus={}", size.nodes, size.cpus);
        if (size.ranks > 1) chunk += fmt::format(":mpiprocs={}:ompthreads={}", size.node_ranks, terms.cpus);
        for (const auto& resource : request.memory_resources()) {
            chunk += fmt::format(":{}={}mb", resource.name, divide_up(size.memory_as(resource), kMiB));
        }
        if (size.gpus > 0 && dialect.gpus) chunk += fmt::format(":{}={}", dialect.gpus->name, size.gpus);
        if (size.gpus > 0 && !terms.gpu_type.empty()) chunk += ":gpu_type=" + terms.gpu_type;
        // Torque's bare property is a boolean here.
        for (const auto demand : fields_of(demands, ":"))
            chunk += fmt::format(":{}{}", demand, contains(demand, "=") ? "" : "=True");
        Strings words{"-l", chunk};
        // Chunks may otherwise share a host.
        Strings place(size.nodes > 1 ? 1 : 0, "scatter");
        if (request.intent.shape.whole_node) place.emplace_back("excl");
        if (!place.empty()) append(words, {"-l", "place=" + join(place, ":")});
        return words;
    }

    [[nodiscard]] Strings array_options(std::uint32_t count) const override {
        return {"-r", "y", "-J", fmt::format("1-{}", count)};
    }

    [[nodiscard]] std::string dependency_on(const Strings& jobs) const override {
        return "afterany:" + join(jobs, ":");
    }
};

}  // namespace

std::unique_ptr<Scheduler> make_pbs(SchedulerSetup setup) { return std::make_unique<PbsPro>(std::move(setup)); }

std::string pbs_flavour(const Environment& environment) {
    const auto said = run_command({.words = {"qstat", "--version"}, .environment = environment, .timeout = 10});
    if (contains(said.output, "pbs_version")) return "pro";
    return starts_with_any(lowercase(said.errors), {"version:"}) || contains(said.errors, "\nVersion:") ? kTorque : "";
}

}  // namespace ferry
