#include "usage/log_feed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/encoding.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::size_t kLongestOpening = 2 * kLongestLogLine;
constexpr std::size_t kLongestBroken = 64 * kKiB;
constexpr std::size_t kWidthShown = 60;
constexpr std::int64_t kMostCores = 100'000'000;

bool is_blank(std::string_view line) { return line.find_first_not_of(" \t|,;") == std::string_view::npos; }
bool is_remark(std::string_view line) { return is_blank(line) || line.starts_with('#') || line.starts_with(';'); }

// What no clock or machine could give is taken as not told.
EndedJob made_plausible(EndedJob job, bool is_cut) {
    job.is_cut = is_cut;
    for (auto* moment : {&job.submitted, &job.started, &job.ended, &job.ended_as_written}) {
        if (*moment < 0 || *moment > UINT32_MAX) *moment = 0;
    }
    if (job.submitted > 0 && job.started > 0) job.wait = std::max<std::int64_t>(job.started - job.submitted, 0);
    if (job.wait >= UINT32_MAX) job.wait = -1;
    if (job.element >= UINT32_MAX) job.element = -1;
    if (job.gpus < 0 || job.gpus > UINT16_MAX) job.gpus = 0;
    if (!std::isfinite(job.cpu_seconds) || job.cpu_seconds < 0 || job.cpu_seconds > 0x1p53) job.cpu_seconds = -1;
    for (auto* amount : {&job.memory_asked, &job.memory_used}) {
        if (*amount > Bytes{1} << 60U) *amount = 0;
    }
    job.wall = std::max<std::int64_t>(job.wall, 0);
    job.cores = std::max<std::int64_t>(job.cores, 0);
    return job;
}

}  // namespace

LogFeed::LogFeed(std::optional<LogFormat> format, const ReaderOrders& orders, JobSink sink,
                 std::function<void()> on_restart)
    : sink_([this, sink = std::move(sink)](const EndedJob& job) {
          if (job.wall <= UINT32_MAX && job.cores <= kMostCores) return sink(made_plausible(job, is_at_a_cut_));
          complain(job.id, "a job here or just above has an impossible time or number of cores");
      }),
      on_restart_(std::move(on_restart)),
      lines_([this](std::string_view line, LineEnd end) { take(line, end); }) {
    candidates_.emplace_back(LogFormat::pbs, make_pbs_reader(orders));
    candidates_.emplace_back(LogFormat::lsf, make_lsf_reader());
    candidates_.emplace_back(LogFormat::slurm, make_sacct_reader(orders));
    candidates_.emplace_back(LogFormat::gridengine, make_gridengine_reader(orders));
    candidates_.emplace_back(LogFormat::swf, make_swf_reader());
    if (format) std::erase_if(candidates_, [&](const auto& one) { return one.first != format; });
}

void LogFeed::take(std::string_view line, LineEnd end) {
    if (reader_ != nullptr) return gather(line, end);
    opening_.emplace_back(line, end);
    opening_size_ += line.size() + sizeof opening_[0];
    const auto found = std::ranges::find_if(
        candidates_, [&](const auto& one) { return !line.starts_with('#') && one.second->recognises(line); });
    if (found == candidates_.end() && opening_size_ > kLongestOpening) give_up();
    if (found == candidates_.end()) return;
    outcome_.format = found->first;
    reader_ = found->second.get();
    for (const auto& [earlier, its_end] : std::exchange(opening_, {})) gather(earlier, its_end);
}

void LogFeed::gather(std::string_view line, LineEnd end) {
    if (!broken_.empty()) {
        const auto joined = broken_ + std::string(line.substr(0, kLongestBroken));
        const bool is_open = reader_->may_go_on(joined);
        if (joined.size() >= kLongestBroken || reader_->begins_record(line) || (is_open && end != LineEnd::newline)) {
            read_apart();
        } else if (is_open) {
            broken_ = joined + '\n';
            return;
        } else {
            read(joined, end);
            number_ += static_cast<std::uint64_t>(std::ranges::count(std::exchange(broken_, {}), '\n'));
            return;
        }
    }
    if (end != LineEnd::newline || !reader_->may_go_on(line)) return read(line, end);
    broken_.append(line).push_back('\n');
}

void LogFeed::read_apart() {
    for (const auto line : lines_of(broken_)) read(line, LineEnd::newline);
    broken_.clear();
}

void LogFeed::read(std::string_view line, LineEnd end) {
    ++number_;
    if (end == LineEnd::too_long)
        return complain(line, fmt::format("it is longer than {}", format_size(kLongestLogLine)));
    if (is_blank(line)) return;
    if (reader_->starts_anew(line)) {
        reader_->finish(sink_);
        return on_restart_();
    }
    is_at_a_cut_ = end == LineEnd::none;
    const auto why = reader_->read(line, end == LineEnd::newline, sink_);
    why.empty() ? static_cast<void>(++outcome_.readable) : complain(line, why);
}

void LogFeed::complain(std::string_view line, std::string_view why) {
    if (outcome_.unreadable++ < kMostShown)
        outcome_.shown.push_back({number_, std::string(why), shortened(line.substr(0, 4 * kWidthShown), kWidthShown)});
}

void LogFeed::finish() {
    const bool is_whole = lines_.finish();
    if (reader_ != nullptr) {
        read_apart();
        reader_->finish(sink_);
        outcome_.remarks = reader_->remarks();
    }
    if (!std::ranges::all_of(opening_, [](const auto& line) { return is_remark(line.first); })) give_up();
    if (!is_whole) complain("", "the gzip packing breaks off here, so the rest is missing");
}

void LogFeed::give_up() const {
    const auto first = std::ranges::find_if(opening_, [](const auto& line) { return !is_remark(line.first); });
    const std::string_view line = first == opening_.end() ? std::string_view() : first->first;
    const auto columns = std::ranges::count(line, '|') + 1;
    if (columns > 2 && (candidates_.size() > 1 || candidates_[0].first == LogFormat::slurm)) {
        throw bad_input(
            fmt::format("it has {} columns and no header, and no row fits the columns that ferry expects", columns),
            "--columns with what sacct's --format was, such as JobID,User,State,End,Elapsed,NCPUS");
    }
    throw bad_input(fmt::format("it is no {} log: it begins {}",
                                candidates_.size() > 1 ? "accounting" : name_of(candidates_[0].first),
                                in_quotes(line.substr(0, 4 * kWidthShown))),
                    "ferry usage --help lists the formats");
}

}  // namespace ferry
