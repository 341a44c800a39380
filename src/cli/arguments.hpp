// A command's options and operands.
#pragma once

#include <optional>

#include "model/terms.hpp"

namespace ferry {

struct OptionSpec {
    std::string name;
    bool takes_value = false;
    char letter = 0;
    std::string_view choices = {};  // between spaces; empty for any value
};

struct Arguments {
    std::vector<std::pair<std::string, std::string>> options;  // in order, by long name
    Strings operands;
    Strings after_dashes;

    [[nodiscard]] bool has(std::string_view name) const { return value(name).has_value(); }
    // The last one given.
    [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
    [[nodiscard]] Strings values(std::string_view name) const;
    // The options that are also settings, checked.
    [[nodiscard]] Choices choices() const;
};

// Options may stand anywhere before `--`. Throws for one that is unknown or abbreviated.
Arguments parse_arguments(const std::string& command, const Strings& words, const std::vector<OptionSpec>& specs);
std::vector<OptionSpec> setting_options();

}  // namespace ferry
