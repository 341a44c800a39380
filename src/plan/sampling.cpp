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

std::optional<Column> survey_column(const Axis& axis, TaskId stride, const std::function<std::string(TaskId)>& value_at,
                                    const FileSize& size_of) {
    if (axis.size < 2 || axis.holds_commands) return {};
    Column column{.has_files = !axis.numbers && size_of(value_at(0)).has_value()};
    std::optional<std::pair<double, double>> ends;
    for (std::uint32_t row = 0; row < axis.size; row += axis.numbers ? axis.size - 1 : 1) {
        const auto value = value_at(row * stride);
        const auto amount = column.has_files ? std::optional<double>(size_of(value)) : to_number<double>(trim(value));
        if (!amount || !std::isfinite(*amount)) continue;
        if (!ends || *amount < ends->first) column.lowest = row * stride;
        if (!ends || *amount >= ends->second) column.highest = row * stride;
        ends = {std::min(*amount, ends ? ends->first : *amount), std::max(*amount, ends ? ends->second : *amount)};
    }
    return ends ? std::optional(column) : std::nullopt;
}

// Those with files come first.
std::vector<Column> survey_columns(const Spec& spec, Parameters& parameters, const FileSize& size_of) {
    std::vector<Column> columns;
    TaskId stride = spec.tasks;
    std::size_t place = 0;
    for (std::size_t index = 0; index < spec.axes.size(); ++index) {
        const auto& axis = spec.axes[index];
        stride /= axis.size;
        for (const auto end = place + axis.names.size(); place < end; ++place) {
            const auto value_at = [&](TaskId offset) { return parameters.of(offset + 1)[place]; };
            if (const auto column = survey_column(axis, stride, value_at, size_of))
                columns.emplace_back(*column).axis = index;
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

std::vector<Sample> choose_samples(const Spec& spec, Parameters& parameters, const FileSize& size_of, unsigned count) {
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
