#include "plan/sampling.hpp"

#include <set>

#include <algorithm>
#include <cmath>
#include "plan/tunables.hpp"

namespace ferry {
namespace {

constexpr double kGoldenShare = 0.6180339887;  // its multiples spread evenly, and in step with no axis

// Axes are independent, so each is searched alone. A task's offset is the sum of its rows' offsets.
struct Column {
    std::size_t axis = 0;
    bool has_files = false;
    TaskId lowest = 0;
    TaskId highest = 0;
};

using Amount = std::function<std::optional<double>(TaskId offset)>;

// Looks at every `step`th row.
std::optional<Column> survey_column(const Axis& axis, TaskId stride, std::uint32_t step, const Amount& amount_at) {
    Column column;
    std::optional<std::pair<double, double>> ends;
    for (std::uint32_t row = 0; row < axis.size; row += step) {
        const auto amount = amount_at(row * stride);
        if (!amount || !std::isfinite(*amount)) continue;
        if (!ends || *amount < ends->first) column.lowest = row * stride;
        if (!ends || *amount >= ends->second) column.highest = row * stride;
        ends = {std::min(*amount, ends ? ends->first : *amount), std::max(*amount, ends ? ends->second : *amount)};
    }
    return ends ? std::optional(column) : std::nullopt;
}

// Those with files come first.
std::vector<Column> survey_columns(const Spec& spec, Parameters& parameters, const InputSize& size_of) {
    std::vector<Column> columns;
    TaskId stride = spec.tasks;
    std::size_t place = 0;
    for (std::size_t index = 0; index < spec.axes.size(); ++index) {
        const auto& axis = spec.axes[index];
        stride /= axis.size;
        for (const auto end = place + axis.names.size(); place < end; ++place) {
            if (axis.size < 2 || axis.holds_commands) continue;
            const Amount size = [&](TaskId offset) { return size_of(offset + 1, place); };
            const Amount number = [&](TaskId offset) {
                return to_number<double>(trim(parameters.of(offset + 1)[place]));
            };
            const bool has_files = size(0) || size(axis.size / 2 * stride) || size((axis.size - 1) * stride);
            if (const auto found = has_files ? survey_column(axis, stride, 1, size) : std::nullopt)
                columns.push_back({index, true, found->lowest, found->highest});
            if (const auto found = survey_column(axis, stride, axis.numbers ? axis.size - 1 : 1, number))
                columns.push_back({index, false, found->lowest, found->highest});
        }
    }
    std::ranges::stable_sort(columns, std::greater<>(), &Column::has_files);
    return columns;
}

// With the other axes at the same end.
TaskId task_at_end(const Column& column, const std::vector<Column>& all, TaskId Column::* end) {
    std::set<std::size_t> settled{column.axis};
    auto task = 1 + column.*end;
    for (const auto& other : all) task += settled.insert(other.axis).second ? other.*end : 0;
    return task;
}

}  // namespace

std::vector<Sample> choose_samples(const Spec& spec, Parameters& parameters, const InputSize& size_of, unsigned count) {
    std::vector<Sample> samples;
    std::set<TaskId> taken;
    const auto add = [&](TaskId task, Pick pick) {
        if (taken.insert(task).second) samples.push_back({task, parameters.of(task), pick});
    };
    const auto columns = survey_columns(spec, parameters, size_of);
    for (const auto& column : columns) {
        // The smallest goes first, so that something is known even if the largest takes all the time.
        if (count != 1)
            add(task_at_end(column, columns, &Column::lowest), column.has_files ? Pick::smallest_input : Pick::lowest);
        add(task_at_end(column, columns, &Column::highest), column.has_files ? Pick::largest_input : Pick::highest);
    }
    if (count == 0) {
        count =
            std::clamp(static_cast<unsigned>(samples.size()) + 2, tunable::kUsualSamples, tunable::kMostUsualSamples);
    }
    count = std::min(count, spec.tasks);
    if (columns.empty()) {
        for (const auto task : {TaskId{1}, spec.tasks}) add(task, Pick::spread);
    }
    for (double share = 0.5; samples.size() < count; share = std::fmod(share + kGoldenShare, 1)) {
        add(1 + static_cast<TaskId>(share * spec.tasks), Pick::spread);
    }
    samples.resize(count);
    return samples;
}

}  // namespace ferry
