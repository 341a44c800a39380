#include "files/mirror.hpp"

#include <unistd.h>

#include <deque>
#include <filesystem>

#include "files/copying.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMostEntries = 5'000;
constexpr Bytes kLargestCopied = 4 * kMiB;
constexpr Bytes kMostCopied = 256 * kMiB;

Strings all_names_in(const std::string& folder) {
    Strings names;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable))
        names.push_back(entry.path().filename());
    return names;
}

bool holds_only_tools(const std::string& name) {
    return name.starts_with('.') || name == "renv" || name == "venv" || name == "node_modules";
}

class Mirror {
public:
    Mirror(std::string root, std::string project, std::string skipped)
        : root_(std::move(root)), project_(std::move(project)), skipped_(std::move(skipped)) {}

    void lay_out(const std::string& folder) {
        make_folders(root_ + folder);
        for (auto above = folder;; above = parent_of(above)) {
            const auto names = all_names_in(above);
            if (above == folder || path_below(above, project_) || names.size() <= kMostEntries) fill(above, names);
            if (above == "/") break;
        }
        for (; !waiting_.empty(); waiting_.pop_front()) {
            const auto path = waiting_.front();
            const auto names = entries_ < kMostEntries ? all_names_in(path) : Strings();
            if (entries_ + names.size() >= kMostEntries || access(path.c_str(), R_OK | X_OK) != 0) {
                make_link(path, root_ + path);
                continue;
            }
            make_folders(root_ + path);
            fill(path, names);
        }
    }

private:
    void fill(const std::string& folder, const Strings& names) {
        const bool is_in_project = path_below(folder, project_).has_value();
        if (is_in_project) entries_ += names.size();
        for (const auto& name : names) {
            const auto path = join_path(folder, name);
            if (is_folder(root_ + path)) continue;  // it leads to where the tasks start
            const auto entry = is_in_project ? look_at(folder, name) : std::nullopt;
            if (entry && entry->kind == FileKind::folder && !holds_only_tools(name) && path != skipped_) {
                waiting_.push_back(path);
            } else if (!entry || !copy(path, *entry)) {
                if (symlink(path.c_str(), (root_ + path).c_str()) != 0) throw SystemError("write in " + root_);
            }
        }
    }

    bool copy(const std::string& path, const FileEntry& entry) {
        const bool is_worth_it = entry.is_file() && entry.size <= kLargestCopied &&
                                 copied_ + entry.size <= kMostCopied && ++files_ <= kMostEntries;
        if (!is_worth_it || access(path.c_str(), R_OK) != 0) return false;
        copied_ += entry.size;
        return copy_file(path, root_ + path, entry);
    }

    std::string root_;
    std::string project_;
    std::string skipped_;
    std::deque<std::string> waiting_;
    std::size_t entries_ = 0;
    std::size_t files_ = 0;
    Bytes copied_ = 0;
};

}  // namespace

void make_mirror(const std::string& root, const std::string& folder, const std::string& project,
                 const std::string& skipped) {
    const auto real = [](const std::string& path) { return real_path(path).value_or(path); };
    const auto start = real(folder);
    Mirror(root, path_below(start, real(project)) ? real(project) : start, real(skipped)).lay_out(start);
}

}  // namespace ferry
