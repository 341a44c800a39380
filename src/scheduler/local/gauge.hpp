// This machine as a cluster of one node.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"
#include "scheduler/local/spool.hpp"

namespace ferry::local {

std::unique_ptr<Gauge> make_gauge(const Site& site, const Spool& spool);

}  // namespace ferry::local
