// What a program is started in: its variables, and perhaps a container.
#pragma once

#include "software/memory.hpp"
#include "util/process.hpp"

namespace ferry {

struct Surroundings {
    Environment environment;
    Strings wrapper;  // goes before every command

    // The command ends if ferry does, and has no input but its own, so no prompt can wait for an answer.
    [[nodiscard]] CommandResult run(Command command) const;
    // On this machine, not in the container.
    [[nodiscard]] bool has_program(const std::string& name, const std::string& folder = "/") const;
    // The file that stands for its R: Rscript, or the image. Nothing if there is none.
    [[nodiscard]] std::optional<std::string> source_of_r() const;
};

struct Change {
    std::optional<Environment> environment;  // nothing if it failed
    std::string complaint;
    bool stalled = false;
};

// The variables that one of the embedded bash scripts leaves behind.
Change environment_after(std::string_view script, const Strings& arguments, const Environment& environment,
                         Seconds patience);

struct RProgram {
    std::string name;  // of its folder in r/
    Records request;
    Strings options{"--vanilla", "--default-packages=NULL"};
    std::string folder;
    Seconds timeout = 5 * kMinute;

    [[nodiscard]] std::string text() const;
};

// With `failure` and R's last words if it did not end well. Each has `r_version`, of the R that ran it.
Records run_r(const RProgram& program, const Surroundings& surroundings, const Memory& memory);

void prepend_to_path(Environment& environment, const std::string& folder);

}  // namespace ferry
