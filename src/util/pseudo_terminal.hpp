// For a program that will not work without a terminal, when there is none.
#pragma once

#include "util/environment.hpp"

namespace ferry {

// Passes this process's input to it, and its output back with plain line ends. Lines that begin with `own_words`
// go to standard error. Gives its status.
int run_on_pseudo_terminal(const Strings& words, const Environment& environment, std::string_view own_words);

}  // namespace ferry
