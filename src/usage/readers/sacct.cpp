// The rows of `sacct --parsable2`. A job's steps follow it, and only they tell its memory.
#include <algorithm>

#include "scheduler/slurm/replies.hpp"
#include "usage/readers/reader.hpp"
#include "usage/readers/sacct_cells.hpp"
#include "util/csv.hpp"
#include "util/error.hpp"

namespace ferry {
namespace {

using enum SacctColumn;

struct SacctDate {
    Moment moment = 0;
    Moment reading = 0;
};

// Large counts are printed as `1.50K`.
std::optional<std::int64_t> count_of(std::string_view text) {
    if (const auto plain = to_number<std::uint32_t>(text)) return *plain;
    return read_size(text);
}

// `gres/gpu=2`, or else the sum over types, as in `gres/gpu:a100=2`; in old releases `gpu:2`.
std::int64_t gpus_among(std::string_view resources) {
    if (!contains(resources, "gpu")) return 0;
    if (const auto all = listed_value(resources, "gres/gpu"); !all.empty()) return count_of(all).value_or(0);
    std::int64_t count = 0;
    for (const auto resource : split(resources, ',')) {
        if (starts_with_any(resource, {"gres/gpu:", "gpu:"}))
            count += count_in(resource.substr(resource.find_last_of(":=") + 1));
    }
    return count;
}

class SacctReader final : public RecordReader {
public:
    explicit SacctReader(const ReaderOrders& orders)
        : zone_(orders.zone),
          layout_(orders.columns.empty() ? SacctLayout::of_xdmod() : SacctLayout(orders.columns, '|')),
          is_told_(!orders.columns.empty()) {}

    bool recognises(std::string_view line) override {
        if (SacctLayout::of_header(line)) return true;
        cut(line);
        return is_sound() &&
               (is_told_ || (cell(submit).size() > 8 && date_in(cell(submit), 0) && date_in(cell(end), 0)));
    }

    bool starts_anew(std::string_view line) override {
        if (is_job_id(line) || !contains_any(line, {"JobI", "Jobi", "jobi", "JOBI"})) return false;
        try {
            const auto layout = SacctLayout::of_header(line);
            if (layout) std::tie(layout_, has_trailing_separator_) = std::pair(*layout, false);
            return layout.has_value();
        } catch (const Error&) {
            return false;  // it is only a line that cannot be read
        }
    }

    [[nodiscard]] bool may_go_on(std::string_view text) const override { return may_break_off(text, layout_); }

    bool begins_record(std::string_view line) override {
        cut(line);
        return is_sound() || contains(line, "JobID" + std::string(1, layout_.separator()));
    }

    [[nodiscard]] Strings remarks() const override {
        Strings found;
        if (!layout_.has(cpus) && !layout_.has(allocated) && !layout_.has(allocated_cpus))
            found.emplace_back("it has no column NCPUS or AllocTRES, so its jobs have no core-hours");
        if (!layout_.has(end) && !layout_.has(start))
            found.emplace_back("it has no column End, so its jobs have no date");
        if (!layout_.has(user)) found.emplace_back("it has no column User");
        if (has_steps_ && !has_jobs_)
            found.emplace_back("every JobID has a dot, and so is a step's, which does not count");
        return found;
    }

    std::string_view read(std::string_view line, bool has_newline, const JobSink& sink) override {
        if (line.starts_with('#')) return {};
        cut(line);
        if (!has_newline && cells_.size() < layout_.width()) cells_.pop_back();
        if (cells_.size() < layout_.least_width()) return has_newline ? "it has too few columns" : kCutOff;
        const auto id_text = job_id();
        if (!is_job_id(id_text)) return "its JobID is no job's id";
        if (const auto dot = id_text.find('.'); dot != std::string_view::npos) {
            has_steps_ = true;
            if (is_held_ && id_text.substr(0, dot) == held_.id) add_step();
            return {};
        }
        finish(sink);
        has_jobs_ = true;
        keep_text(line);
        return read_job();
    }

