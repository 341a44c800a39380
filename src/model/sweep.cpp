#include "model/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "util/error.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMaxDigits = 18;  // so that the difference of two numbers fits in 64 bits

struct Decimal {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
};

std::optional<Decimal> to_decimal(std::string_view text) {
    Decimal number;
    number.negative = text.starts_with('-');
    if (number.negative) text.remove_prefix(1);
    const auto point = text.find('.');
    number.whole = text.substr(0, point);
    if (point != std::string_view::npos) number.fraction = text.substr(point + 1);
    if (!all_digits(number.whole) || (point != std::string_view::npos && !all_digits(number.fraction))) return {};
    return number;
}

std::int64_t scaled(const Decimal& number, std::size_t decimals) {
    auto digits = std::string(number.whole) + std::string(number.fraction);
    digits.append(decimals - number.fraction.size(), '0');
    if (digits.size() > kMaxDigits) throw bad_input("a range's numbers may have at most 18 digits");
    const auto value = to_number<std::int64_t>(digits).value_or(0);
    return number.negative ? -value : value;
}

std::size_t padding_of(const Decimal& number) {
    return number.whole.size() > 1 && number.whole[0] == '0' ? number.whole.size() : 0;
}

Error too_many_tasks() {
    return bad_input(fmt::format("that is over {} tasks, the most that one run can hold", with_commas(kMaxTasks)),
                     "let each task do more, or split the sweep into several runs");
}

void check_name(const std::string& name) {
    const auto unusable = [](unsigned char c) { return c < ' ' || c == '=' || c == '{' || c == '}'; };
    if (name.empty() || std::ranges::any_of(name, unusable)) {
        throw bad_input(in_quotes(name) + " cannot name a parameter", "a name without =, braces or line breaks");
    }
    if (name == "task") {
        throw bad_input("a parameter cannot be named 'task': {task} is the task's number", "another name");
    }
}

}  // namespace

std::optional<Axis> parse_number_range(std::string_view text) {
    const auto dots = text.find("..");
    if (dots == std::string_view::npos) return {};
    const auto rest = text.substr(dots + 2);
    const auto colon = rest.find(':');
    const auto from = to_decimal(text.substr(0, dots));
    const auto to = to_decimal(rest.substr(0, colon));
    if (!from || !to) return {};
    const bool has_step = colon != std::string_view::npos;
    const auto by = to_decimal(has_step ? rest.substr(colon + 1) : "1");
    if (!by) throw bad_input("the step of " + in_quotes(text) + " is not a number", "FIRST..LAST:STEP, as in 0..100:5");

    const auto decimals = std::max({from->fraction.size(), to->fraction.size(), by->fraction.size()});
    const auto first = scaled(*from, decimals);
    const auto distance = scaled(*to, decimals) - first;
    const auto stride = std::abs(scaled(*by, decimals));
    if (stride == 0) throw bad_input("the step of " + in_quotes(text) + " is 0", "a step above 0, as in 0..100:5");
    if (by->negative && distance > 0) {
        throw bad_input(in_quotes(text) + " goes up, but its step goes down", "drop the minus, or swap the ends");
    }
    const auto size = std::abs(distance) / stride + 1;
    if (size > kMaxTasks) throw too_many_tasks();
    if (size == 1 && distance != 0 && !has_step) {
        throw bad_input(in_quotes(text) + " needs a step, since its ends are less than 1 apart",
                        std::string(text) + ":0.1");
    }
    return Axis{.size = static_cast<std::uint32_t>(size),
                .numbers = NumberRange{first, distance < 0 ? -stride : stride, static_cast<unsigned>(decimals),
                                       static_cast<unsigned>(std::max(padding_of(*from), padding_of(*to)))}};
}

std::string number_at(const NumberRange& range, std::uint32_t position) {
    const auto value = range.first + range.step * position;
    auto digits = std::to_string(std::abs(value));
    const std::size_t least = std::max(range.width, 1U) + range.decimals;
    if (digits.size() < least) digits.insert(0, least - digits.size(), '0');
    if (range.decimals > 0) digits.insert(digits.size() - range.decimals, ".");
    return value < 0 ? "-" + digits : digits;
}

Strings split_list(std::string_view text) {
    Strings values(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text.substr(i).starts_with("\\,")) {
            values.back() += text[++i];
        } else if (text[i] == ',') {
            values.emplace_back();
        } else {
            values.back() += text[i];
        }
    }
    return values;
}

void Sweep::open_axis(Strings names, bool holds_commands) {
    axes.push_back({.names = std::move(names), .blocks = {rows.size()}, .holds_commands = holds_commands});
}

void Sweep::add_row(const Strings& cells) {
    auto& axis = axes.back();
    if (axis.size == kMaxTasks) throw too_many_tasks();
    if (axis.size++ % Axis::kRowsPerBlock == 0) axis.blocks.emplace_back();
    for (const auto& cell : cells) rows.append(cell).push_back('\0');
    axis.blocks.back() = rows.size();
}

TaskId Sweep::checked_size() const {
    std::set<std::string> seen;
    for (const auto& name : parameter_names(axes)) {
        check_name(name);
        if (!seen.insert(name).second) {
            throw bad_input("there are two parameters named " + in_quotes(name), "rename one of them");
        }
    }
    std::uint64_t size = 1;
    for (const auto& axis : axes) {
        size *= axis.size;
        if (size > kMaxTasks) throw too_many_tasks();
    }
    return static_cast<TaskId>(size);
}

Strings parameter_names(const std::vector<Axis>& axes) {
    Strings names;
    for (const auto& axis : axes) names.insert(names.end(), axis.names.begin(), axis.names.end());
    return names;
}

Parameters::Parameters(std::vector<Axis> axes, RowSource rows, std::vector<Sample> samples)
    : axes_(std::move(axes)),
      rows_(std::move(rows)),
      samples_(std::move(samples)),
      names_(parameter_names(axes_)),
      values_(names_.size()),
      blocks_(axes_.size()) {}

const Strings& Parameters::of(TaskId task) {
    if (!samples_.empty()) return samples_.at(task - 1).values;
    auto rest = task - 1;
    auto column = values_.size();
    for (auto index = axes_.size(); index-- > 0;) {
        const auto& axis = axes_[index];
        const auto row = rest % axis.size;
        rest /= axis.size;
        column -= axis.names.size();
        if (axis.numbers) {
            values_[column] = number_at(*axis.numbers, row);
            continue;
        }
        const auto& cells = cells_around(index, row);
        const auto start = row % Axis::kRowsPerBlock * axis.names.size();
        for (std::size_t i = 0; i < axis.names.size(); ++i) values_[column + i] = cells.at(start + i);
    }
    return values_;
}

const Strings& Parameters::cells_around(std::size_t axis, std::uint32_t row) {
    auto& block = blocks_[axis];
    const auto number = row / Axis::kRowsPerBlock;
    if (block.number == number) return block.cells;
    const auto start = axes_[axis].blocks.at(number);
    const auto length = axes_[axis].blocks.at(number + 1) - start;
    const auto bytes = rows_(start, length);
    if (bytes.size() != length) throw Error(Blame::system, "the run's table of parameters is cut short");
    const auto cells = split(bytes, '\0');
    block = {number, Strings(cells.begin(), cells.end())};
    return block.cells;
}

}  // namespace ferry
