// The `accounting` file of Grid Engine and Univa, as sge_accounting(5) describes it.
#include <algorithm>

#include "scheduler/gridengine/replies.hpp"
#include "usage/readers/reader.hpp"

namespace ferry {
namespace {

// From 1, as the manual numbers them. The last two are Univa's.
enum Place : std::uint8_t {
    kQueue = 1,
    kGroup = 3,
    kOwner = 4,
    kName = 5,
    kNumber = 6,
    kAccount = 7,
    kSubmitted = 9,
    kStarted = 10,
    kEnded = 11,
    kFailed = 12,
    kStatus = 13,
    kWall = 14,
    kLargestProcess = 17,
    kProject = 32,
    kSlots = 35,
    kTask = 36,
    kCpu = 37,
    kCategory = 40,
    kParallelTask = 42,
    kDeletedBy = 47,
    kMaxRss = 48,
};

// Univa counts milliseconds, and its successors microseconds.
Moment in_seconds(Moment moment) {
    constexpr Moment kFarFuture = 100'000'000'000;
    while (moment > kFarFuture) moment /= 1000;
    return moment;
}

class GridEngineLogReader final : public RecordReader {
public:
    explicit GridEngineLogReader(const ReaderOrders& orders) : skips_parts_(orders.skips_parts) {}

    bool recognises(std::string_view line) override {
        split_into(cells_, line, ':');
        return !line.starts_with('#') && is_sound();
    }

    std::string_view read(std::string_view line, bool has_newline, const JobSink& sink) override {
        if (line.starts_with('#') || line.size() < 2) return {};
        split_into(cells_, line, ':');
        if (!has_newline) cells_.pop_back();
        if (cells_.size() < kSlots) return has_newline ? "it has too few fields" : kCutOff;
        if (!is_sound()) return "its job number, times or slots are not numbers";
        const auto project = cell(kProject);
        EndedJob job{.id = cell(kNumber),
                     .element = number(kTask).value_or(-1),
                     .name = cell(kName),
                     .user = cell(kOwner),
                     .group = cell(kGroup),
                     .account = project != "NONE"         ? project
                                : cell(kAccount) != "sge" ? cell(kAccount)
                                                          : "",
                     .queue = cell(kQueue),
                     .submitted = in_seconds(number(kSubmitted).value_or(0)),
                     .started = in_seconds(number(kStarted).value_or(0)),
                     .ended = in_seconds(number(kEnded).value_or(0)),
                     .wall = number(kWall).value_or(0),
                     .cores = number(kSlots).value_or(0),
                     .cpu_seconds = to_number<double>(cell(kCpu)).value_or(-1)};
        read_requests(job);
        const auto part = cell(kParallelTask);
        const bool is_part = contains(part, ".") && !number(kParallelTask);
        if (is_part && skips_parts_) return {};
        parts_ += is_part ? 1 : 0;
        sink(job);
        return {};
    }

    [[nodiscard]] Strings remarks() const override {
        if (parts_ == 0) return {};
        return {with_commas(parts_) +
                " of its records are of single tasks of parallel jobs, and each counts as a job with all the slots. "
                "After `ferry usage forget CLUSTER`, this leaves them out: awk -F: '$42 == \"NONE\"' FILE | ferry "
                "usage import -"};
    }

private:
    [[nodiscard]] std::string_view cell(Place place) const { return place <= cells_.size() ? cells_[place - 1] : ""; }
    [[nodiscard]] std::optional<std::int64_t> number(Place place) const { return whole_part_of(cell(place)); }

    [[nodiscard]] bool is_sound() const {
        return all_digits(cell(kNumber)) && number(kSubmitted) && number(kEnded) && number(kWall) && number(kSlots);
    }

    // Memory is taken as asked for each slot, and GPUs for the job, as most sites have it.
    void read_requests(EndedJob& job) const {
        const auto asked = [&](std::string_view name) { return listed_value(cell(kCategory), name); };
        for (const auto* name : {"m_mem_free", "mem_free", "h_rss", "h_vmem", "virtual_free"}) {
            if (job.memory_asked == 0) job.memory_asked = gridengine::read_memory(asked(name)).value_or(0) * job.cores;
        }
        for (const auto* name : {"gpu", "gpus", "ngpus", "gpu_card"})
            job.gpus = std::max(job.gpus, whole_part_of(asked(name)).value_or(0));
        const auto amount = [&](Place place) {
            return static_cast<Bytes>(std::max<std::int64_t>(number(place).value_or(0), 0));
        };
        job.memory_used = std::max(amount(kLargestProcess) * kKiB, amount(kMaxRss));
        const auto limit = read_clock(asked("h_rt")).value_or(0);
        job.state = gridengine::ending_by_codes(count_in(cell(kFailed)), count_in(cell(kStatus)), cell(kDeletedBy),
                                                limit, static_cast<Seconds>(job.wall));
    }

    bool skips_parts_;
    std::vector<std::string_view> cells_;
    std::uint64_t parts_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> make_gridengine_reader(const ReaderOrders& orders) {
    return std::make_unique<GridEngineLogReader>(orders);
}

}  // namespace ferry