    void finish(const JobSink& sink) override {
        if (std::exchange(is_held_, false)) sink(held_);
    }

private:
    [[nodiscard]] std::string_view cell(SacctColumn column) const {
        const auto place = layout_.place_of(column);
        return place < cells_.size() ? cells_[place] : std::string_view();
    }

    [[nodiscard]] std::string_view job_id() const { return cell(layout_.has(id) ? id : raw_id); }

    [[nodiscard]] bool is_sound() const { return is_sound(elapsed_time()); }

    [[nodiscard]] bool is_sound(std::optional<std::int64_t> wall) const {
        return cells_.size() >= layout_.least_width() && is_job_id(job_id()) && is_state_word(cell(state)) &&
               (wall || !has_elapsed());
    }

    void cut(std::string_view line) {
        if (!layout_.is_raw()) return cut_quoted(line);
        split_into(cells_, line, '|');
        if (cells_.size() == layout_.width()) has_trailing_separator_ = false;
        if (cells_.size() > layout_.width() && cells_.back().empty() && has_trailing_separator_) cells_.pop_back();
        if (cells_.size() > layout_.width()) realign(cells_, layout_);
    }

    // The next line will take this one's place.
    void keep_text(std::string_view line) {
        if (!layout_.is_raw()) return kept_cells_.swap(quoted_.cells);
        kept_ = line;
        for (auto& one : cells_) one = {kept_.data() + (one.data() - line.data()), one.size()};
    }

    void cut_quoted(std::string_view line) {
        try {
            CsvReader(line, layout_.separator(), "").next(quoted_);
        } catch (const Error&) {
            quoted_.cells.assign(1, "");
        }
        cells_.assign(quoted_.cells.begin(), quoted_.cells.end());
    }

    [[nodiscard]] bool has_elapsed() const { return layout_.has(elapsed) || layout_.has(raw_elapsed); }

    [[nodiscard]] std::optional<std::int64_t> elapsed_time() const {
        if (!layout_.has(elapsed)) return to_number<std::uint32_t>(cell(raw_elapsed));
        const auto span = slurm::read_time(cell(elapsed));
        return span ? std::optional(static_cast<std::int64_t>(*span)) : std::nullopt;
    }

    // `2025-03-01T12:00:00`, perhaps with an offset, or seconds since 1970. Zeros if there was none.
    std::optional<SacctDate> date_in(std::string_view text, Moment near) {
        if (text.empty() || text == "Unknown" || text == "None") return SacctDate();
        if (text.size() < 19 || text[4] != '-' || text[7] != '-') {
            const auto moment = to_number<std::uint32_t>(text);
            return moment ? std::optional(SacctDate{*moment, zone_.reading_of(*moment)}) : std::nullopt;
        }
        const auto number = [&](std::size_t at) { return two_digits(text, at); };
        if (text.substr(0, last_date_.size()) != std::string_view(last_date_.data(), last_date_.size())) {
            text.copy(last_date_.data(), last_date_.size());
            last_day_ = day_numbered(static_cast<int>(100 * number(0) + number(2)), number(5), number(8));
        }
        const auto day = last_day_;
        const auto time = time_of_day(text.substr(11, 8));
        if (!day || !time) return {};
        const auto reading = *day * kSecondsADay + *time;
        if (text.size() == 19) return SacctDate{zone_.moment_of(reading, near), reading};
        if (text.substr(19) != "Z" && (text.size() < 24 || !contains("+-", text.substr(19, 1)))) return {};
        const Moment offset = text[19] == 'Z' ? 0 : number(20) * 3600 + number(text.size() - 2) * 60;
        return SacctDate{text[19] == '-' ? reading + offset : reading - offset, reading};
    }

