// Which of the cells in a row of `sacct --parsable2` is which.
#pragma once

#include <array>

#include "util/named_enum.hpp"
#include "util/text.hpp"

namespace ferry {

enum class SacctColumn : std::uint8_t {
    id,
    raw_id,
    name,
    cluster,
    user,
    group,
    account,
    partition,
    state,
    submit,
    start,
    end,
    elapsed,
    raw_elapsed,
    cpus,
    allocated_cpus,
    allocated,
    gres,
    nodes,
    memory_asked,
    total_cpu,
    user_cpu,
    system_cpu,
    max_rss,
    tasks,
    used,
};
constexpr auto names_of(SacctColumn /*unused*/) {
    return name_list("jobid", "jobidraw", "jobname", "cluster", "user", "group", "account", "partition", "state",
                     "submit", "start", "end", "elapsed", "elapsedraw", "ncpus", "alloccpus", "alloctres", "allocgres",
                     "nnodes", "reqmem", "totalcpu", "usercpu", "systemcpu", "maxrss", "ntasks", "tresusageintot");
}

class SacctLayout {
public:
    // Throws if the columns that counting needs are not among the names.
    SacctLayout(const Strings& names, char separator);
    static SacctLayout of_xdmod();
    // Nothing unless the line is a header.
    static std::optional<SacctLayout> of_header(std::string_view line);

    // As sacct prints it. One that a spreadsheet or R has saved has quotes or padding, and no stray separators.
    [[nodiscard]] bool is_raw() const { return is_raw_; }
    [[nodiscard]] char separator() const { return separator_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    // How many cells a row must have to be counted.
    [[nodiscard]] std::size_t least_width() const { return least_width_; }
    [[nodiscard]] bool has(SacctColumn column) const { return place_of(column) != kAbsent; }
    [[nodiscard]] std::size_t place_of(SacctColumn column) const { return places_[static_cast<std::size_t>(column)]; }
    [[nodiscard]] std::optional<SacctColumn> column_at(std::size_t place) const { return columns_[place]; }
    // The columns of users' own text, which may hold the separator.
    [[nodiscard]] const std::vector<std::size_t>& free_places() const { return free_places_; }

private:
    static constexpr std::size_t kAbsent = SIZE_MAX;

    char separator_;
    bool is_raw_ = true;
    std::size_t width_;
    std::size_t least_width_ = 0;
    std::array<std::size_t, names_of(SacctColumn{}).size()> places_{};
    std::vector<std::optional<SacctColumn>> columns_;
    std::vector<std::size_t> free_places_;
};

}  // namespace ferry
