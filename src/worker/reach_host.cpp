#include "worker/reach_host.hpp"

#include <fmt/core.h>

#include "repair/open_run.hpp"
#include "scheduler/scripts/surroundings.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

bool is_this_host(const std::string& host) {
    const auto own = platform::host_name();
    return host == "localhost" || host.substr(0, host.find('.')) == own.substr(0, own.find('.'));
}

// Some ways to another host carry no variables, and a command line is no place for all of them.
bool must_travel(std::string_view name) {
    return name == "PATH" || name == "LD_LIBRARY_PATH" || name.ends_with("_NUM_THREADS") ||
           (starts_with_any(name, {"FERRY_", "R_"}) && !name.starts_with("FERRY_PARAM_"));
}

}  // namespace

int reach_host(const std::string& directory, Strings words) {
    while (words.size() > 1 && words[0].starts_with('-'))
        words.erase(words.begin(), words.begin() + (words[0] == "-l" ? 2 : 1));
    const auto run = open_run(directory);
    if (!run || words.size() < 2)
        throw bad_input("FERRY_RSH takes a host and a command", "\"$FERRY_RSH\" HOST COMMAND");
    auto environment = current_environment();
    Strings line;
    if (!is_this_host(words[0])) {
        line = run->scheduler->words_to_reach(words[0]);
        line.emplace_back("/usr/bin/env");
        for (const auto& [name, value] : current_environment()) {
            const auto jobs_own = value_of(environment, kJobsOwnPrefix + name);
            if (must_travel(name) || !jobs_own.empty()) line.push_back(fmt::format("{}={}", name, value));
            if (!jobs_own.empty()) environment[name] = jobs_own;
        }
    }
    append(line,
           {"/bin/sh", "-c",
            fmt::format("cd {} && {}", shell_quote(current_folder()), join({words.begin() + 1, words.end()}, " "))});
    return become(line, environment);
}

}  // namespace ferry
