#include "worker/temporary_folders.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/platform.hpp"
#include "util/units.hpp"

namespace ferry {
namespace {

constexpr std::string_view kPrefix = "ferry-tasks-";

File open_folder(const std::string& path) {
    return File(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
}

void remove_quietly(const std::string& path) {
    try {
        remove_tree(path);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a task's leavings must not fail its worker
    }
}

// A lock says nothing of a worker on another host.
void remove_abandoned(const std::string& place) {
    if (platform::may_be_stale(place) || access(place.c_str(), R_OK) != 0) return;
    for (const auto& name : list_folder(place)) {
        const auto path = join_path(place, name);
        const auto folder = name.starts_with(kPrefix) && age_of(path) > kMinute ? open_folder(path) : File();
        if (!folder.is_open()) continue;
        struct stat about{};
        if (fstat(folder.fd(), &about) == 0 && about.st_uid == getuid() && try_lock(folder)) remove_quietly(path);
    }
}

}  // namespace

TemporaryFolders::TemporaryFolders(const Strings& places) {
    for (const auto& place : places) {
        auto path = join_path(place, std::string(kPrefix) + "XXXXXX");
        if (!place.starts_with('/') || mkdtemp(path.data()) == nullptr) continue;
        root_ = std::move(path);
        lock_ = open_folder(root_);
        try_lock(lock_);
        remove_abandoned(place);
        return;
    }
}

TemporaryFolders::~TemporaryFolders() {
    folders_.clear();
    lock_.close();
    if (!root_.empty()) remove_quietly(root_);
}

const std::string& TemporaryFolders::lend(std::uint32_t task) {
    auto free = std::ranges::find(folders_, 0U, &Folder::task);
    if (free == folders_.end()) {
        auto path = join_path(root_, std::to_string(++made_));
        make_folders(path);
        auto* handle = opendir(path.c_str());
        free = folders_.insert(folders_.end(), {std::move(path), decltype(Folder::handle)(handle)});
    }
    free->task = task;
    return free->path;
}

void TemporaryFolders::take_back(std::uint32_t task) {
    const auto folder = std::ranges::find(folders_, task, &Folder::task);
    if (folder == folders_.end()) return;
    folder->task = 0;
    // Its mode and its very place are the task's to change, too.
    struct stat about{};
    if (folder->handle && lstat(folder->path.c_str(), &about) == 0 && about.st_mode == (S_IFDIR | S_IRWXU)) {
        rewinddir(folder->handle.get());
        unsigned entries = 0;
        while (entries < 3 && readdir(folder->handle.get()) != nullptr) ++entries;
        if (entries == 2) return;  // . and ..
    }
    remove_quietly(folder->path);
    folders_.erase(folder);
}

}  // namespace ferry
