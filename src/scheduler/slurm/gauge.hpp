// Slurm's nodes, queue, fair shares and accounting.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::slurm {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry);

}  // namespace ferry::slurm
