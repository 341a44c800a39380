// Slurm's nodes, queue, fair shares and accounting.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::slurm {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry);

constexpr const char* kLinksFormat = "--format=%i|%T|%E|%r|%j";
std::vector<LinkedJob> read_links(std::string_view text);
std::string tell_ended(const Inquiry& inquiry, const EndedWish& wish, const GiveText& give);

}  // namespace ferry::slurm
