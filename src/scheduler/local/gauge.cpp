#include "scheduler/local/gauge.hpp"

namespace ferry::local {
namespace {

constexpr const char* kQueue = "local";

class LocalGauge final : public Gauge {
public:
    explicit LocalGauge(Load load) : load_(std::move(load)) {}
    Load load(Jobs /*wanted*/) override { return load_; }
    Shares shares() override {
        return {.unknown = {"With no scheduler there are no accounts: your runs share the cores evenly."}};
    }
    Usage usage(const std::string& /*id*/) override { return {}; }

private:
    Load load_;
};

}  // namespace

std::unique_ptr<Gauge> make_gauge(const Site& site, const Spool& spool) {
    Load load{.queues = {{.name = kQueue, .is_default = true}}, .unknown = {"Only your own ferry runs are counted."}};
    auto& node = load.nodes.emplace_back(
        NodeLoad{.size = {site.common_node.cpus, site.common_node.memory, site.node_gpus}, .queues = {{kQueue}}});
    for (const auto& entry : spool.jobs) {
        const auto& [cpus, memory] = entry.needs;
        if (is_final(entry.job.state) || cpus == 0) continue;
        load.jobs.push_back({.id = entry.job.id,
                             .state = entry.job.state,
                             .ask = {.cpus = cpus, .memory = memory, .queue = kQueue},
                             .reason = entry.job.reason});
        if (entry.job.state == JobState::running) node.taken = {node.taken.cpus + cpus, node.taken.memory + memory};
    }
    return std::make_unique<LocalGauge>(std::move(load));
}

}  // namespace ferry::local
