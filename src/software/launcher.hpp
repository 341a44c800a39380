// What starts a script: its interpreter, by --with, the file's #! line or its ending. See docs/launchers.md.
#pragma once

#include <functional>

#include "model/terms.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"

namespace ferry {

struct ScriptFile {
    std::string path;  // on the machine that read it
    Blob content;      // its start, or all of it
    bool executable = false;
    void fields(auto& visit) { visit("path", path)("content", content)("executable", executable); }
};

struct Launcher {
    std::string name;
    Strings command;
    std::string program;
    Strings endings;
    Strings interpreters;
    Strings aliases;
    Strings modules;
    std::string language;
    Strings prepare;

    [[nodiscard]] bool is_r() const { return language == "r" || language == "rmd"; }
};

class Launchers {
public:
    // The first that fits a script is preferred. Throws if `with` is given and names none.
    Launchers(std::vector<Launcher> all, const std::string& with);

    // Those that could start it, the likeliest first. `head` is the file's start.
    [[nodiscard]] std::vector<Launcher> for_script(const std::string& path, std::string_view head) const;
    // The one of that name, else the one that stands for the program. It may be no more than the program.
    [[nodiscard]] Launcher for_program(const std::string& program, const std::string& name = "") const;
    [[nodiscard]] bool knows_ending(const std::string& word) const;
    [[nodiscard]] bool is_forced() const { return forced_.has_value(); }

private:
    std::vector<Launcher> all_;
    std::optional<Launcher> forced_;
};

// With only its start. Nothing if it is no file.
std::optional<ScriptFile> read_script(const std::string& path);
// Its start, as if it had been saved on Unix.
std::string plain_head(const ScriptFile& script);
Error missing_script(const std::string& word, const std::string& folder);
// In a command such as `Rscript --vanilla fit.R`, the script. Empty if there is none.
std::string script_among(const Strings& words, const Launcher& launcher);

// Whether shell code starts R, and leaves finding it to PATH.
bool counts_on_r(std::string_view code);
bool starts_containers(std::string_view code);

struct Launch {
    Launcher launcher;   // its command goes before the words, and is empty for a program
    std::string script;  // its full path; empty for a program found on PATH
    std::string head;    // the script's start
};

struct ProgramFinder {
    std::function<bool(const std::string& program)> is_there;
    // Also looks in modules.
    std::function<bool(const Launcher&)> provide;
    std::function<Error(const Launcher&)> why_missing;
};

// Throws, with advice, if `word` names nothing that could run in `folder`. `sent` is a script that will be there.
// `job_shell` is given for a job script, and is empty unless its directives name one.
Launch plan_launch(const std::string& word, const std::string& folder, const Launchers& launchers,
                   const ProgramFinder& finder, const std::optional<ScriptFile>& sent = {},
                   const std::optional<std::string>& job_shell = {});

}  // namespace ferry
