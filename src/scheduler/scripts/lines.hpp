// Finds the lines of a script that are directives, and the options on each.
#pragma once

#include "scheduler/scripts/asked.hpp"

namespace ferry::scripts {

struct Syntax {
    std::string_view kind;
    std::string_view prefix;
    Rest (*read)(const RawOption&, Asked&);
    std::string_view flags;  // that `read` knows, and that take no value
    bool may_be_indented = false;
    bool reads_on = false;     // past the first command
    bool starts_home = false;  // unless the script says otherwise
    bool joins = false;        // errors and output, unless both are named
};

struct Line {
    const Syntax* syntax = nullptr;
    std::size_t number = 0;
    std::string_view text;
    bool is_late = false;
    bool counts = false;  // to its own scheduler
};

std::vector<Line> directive_lines(std::string_view text);
// A script may speak to several schedulers. Null if it speaks to none.
const Syntax* chosen_syntax(const std::vector<Line>& lines, const std::string& target);
// These throw Unreadable.
std::vector<RawOption> options_on(const Line& line);
// For an option that its dialect's reader knows.
void check_words(const RawOption& option, const Syntax& syntax);

}  // namespace ferry::scripts
