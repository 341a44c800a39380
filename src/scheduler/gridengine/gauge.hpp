// Grid Engine's hosts, queue, share tree and accounting.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::gridengine {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry);
// The cell's, which has its settings and its accounting log.
std::string common_folder();

}  // namespace ferry::gridengine
