// Every command with its options, and the help on each.
#pragma once

#include "cli/arguments.hpp"

namespace ferry {

struct Subcommand {
    std::string name;  // one that begins with _ is for ferry's own use
    int (*run)(const Arguments&);
    std::vector<OptionSpec> options;
};

std::vector<Subcommand> subcommands();

Strings help_topics();
// Throws for an unknown topic.
std::string_view help_on(const std::string& topic);

}  // namespace ferry
