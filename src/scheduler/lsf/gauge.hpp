// LSF's hosts, queue, fair shares and accounting.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::lsf {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry);

// The text of lsf.conf. `folder` is $LSF_ENVDIR, which may be empty.
std::string read_configuration(const std::string& folder);

// Of `bjobs -l`.
std::vector<LinkedJob> read_links(std::string_view text);

}  // namespace ferry::lsf
