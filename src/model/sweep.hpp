// A sweep's parameters: building its axes, and finding one task's values without expanding the rest.
#pragma once

#include <functional>

#include "model/spec.hpp"

namespace ferry {

// `1..38`, `0..20000:10`, `0.1..2.5:0.1`, `001..100`. Nothing if the text is no range; throws if it is a bad one.
std::optional<Axis> parse_number_range(std::string_view text);
std::string number_at(const NumberRange& range, std::uint32_t position);
// `a,b\,c` is "a" and "b,c".
Strings split_list(std::string_view text);

struct Sweep {
    std::vector<Axis> axes;
    std::string rows;  // cells, each ended by a NUL

    // Starts an axis that `add_row` fills.
    void open_axis(Strings names, bool holds_commands = false);
    void add_row(const Strings& cells);
    // Throws for a name that is unusable or used twice, and for too many tasks.
    [[nodiscard]] TaskId checked_size() const;
};

Strings parameter_names(const std::vector<Axis>& axes);

class Parameters {
public:
    using RowSource = std::function<std::string(std::uint64_t offset, std::size_t length)>;
    Parameters(std::vector<Axis> axes, RowSource rows, std::vector<Sample> samples = {});

    [[nodiscard]] const Strings& names() const { return names_; }
    // In the order of `names`. The last axis varies fastest.
    const Strings& of(TaskId task);

private:
    struct Block {
        std::optional<std::uint32_t> number;
        Strings cells;
    };
    const Strings& cells_around(std::size_t axis, std::uint32_t row);

    std::vector<Axis> axes_;
    RowSource rows_;
    std::vector<Sample> samples_;  // if there are any, they are the tasks
    Strings names_;
    Strings values_;
    std::vector<Block> blocks_;
};

}  // namespace ferry
