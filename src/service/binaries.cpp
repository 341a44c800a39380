#include "service/binaries.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <functional>
#include <span>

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

std::string program_path_in(const std::string& workspace) {
    return workspace + "/bin/ferry-" + to_hex(hash_of_file(platform::own_program()));
}

void install_program(const std::string& path) {
    install_executable(path, [] { return read_file(platform::own_program()); });
}

void install_steady_heap(const std::string& path) {
    install_executable(path, [] { return std::string(std::begin(kSteadyHeapLibrary), std::end(kSteadyHeapLibrary)); });
}

std::string install_preload(const std::string& workspace) {
    return install_library(workspace, "unshare", kUnshareLibrary);
}

std::string install_diverter(const std::string& workspace) {
    return install_library(workspace, "divert", kDivertLibrary);
}

std::string install_warm_shim(const std::string& workspace) { return install_library(workspace, "warm", kWarmLibrary); }

}  // namespace ferry
