// Slurm's nodes, queue, fair shares and accounting.
#pragma once

#include <memory>

#include "scheduler/gauge.hpp"

namespace ferry::slurm {

std::unique_ptr<Gauge> make_gauge(Inquiry inquiry);

constexpr const char* kDateFormat = "%Y-%m-%dT%H:%M:%S";
// The command, with dates as numbers and arrays' indices uncut.
Strings in_seconds(const Strings& words);
std::optional<Seconds> date_in(std::string_view text, Seconds now);

Usage usage_of(const Inquiry& inquiry, const std::string& id);
constexpr const char* kLinksFormat = "--format=%i|%T|%E|%r|%j";
std::vector<LinkedJob> read_links(std::string_view text);
std::string tell_ended(const Inquiry& inquiry, const EndedWish& wish, const GiveText& give);

}  // namespace ferry::slurm
