// What starts a script.
#pragma once

#include "util/environment.hpp"

namespace ferry {

struct Launch {
    Strings launcher;    // words that go before the command, and hold no placeholders
    std::string script;  // the absolute path of the user's file, if the command names one
};

// Throws if `word` is neither a file in `folder` nor a program on the PATH, or if its interpreter is missing.
Launch plan_launch(const std::string& word, const std::string& folder, const Environment& environment);
void require_program(const std::string& name, const std::string& folder, const Environment& environment);
// For lines that each come after these words.
Launch plan_shell_lines(const std::string& folder, const Environment& environment);

}  // namespace ferry
