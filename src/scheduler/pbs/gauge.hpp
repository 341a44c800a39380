// The nodes, queue and accounting of PBS Pro and Torque.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::pbs {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry, bool is_torque);

// Of `qstat -f -t`.
std::vector<LinkedJob> read_links(std::string_view text, const std::string& user, bool is_torque);
LogPlace log_place(bool is_torque);
std::string tell_ended(const Inquiry& inquiry, bool is_torque, const GiveText& give);

}  // namespace ferry::pbs
