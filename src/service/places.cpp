#include "service/places.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include <span>

#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr unsigned char kUnshareLibrary[] = {
#include "unshare.so.inc"
};

constexpr unsigned char kSteadyHeapLibrary[] = {
#include "steady_heap.so.inc"
};

constexpr unsigned char kDivertLibrary[] = {
#include "divert.so.inc"
};

constexpr unsigned char kWarmLibrary[] = {
#include "warm.so.inc"
};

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

void install_executable(const std::string& path, const std::function<std::string()>& content) {
    // A fresh time keeps it from a scratch space's purge.
    if (access(path.c_str(), X_OK) == 0 && utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0) return;
    make_folders(parent_of(path));
    const auto draft = path + "." + to_hex(random_number());
    replace_file(draft, content());
    if (chmod(draft.c_str(), 0700) != 0 || rename(draft.c_str(), path.c_str()) != 0) throw SystemError("write " + path);
    if (access(path.c_str(), X_OK) == 0) return;
    throw bad_input("programs cannot be run from " + printable(parent_of(path)),
                    "set `workspace` under [cluster.NAME] in the settings to a folder where they can");
}

std::string install_library(const std::string& workspace, const char* name, std::span<const unsigned char> library) {
    const std::string_view bytes(reinterpret_cast<const char*>(library.data()), library.size());
    auto path = workspace + "/bin/" + name + "-" + to_hex(hash_of(bytes)) + ".so";
    install_executable(path, [&] { return std::string(bytes); });
    return path;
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

std::string program_path_in(const std::string& workspace) {
    return workspace + "/bin/ferry-" + to_hex(hash_of_file(platform::own_program()));
}

void install_program(const std::string& path) {
    install_executable(path, [] { return read_file(platform::own_program()); });
}

std::string install_preload(const std::string& workspace) {
    return install_library(workspace, "unshare", kUnshareLibrary);
}

std::string install_diverter(const std::string& workspace) {
    return install_library(workspace, "divert", kDivertLibrary);
}

void install_steady_heap(const std::string& path) {
    install_executable(path, [] { return std::string(std::begin(kSteadyHeapLibrary), std::end(kSteadyHeapLibrary)); });
}

std::string install_warm_shim(const std::string& workspace) { return install_library(workspace, "warm", kWarmLibrary); }

}  // namespace ferry
