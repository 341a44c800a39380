// What the readers of accounting logs have in common. Each takes one line at a time, and keeps no line.
#pragma once

#include <functional>
#include <memory>

#include "model/job.hpp"
#include "scheduler/replies.hpp"
#include "usage/zone.hpp"
#include "util/text.hpp"

namespace ferry {

enum class LogFormat : std::uint8_t { slurm, pbs, gridengine, lsf, swf };
constexpr auto names_of(LogFormat /*unused*/) { return name_list("slurm", "pbs", "gridengine", "lsf", "swf"); }

// One attempt of one job. What a log does not tell is empty, or 0, or below 0 where 0 is a measure.
struct EndedJob {
    std::string_view id;
    std::int64_t element = -1;  // where it is no part of the id: 0 for a job that is no array
    std::string_view name;
    std::string_view cluster;
    std::string_view user;
    std::string_view group;
    std::string_view account;
    std::string_view queue;
    Moment submitted = 0;
    Moment started = 0;
    Moment ended = 0;
    Moment ended_as_written = 0;  // if the log has readings, and no moments
    std::int64_t wait = -1;
    std::int64_t wall = 0;
    std::int64_t cores = 0;
    std::int64_t gpus = 0;
    Seconds cpu_seconds = -1;
    Bytes memory_asked = 0;
    Bytes memory_used = 0;
    std::optional<JobState> state;
    bool is_cut = false;            // its line may have broken off
    std::uint64_t distinction = 0;  // for a log in which ids and dates may not tell jobs apart
};

// What it is given lasts only for the call.
using JobSink = std::function<void(const EndedJob&)>;

struct ReaderOrders {
    Zone zone;
    Strings columns;           // of sacct's rows
    bool skips_parts = false;  // Grid Engine's records of the single tasks of a parallel job
};

class RecordReader {
public:
    virtual ~RecordReader() = default;
    // Whether a log with this line in it is surely of this format. Throws if it is, and cannot be used.
    virtual bool recognises(std::string_view line) = 0;
    // Why the line cannot be read; empty if it can, whether or not it counts.
    // A line that lacks its newline may still be being written, so its last value is not trusted.
    virtual std::string_view read(std::string_view line, bool has_newline, const JobSink& sink) = 0;
    // Gives what it has held back.
    virtual void finish(const JobSink& /*sink*/) {}
    // Whether another dump begins here, which may overlap the one before.
    virtual bool starts_anew(std::string_view /*line*/) { return false; }
    // Whether a newline in a user's text may have broken the record here. Lines are then joined to it, up to one that
    // begins a record.
    [[nodiscard]] virtual bool may_go_on(std::string_view /*text*/) const { return false; }
    virtual bool begins_record(std::string_view /*line*/) { return true; }
    // What the user should know of the log as a whole.
    [[nodiscard]] virtual Strings remarks() const { return {}; }
};

constexpr std::string_view kCutOff = "it is cut off";

std::unique_ptr<RecordReader> make_sacct_reader(const ReaderOrders& orders);
std::unique_ptr<RecordReader> make_pbs_reader(const ReaderOrders& orders);
std::unique_ptr<RecordReader> make_gridengine_reader(const ReaderOrders& orders);
std::unique_ptr<RecordReader> make_lsf_reader();
std::unique_ptr<RecordReader> make_swf_reader();

// Like `split`, into a list that is used again.
void split_into(std::vector<std::string_view>& cells, std::string_view line, char separator);
// The whole part of a decimal number that is not absurdly large.
std::optional<std::int64_t> whole_part_of(std::string_view text);

}  // namespace ferry
