// The JSON of graphs, and of what only the dashboard asks for.
#pragma once

#include "plan/graph.hpp"
#include "service/answers.hpp"

namespace ferry {

std::string to_json(const Graph& graph);
std::string site_to_json(const Strings& machines, const Strings& clusters);
std::string to_json(const reply::TaskMap& map);
std::string to_json(const reply::Timeline& timeline);
std::string to_json(const FailureSummaries& failures);
std::string to_json(const reply::Tail& tail);
std::string to_json(const QueueListing& queue);

}  // namespace ferry
