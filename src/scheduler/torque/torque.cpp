#include "scheduler/torque/torque.hpp"

#include <fmt/core.h>

#include "scheduler/pbs/family.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

class Torque final : public pbs::Family {
public:
    explicit Torque(SchedulerSetup setup) : Family(std::move(setup)) {}

    // An ended job is in the listing for as long as the site keeps it, and then nowhere.
    std::vector<Job> history(const Strings& /*jobs*/) override { return {}; }

    // The file has lines such as `node7-gpu1`.
    [[nodiscard]] Strings devices(const Environment& environment) const override {
        auto named = Scheduler::devices(environment);
        if (!named.empty()) return named;
        const auto file = read_if_present(value_of(environment, "PBS_GPUFILE")).value_or("");
        const auto lines = fields_of(file);
        for (const auto line : lines) {
            const auto at = line.rfind("-gpu");
            if (at != std::string_view::npos && lines[0].starts_with(line.substr(0, at + 4)))
                named.emplace_back(line.substr(at + 4));
        }
        return named;
    }

    [[nodiscard]] Strings words_to_reach(const std::string& host) const override {
        return {"pbsdsh", "-o", "-h", host};
    }

private:
    [[nodiscard]] Strings resource_options(const JobRequest& request, const std::string& demands) const override {
        const auto& terms = *request.terms;
        const auto size = request.geometry();
        auto list = fmt::format("nodes={}:ppn={}", size.nodes, size.cpus);
        if (size.gpus > 0) list += fmt::format(":gpus={}", size.gpus);
        if (size.gpus > 0 && !terms.gpu_type.empty()) list += ":" + terms.gpu_type;
        for (const auto demand : fields_of(demands, ":")) {
            demand.starts_with("host=") ? list.replace(0, list.find(':'), fmt::format("nodes={}", demand.substr(5)))
                                        : list.append(":").append(demand);
        }
        for (const auto& resource : request.memory_resources()) {
            list += fmt::format(",{}={}mb", resource.name, divide_up(size.memory_as(resource), kMiB));
        }
        Strings words{"-l", list};
        if (request.intent.shape.whole_node) words.emplace_back("-n");
        return words;
    }

    [[nodiscard]] Strings array_options(std::uint32_t count) const override {
        return {"-t", fmt::format("1-{}", count)};
    }

    [[nodiscard]] std::string dependency_on(const Strings& jobs) const override {
        Strings conditions;
        for (const auto& job : jobs) conditions.push_back((job.ends_with(']') ? "afteranyarray:" : "afterany:") + job);
        return join(conditions, ",");
    }
};

}  // namespace

std::unique_ptr<Scheduler> make_torque(SchedulerSetup setup) { return std::make_unique<Torque>(std::move(setup)); }

}  // namespace ferry
