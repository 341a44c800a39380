// Which few tasks of a sweep say the most about all of them.
#pragma once

#include "model/sweep.hpp"

namespace ferry {

// The size of the input that one of a task's parameters names, if it names one.
using InputSize = std::function<std::optional<Bytes>(TaskId task, std::size_t column)>;

// The extremes of its files and of its numbers, then tasks from all over. With a `count` of 0, as many as that takes.
std::vector<Sample> choose_samples(const Spec& spec, Parameters& parameters, const InputSize& size_of, unsigned count);

}  // namespace ferry
