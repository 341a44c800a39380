// What a run is. It is written once, and holds nothing that `resume` may change.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/named_enum.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace ferry {

using TaskId = std::uint32_t;
constexpr TaskId kMaxTasks = 100'000'000;

// first, first + step, ... each divided by 10^decimals, and padded with zeros to `width` digits.
struct NumberRange {
    std::int64_t first = 0;
    std::int64_t step = 1;
    unsigned decimals = 0;
    unsigned width = 0;
    void fields(auto& visit) { visit("first", first)("step", step)("decimals", decimals)("width", width); }
};

// One factor of a sweep's cross product. Its values are a range, or rows in the run's `rows` file.
struct Axis {
    static constexpr std::uint32_t kRowsPerBlock = 1024;
    Strings names;
    std::uint32_t size = 0;
    std::optional<NumberRange> numbers;
    std::vector<std::uint64_t> blocks;  // where each block of rows starts, then where the last ends
    bool holds_commands = false;
    bool is_index = false;  // of a job script's array: the script finds it in a variable, and not as an argument
    void fields(auto& visit) {
        visit("names", names)("size", size)("numbers", numbers)("blocks", blocks)("holds_commands", holds_commands)(
            "is_index", is_index);
    }
};

enum class After : std::uint8_t { success, any, each };
constexpr auto names_of(After /*unused*/) { return name_list("success", "any", "each"); }

struct Dependency {
    After kind = After::success;
    std::uint32_t number = 0;
    std::string directory;
    std::string name;  // the number means nothing on a machine that adopts the run
    void fields(auto& visit) { visit("kind", kind)("number", number)("directory", directory)("name", name); }
};

// Where a run was typed, if that was on another machine.
struct Origin {
    std::string project;
    std::string folder;  // below the project
    std::string script;
    bool copied = false;  // it works in a copy of the project, and not in a folder named by --in
    void fields(auto& visit) { visit("project", project)("folder", folder)("script", script)("copied", copied); }
};

// The task that a debugging session runs again.
struct Original {
    std::uint32_t number = 0;
    TaskId task = 0;
    TaskId tasks = 0;
    void fields(auto& visit) { visit("number", number)("task", task)("tasks", tasks); }
};

// Why `estimate` chose a task.
enum class Pick : std::uint8_t { spread, smallest_input, largest_input, lowest, highest, scaled };
constexpr auto names_of(Pick /*unused*/) {
    return name_list("spread", "smallest_input", "largest_input", "lowest", "highest", "scaled");
}

struct Sample {
    TaskId task = 0;  // in the whole sweep
    Strings values;
    Pick pick = Pick::spread;
    void fields(auto& visit) { visit("task", task)("values", values)("pick", pick); }
};

// A few tasks of a sweep, which `estimate` runs where they can damage nothing. Task n of the run is sample n.
struct Trial {
    TaskId tasks = 0;  // of the whole sweep
    std::vector<Sample> samples;
    std::string scaled;  // the parameter that they have smaller values of
    double full_size = 0;
    std::string library;       // that diverts their writes
    bool is_confined = false;  // the kernel is to refuse those that the library misses
    void fields(auto& visit) {
        visit("tasks", tasks)("samples", samples)("scaled", scaled)("full_size", full_size)("library", library);
        visit("is_confined", is_confined);
    }
};

struct Spec {
    static constexpr unsigned kFormat = 1;
    unsigned format = kFormat;
    std::string uid;  // tags the run's jobs
    std::uint32_t number = 0;
    std::string name;
    std::string cluster;
    std::string scheduler;
    std::string workdir;
    std::string project;
    Strings launcher;    // what goes before the words, untouched
    Strings words;       // with their placeholders
    std::string script;  // the file whose fingerprint each attempt records, if any
    std::vector<Axis> axes;
    TaskId tasks = 1;  // at its start
    std::vector<Dependency> dependencies;
    Seconds created = 0;
    std::optional<Origin> origin;
    std::string launcher_name;
    std::optional<Original> stands_for;
    bool calls = false;  // its tasks are calls from the R package, which an R that stays serves
    std::optional<Trial> trial;

    [[nodiscard]] bool has_copy() const { return origin && origin->copied; }

    void fields(auto& visit) {
        visit("format", format)("uid", uid)("number", number)("name", name)("cluster", cluster);
        visit("scheduler", scheduler)("workdir", workdir)("project", project)("launcher", launcher)("words", words);
        visit("script", script)("axes", axes)("tasks", tasks)("dependencies", dependencies)("created", created);
        visit("origin", origin)("launcher_name", launcher_name)("stands_for", stands_for)("calls", calls);
        visit("trial", trial);
    }
};

}  // namespace ferry