    std::string_view read_job() {
        const auto wall = elapsed_time();
        if (!is_sound(wall)) return "its State or Elapsed is not one, so its columns are not as they were named";
        const auto ending = slurm::read_state(cell(state));
        if (!is_final(ending) || cell(end) == "Unknown") return {};
        auto& job = held_ = {.id = job_id(),
                             .name = cell(name),
                             .cluster = cell(cluster),
                             .user = cell(user),
                             .group = cell(group),
                             .account = cell(account),
                             .queue = cell(partition),
                             .wall = wall.value_or(0),
                             .state = ending};
        job.submitted = date_in(cell(submit), 0).value_or(SacctDate()).moment;
        const auto first = date_in(cell(start), 0).value_or(SacctDate());
        job.started = first.moment;
        auto last = date_in(cell(end), job.started + job.wall);
        // When clocks go back a reading comes twice, and the job's length tells which is meant.
        if (last && job.started > 0 && last->moment != job.started + job.wall) {
            job.started = date_in(cell(start), std::max(last->moment - job.wall, job.submitted)).value_or(first).moment;
            last = date_in(cell(end), job.started + job.wall);
        }
        if (!last) return "its End is not a date such as 2025-03-01T12:00:00";
        std::tie(job.ended, job.ended_as_written) = std::pair(last->moment, last->reading);
        if (!layout_.has(end) && job.started > 0) job.ended = job.started + job.wall;
        if (!has_elapsed() && job.started > 0) job.wall = job.ended - job.started;
        // A job that was cancelled in the queue may have its end for a start.
        if (job.wall == 0 && ending == JobState::cancelled) job.started = 0;
        if (!read_resources(job)) return "its NCPUS is not a number";
        is_held_ = true;
        return {};
    }

    bool read_resources(EndedJob& job) const {
        const auto resources = cell(allocated);
        auto cores = cell(cpus).empty() ? listed_value(resources, "cpu") : cell(cpus);
        if (cores.empty()) cores = cell(allocated_cpus);
        const auto count = cores.empty() ? 0 : count_of(cores);
        job.cores = count.value_or(0);
        job.gpus = std::max(gpus_among(resources), gpus_among(cell(gres)));
        job.memory_asked = read_size(listed_value(resources, "mem"), kMiB).value_or(0);
        // Old releases add `c` for each core, or `n` for each node.
        if (const auto asked = cell(memory_asked); job.memory_asked == 0 && !asked.empty()) {
            const auto nodes = std::max<std::int64_t>(count_of(cell(SacctColumn::nodes)).value_or(1), 1);
            const auto times = asked.back() == 'c' ? job.cores : asked.back() == 'n' ? nodes : 1;
            job.memory_asked = read_size(asked.substr(0, asked.find_first_of("cn")), kMiB).value_or(0) * times;
        }
        job.memory_used = memory_used();
        const auto span = [&](SacctColumn column) {
            return cell(column).empty() ? 0 : slurm::read_time(cell(column)).value_or(0);
        };
        // With --allocations, or with no sampling, it is printed as 0.
        const auto cpu = layout_.has(total_cpu) ? span(total_cpu) : span(user_cpu) + span(system_cpu);
        job.cpu_seconds = cpu > 0 ? cpu : -1;
        return count.has_value();
    }

    [[nodiscard]] Bytes memory_used() const {
        if (!cell(used).empty()) return read_size(listed_value(cell(used), "mem")).value_or(0);
        if (cell(max_rss).empty()) return 0;
        return read_size(cell(max_rss)).value_or(0) * std::max<std::int64_t>(count_of(cell(tasks)).value_or(1), 1);
    }

    void add_step() { held_.memory_used = std::max(held_.memory_used, memory_used()); }

    Zone zone_;
    SacctLayout layout_;
    bool is_told_;
    bool has_trailing_separator_ = true;  // as from `sacct -p`, until a header or a row shows otherwise
    std::array<char, 10> last_date_{};    // most dates are the same as the one before
    std::optional<DayNumber> last_day_;
    bool has_jobs_ = false;
    bool has_steps_ = false;
    std::vector<std::string_view> cells_;
    TableRow quoted_;
    EndedJob held_;
    bool is_held_ = false;
    std::string kept_;  // these two have the text of the job that is held
    Strings kept_cells_;
};

}  // namespace

std::unique_ptr<RecordReader> make_sacct_reader(const ReaderOrders& orders) {
    return std::make_unique<SacctReader>(orders);
}

}  // namespace ferry
