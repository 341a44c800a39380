#include "files/snapshots.hpp"

#include <unistd.h>

#include <algorithm>

#include "files/copying.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr std::uint64_t kAwaited = 1;  // as an entry's source, in the list of `incoming`

constexpr Seconds kLongestUpload = 7 * kDay;

bool is_intact(const std::string& root, const FileEntry& entry) {
    const auto found = look_at(root, entry.path);
    return found && found->looks_like(entry) && !found->is_writable();
}

bool is_same(const FileEntry* one, const FileEntry& other) {
    return one != nullptr && one->kind == other.kind && one->stamp == other.stamp;
}

bool link_known(const KnownFile& known, const FileEntry& entry, const std::string& to) {
    const auto found = look_at("", known.at);
    if (!found || found->version() != known.version || !entry.looks_like(*found)) return false;
    if (found->is_executable() != entry.is_executable()) return false;
    make_read_only(known.at, *found);
    return link_file(known.at, to);
}

// What an earlier, broken upload left of files that have since changed.
void remove_outdated(const std::string& root, const FileList& before, const FileList& files) {
    scan_folder(root, [&](const FileEntry& found) {
        const auto* wanted = find_path(files, found.path);
        if (wanted != nullptr && wanted->kind == found.kind) {
            if (!found.is_file() || (found.is_writable() && is_same(find_path(before, found.path), *wanted))) {
                return true;
            }
        }
        remove_tree(join_path(root, found.path));
        return false;
    });
}

}  // namespace

std::string snapshot_id(std::string_view encoded_list) { return to_hex(hash_of(encoded_list)); }

bool Snapshots::holds(const std::string& id) const {
    const auto list = read_if_present(path_of(id) + "/list");
    if (!list || snapshot_id(*list) != id) return false;
    const auto root = path_of(id) + "/files";
    return std::ranges::all_of(decode_files(*list, id),
                               [&](const FileEntry& entry) { return !entry.is_file() || is_intact(root, entry); });
}

std::string Snapshots::latest() const { return path_of(read_if_present(path_of("latest")).value_or("none")); }

FileList Snapshots::prepare(FileList files, const std::vector<KnownFile>& known, Bytes basis_below) const {
    const auto root = incoming_files();
    const auto list = path_of("incoming") + "/list";
    make_folders(root);
    remove_outdated(root, read_files(list), files);
    const auto last = latest();
    const auto old_root = last + "/files";
    const auto old_files = read_files(last + "/list");
    FileList wanted;
    for (auto& entry : files) {
        const auto to = join_path(root, entry.path);
        if (entry.kind == FileKind::folder) make_folders(to);
        if (!entry.is_file()) continue;
        const auto* old = find_path(old_files, entry.path);
        const auto from = join_path(old_root, entry.path);
        const auto arrived = look_at(root, entry.path);
        if (!arrived && is_same(old, entry) && is_intact(old_root, entry) && link_file(from, to)) continue;
        const auto result = std::ranges::lower_bound(known, entry.path, {}, &KnownFile::path);
        if (result != known.end() && result->path == entry.path && link_known(*result, entry, to)) continue;
        entry.source = kAwaited;
        if (arrived && arrived->looks_like(entry)) continue;
        if (!arrived && old != nullptr && entry.size < basis_below && is_intact(old_root, *old)) link_file(from, to);
        wanted.push_back(entry);
    }
    write_files(list, files);
    return wanted;
}

std::string Snapshots::seal(const Strings& vanished) const {
    const auto incoming = path_of("incoming");
    const auto root = incoming_files();
    auto files = decode_files(read_file(incoming + "/list"), incoming);
    std::erase_if(files, [&](const FileEntry& entry) { return std::ranges::binary_search(vanished, entry.path); });
    for (auto& entry : files) {
        if (entry.kind == FileKind::folder) remove_tree(join_path(root, entry.path) + "/.ferry-partial");
        if (std::exchange(entry.source, 0) != kAwaited) continue;
        const auto arrived = look_at(root, entry.path);
        if (!arrived || !arrived->is_file() || !arrived->is_writable()) {
            throw Error(Blame::system, in_quotes(entry.path) + " did not arrive on the cluster", "the same again");
        }
        // It was written to while it travelled, so the next submission must send it again.
        if (!arrived->looks_like(entry)) {
            entry = {entry.path, entry.kind, entry.mode, arrived->size, arrived->modified};
        }
        make_read_only(join_path(root, entry.path), entry);
    }
    remove_tree(root + "/.ferry-partial");
    const auto list = encode_files(files);
    auto id = snapshot_id(list);
    const auto snapshot = path_of(id);
    make_folders(snapshot);
    remove_tree(snapshot + "/files");  // there only if a purge has damaged it
    if (rename(root.c_str(), (snapshot + "/files").c_str()) != 0) throw SystemError("write " + snapshot);
    replace_file(snapshot + "/list", list);
    replace_file(path_of("latest"), id);
    remove_tree(incoming);
    remove_unused(id);
    return id;
}

void Snapshots::add_user(const std::string& snapshot, const std::string& uid) {
    make_folders(snapshot + "/users");
    File::create(snapshot + "/users/" + uid);
}

bool Snapshots::take_back_user(const std::string& snapshot, const std::string& uid) {
    return unlink((snapshot + "/users/" + uid).c_str()) == 0;
}

void Snapshots::remove_user(const std::string& uid) const {
    bool was_user = false;
    for (const auto& id : list_folder(folder_)) was_user |= take_back_user(path_of(id), uid);
    if (!was_user && age_of(folder_) < kDay) return;
    const bool is_arriving = age_of(path_of("incoming") + "/list") < kLongestUpload;
    if (!remove_unused(read_if_present(path_of("latest")).value_or("")) && !is_arriving) remove_tree(folder_);
}

bool Snapshots::remove_unused(const std::string& spared) const {
    bool any_used = false;
    for (const auto& id : list_folder(folder_)) {
        if (id == "latest" || id == "incoming") continue;
        const bool used = !list_folder(path_of(id) + "/users").empty();
        if (!used && id != spared) remove_tree(path_of(id));
        any_used |= used;
    }
    return any_used;
}

}  // namespace ferry
