// The nodes, queue and accounting of PBS Pro and Torque.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::pbs {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry, bool is_torque);

}  // namespace ferry::pbs
