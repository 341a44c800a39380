#include "service/places.hpp"

#include <unistd.h>

#include <algorithm>

#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

std::string xdg_folder(const char* name, const char* under_home) {
    const auto set = variable(name);
    return (set.starts_with('/') ? set : home_folder() + under_home) + "/ferry";
}

bool marks_a_project(const std::string& folder) {
    for (const auto* name : {"/ferry.toml", "/.here", "/.git"}) {
        if (path_exists(folder + name)) return true;
    }
    if (access(folder.c_str(), R_OK) != 0) return false;
    return std::ranges::any_of(list_folder(folder), [](const auto& name) { return name.ends_with(".Rproj"); });
}

}  // namespace

std::string home_folder() {
    auto home = variable("HOME");
    if (!home.starts_with('/')) throw bad_input("HOME is not set to a folder", "export HOME=/your/home/folder");
    return home;
}

std::string state_folder() { return xdg_folder("XDG_STATE_HOME", "/.local/state"); }

std::string config_folder() { return xdg_folder("XDG_CONFIG_HOME", "/.config"); }

std::string user_settings_file() { return config_folder() + "/config.toml"; }

std::string project_around(const std::string& folder) {
    for (auto above = folder; above != "/"; above = parent_of(above)) {
        if (marks_a_project(above)) return above;
    }
    return folder;
}

std::string current_project() { return project_around(current_folder()); }

std::string default_workspace(bool embedded) {
    if (embedded) return state_folder() + "/work";
    const auto scratch = variable("SCRATCH");
    const bool works = scratch.starts_with('/') && is_folder(scratch) && access(scratch.c_str(), W_OK) == 0;
    return works ? scratch + "/ferry" : home_folder() + "/.ferry";
}

std::string with_home_expanded(const std::string& path) {
    return path.starts_with("~/") ? home_folder() + path.substr(1) : path;
}

std::string with_variables_expanded(const std::string& path) {
    return expanded_in(with_home_expanded(path), current_environment());
}

std::string file_label(const std::string& name) {
    auto label = name.substr(0, 40);
    std::ranges::replace_if(label, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return label;
}

}  // namespace ferry
