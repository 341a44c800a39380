#include "files/arrival.hpp"

#include <unistd.h>

#include <algorithm>

#include "files/copying.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

bool is_same(const FileEntry& entry, const std::string& staged, const FileEntry& here, const std::string& path) {
    if (here.kind != entry.kind) return false;
    return entry.is_file() ? here.size == entry.size && have_same_content(staged, path) : here.target == entry.target;
}

void move_in(const FileEntry& entry, const std::string& staged, const std::string& path, unsigned mode) {
    if (!entry.is_file()) return make_link(entry.target, path);
    chmod(staged.c_str(), mode);
    if (rename(staged.c_str(), path.c_str()) == 0) return;
    if (errno != EXDEV || !copy_file(staged, path, entry)) throw SystemError("write " + path);
}

bool is_present(const std::string& path) {
    struct stat about{};
    return lstat(path.c_str(), &about) == 0;
}

bool takes_files(const std::string& folder) { return access(folder.c_str(), W_OK | X_OK) == 0; }

}  // namespace

bool Arrival::is_barred(std::string_view path) {
    const auto lower = lowercase(path);
    return std::ranges::any_of(split(lower, '/'), [](auto part) {
        return part.empty() || part == ".." || part == ".git" || part == ".hg" || part.starts_with(".ferry-");
    });
}

bool Arrival::is_open_to_results(const std::string& real) const {
    const auto below = path_below(real, project_);
    return below && (below->empty() || !is_barred(*below));
}

const std::optional<std::string>& Arrival::folder_for(const std::string& path) {
    if (const auto known = folders_.find(path); known != folders_.end()) return known->second;
    if (path == ".") return folders_[path] = project_;
    std::optional<std::string> real;
    if (const auto& above = folder_for(parent_of(path))) {
        const auto full = join_path(*above, base_name(path));
        if (takes_files(*above)) make_user_folder(full);
        real = real_path(full);
    }
    return folders_[path] = real && is_open_to_results(*real) && is_folder(*real) ? real : std::nullopt;
}

// A link that led out would be followed at the next upload, and `..` after a name may pass through another link.
bool Arrival::is_tame(const std::string& target, const std::string& folder) const {
    auto rest = std::string_view(target);
    while (rest.starts_with("../")) rest.remove_prefix(3);
    if (target.starts_with('/') || (rest != ".." && std::ranges::count(split(rest, '/'), "..") > 0)) return false;
    const auto full = join_path(folder, target);
    return is_open_to_results(real_path(full).value_or(tidy_path(full))) &&
           is_open_to_results(real_path(existing_part_of(full)).value_or(""));
}

Landing Arrival::place(const FileEntry& entry, const std::string& staged) {
    using Way = Landing::Way;
    if (is_barred(entry.path)) return {};
    if (entry.kind == FileKind::folder) {
        return folder_for(entry.path) ? Landing{Way::already_there, entry.path} : Landing();
    }
    const auto& home = folder_for(parent_of(entry.path));
    const auto wanted = home && takes_files(*home) ? entry.path : "ferry-" + label_ + "/" + entry.path;
    const auto& folder = folder_for(parent_of(wanted));
    if (!folder || (entry.kind == FileKind::link && !is_tame(entry.target, *folder))) return {};
    for (unsigned attempt = 0;; ++attempt) {
        const auto name = attempt == 0 ? wanted : labelled_path(wanted, label_, attempt);
        const auto path = join_path(*folder, base_name(name));
        const auto way = name == entry.path ? Way::in_place : Way::beside;
        if (!is_present(path)) {
            move_in(entry, staged, path, mode_for_new(entry));
            return {way, name};
        }
        const auto here = look_at(project_, name);
        if (!here) continue;
        if (is_same(entry, staged, *here, path)) return {way == Way::beside ? way : Way::already_there, name};
        if (here->kind != entry.kind || (here->is_file() && !here->is_writable()) || !replaceable_(*here)) continue;
        // Looked at again, since comparing and judging take a while.
        if (const auto now = look_at(project_, name); now && now->stamp == here->stamp) {
            move_in(entry, staged, path,
                    now->is_executable() == entry.is_executable() ? now->mode : mode_for_new(entry));
            return {way, name};
        }
    }
}

}  // namespace ferry
