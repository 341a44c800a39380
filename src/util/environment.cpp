#include "util/environment.hpp"

#include <unistd.h>

#include <cstdlib>

#include "util/file.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only Linux's headers declare it

namespace ferry {

Environment current_environment() {
    Strings assignments;
    for (char** entry = environ; *entry != nullptr; ++entry) assignments.emplace_back(*entry);
    return to_environment(assignments);
}

Environment to_environment(const Strings& assignments) {
    Environment environment;
    for (const auto& assignment : assignments) {
        const auto equals = assignment.find('=');
        if (equals != std::string::npos) environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
    return environment;
}

Strings to_assignments(const Environment& environment) {
    Strings assignments;
    for (const auto& [name, value] : environment) assignments.emplace_back(name).append("=").append(value);
    return assignments;
}

Environment with_assignments(Environment environment, const Strings& assignments) {
    for (auto& [name, value] : to_environment(assignments)) environment[name] = std::move(value);
    return environment;
}

std::string value_of(const Environment& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found == environment.end() ? std::string() : found->second;
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string expanded_in(const std::string& path, const Environment& environment) {
    auto expanded = path.starts_with("~/") ? value_of(environment, "HOME") + path.substr(1) : path;
    for (std::size_t at = 0; (at = expanded.find('$', at)) != std::string::npos;) {
        const bool braced = expanded[at + 1] == '{';
        const auto start = at + (braced ? 2 : 1);
        auto end = start;
        while (std::isalnum(static_cast<unsigned char>(expanded[end])) != 0 || expanded[end] == '_') ++end;
        const auto value = value_of(environment, expanded.substr(start, end - start));
        if (!value.empty()) expanded.replace(at, end - at + (braced ? 1 : 0), value);
        at += std::max<std::size_t>(value.size(), 1);
    }
    return expanded;
}

std::optional<std::string> find_program(const std::string& name, std::string_view search_path,
                                        const std::string& folder) {
    const auto runnable = [](const std::string& path) { return access(path.c_str(), X_OK) == 0 && !is_folder(path); };
    if (contains(name, "/")) {
        auto path = absolute_path(name, folder);
        return runnable(path) ? std::optional(std::move(path)) : std::nullopt;
    }
    for (const auto entry : split(search_path.empty() ? "/usr/local/bin:/usr/bin:/bin" : search_path, ':')) {
        auto path = absolute_path(name, absolute_path(std::string(entry), folder));
        if (runnable(path)) return path;
    }
    return std::nullopt;
}

}  // namespace ferry
