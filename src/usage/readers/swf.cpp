// The Standard Workload Format: 18 numbers a line, where -1 is not known. Times count from the header's UnixStartTime.
#include <algorithm>

#include "scheduler/replies.hpp"
#include "usage/readers/reader.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

enum SwfField : std::uint8_t {
    kNumber,
    kSubmitted,
    kWait,
    kWall,
    kCores,
    kCpuEach,
    kUsedEach,
    kAskedEach = 9,
    kStatus,
    kUser,
    kGroup,
    kQueue = 14,
    kFields = 18,
};

class SwfReader final : public RecordReader {
public:
    bool recognises(std::string_view line) override {
        cells_ = fields_of(line);
        return line.starts_with(';') ? contains_any(line, {"UnixStartTime:", "MaxJobs:"}) : is_sound();
    }

    std::string_view read(std::string_view line, bool has_newline, const JobSink& sink) override {
        cells_ = fields_of(line);
        if (cells_.empty() || cells_[0].starts_with(';') || line.starts_with('#')) {
            if (contains(line, "UnixStartTime:"))
                origin_ = whole_part_of(trim(line.substr(line.find(':') + 1))).value_or(0);
            return {};
        }
        if (!has_newline && cells_.size() < kFields) cells_.pop_back();
        if (!is_sound()) return has_newline ? "it is not a row of at least 12 numbers" : kCutOff;
        const auto cores = std::max<std::int64_t>(number(kCores), 0);
        const auto in_all = [&](SwfField field) {
            return static_cast<Bytes>(std::max<std::int64_t>(number(field), 0)) * cores * kKiB;
        };
        EndedJob job{.id = cells_[kNumber],
                     .user = label(kUser),
                     .group = label(kGroup),
                     .queue = label(kQueue),
                     .wait = number(kWait),
                     .wall = number(kWall),
                     .cores = cores,
                     .cpu_seconds = to_number<double>(cells_[kCpuEach]).value_or(-1) * static_cast<double>(cores),
                     .memory_asked = in_all(kAskedEach),
                     .memory_used = in_all(kUsedEach),
                     .distinction = hash_of(cells_[kSubmitted]) + 31 * hash_of(cells_[kUser])};
        if (origin_ > 0 && number(kSubmitted) >= 0) {
            const auto start = origin_ + number(kSubmitted) + std::max<std::int64_t>(job.wait, 0);
            job.ended = start + std::max<std::int64_t>(job.wall, 0);
            job.submitted = origin_ + number(kSubmitted);
            if (job.wait >= 0) job.started = start;
        }
        const auto status = number(kStatus);
        if (status == 0 || status == 4) job.state = JobState::failed;
        if (status == 1 || status == 3) job.state = JobState::completed;
        if (status == 5) job.state = JobState::cancelled;
        sink(job);
        return {};
    }

private:
    [[nodiscard]] std::int64_t number(SwfField field) const {
        return field < cells_.size() ? whole_part_of(cells_[field]).value_or(-1) : -1;
    }
    [[nodiscard]] std::string_view label(SwfField field) const {
        return field < cells_.size() && !cells_[field].starts_with('-') ? cells_[field] : "";
    }
    [[nodiscard]] bool is_sound() const {
        const auto is_number = [](std::string_view cell) { return whole_part_of(cell).has_value(); };
        return cells_.size() > kUser && std::all_of(cells_.begin(), cells_.begin() + kUser, is_number);
    }

    std::vector<std::string_view> cells_;
    Moment origin_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> make_swf_reader() { return std::make_unique<SwfReader>(); }

}  // namespace ferry
