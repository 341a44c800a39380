#include "files/file_list.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

constexpr std::string_view kHeader = "ferry-files 1\n";
constexpr std::int64_t kNanoseconds = 1'000'000'000;

std::int64_t in_nanoseconds(const timespec& time) {
    constexpr std::int64_t kFurthest = INT64_MAX / kNanoseconds - 1;
    return std::clamp<std::int64_t>(time.tv_sec, 0, kFurthest) * kNanoseconds + time.tv_nsec;
}

template <std::size_t N>
std::uint64_t hash_of_numbers(const std::int64_t (&numbers)[N]) {
    return hash_of({reinterpret_cast<const char*>(numbers), sizeof numbers}) | 1U;
}

bool stays_inside(std::string_view path) {
    return std::ranges::none_of(split(path, '/'),
                                [](auto part) { return part.empty() || part == "." || part == ".."; });
}

class Decoder {
public:
    explicit Decoder(std::string_view bytes) : rest_(bytes) {}
    [[nodiscard]] bool at_end() const { return rest_.empty(); }

    std::optional<FileEntry> next() {
        const auto kind = until(' ');
        FileEntry entry{.kind = static_cast<FileKind>(kind.empty() ? '?' : kind[0]),
                        .mode = number<unsigned>(' '),
                        .size = number<Bytes>(' '),
                        .modified = number<std::int64_t>(' '),
                        .stamp = number<std::uint64_t>(' '),
                        .source = number<std::uint64_t>('\0')};
        entry.path = until('\0');
        entry.target = until('\0');
        if (!sound_ || (kind != "f" && kind != "d" && kind != "l") || !stays_inside(entry.path)) return {};
        return entry;
    }

private:
    std::string_view until(char end) {
        const auto length = rest_.find(end);
        sound_ &= length != std::string_view::npos;
        const auto field = rest_.substr(0, length);
        rest_.remove_prefix(std::min(field.size() + 1, rest_.size()));
        return field;
    }

    template <class Number>
    Number number(char end) {
        const auto value = to_number<Number>(until(end));
        sound_ &= value.has_value();
        return value.value_or(0);
    }

    std::string_view rest_;
    bool sound_ = true;
};

void scan_into(FileList& files, const std::string& root, const std::string& folder, const FileFilter& filter) {
    const auto full = join_path(root, folder);
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(full.c_str()), closedir);
    if (!stream && errno == ENOENT) return;
    if (!stream) throw SystemError("list " + full);
    const int descriptor = dirfd(stream.get());
    if (descriptor < 0) throw SystemError("list " + full);
    while (const auto* found = readdir(stream.get())) {
        const std::string name = found->d_name;
        if (name == "." || name == ".." || name.starts_with(".ferry-")) continue;
        struct stat about{};
        if (fstatat(descriptor, name.c_str(), &about, AT_SYMLINK_NOFOLLOW) != 0) {
            if (errno == ENOENT) continue;
            throw SystemError("look at " + join_path(full, name));
        }
        auto entry = entry_from(about, join_path(folder, name), S_ISLNK(about.st_mode) ? join_path(full, name) : "");
        if (!entry || (filter && !filter(*entry))) continue;
        files.push_back(std::move(*entry));
        if (files.back().kind == FileKind::folder) scan_into(files, root, join_path(folder, name), filter);
    }
}

}  // namespace

std::uint64_t FileEntry::version() const {
    if (!is_file()) return hash_of(static_cast<char>(kind) + target) | 1U;
    return hash_of_numbers({static_cast<std::int64_t>(size), modified});
}

bool FileEntry::looks_like(const FileEntry& other) const {
    const auto [earlier, later] = std::minmax(modified, other.modified);
    const bool same_time = earlier == later || earlier == later / kNanoseconds * kNanoseconds;
    return is_file() && other.is_file() && size == other.size && same_time;
}

void sort_by_path(FileList& files) { std::ranges::stable_sort(files, {}, &FileEntry::path); }

const FileEntry* find_path(const FileList& files, std::string_view path) {
    const auto found = std::ranges::lower_bound(files, path, std::less<>(), &FileEntry::path);
    return found != files.end() && found->path == path ? &*found : nullptr;
}

FileList merged(FileList older, const FileList& newer) {
    std::erase_if(older, [&](const FileEntry& entry) { return find_path(newer, entry.path) != nullptr; });
    older.insert(older.end(), newer.begin(), newer.end());
    sort_by_path(older);
    return older;
}

Bytes largest_size(const FileList& files) {
    return files.empty() ? 0 : std::ranges::max_element(files, {}, &FileEntry::size)->size;
}

Bytes total_size(const FileList& files) {
    Bytes total = 0;
    for (const auto& file : files) total += file.size;
    return total;
}

std::string encode_files(const FileList& files) {
    std::string bytes(kHeader);
    for (const auto& entry : files) {
        fmt::format_to(std::back_inserter(bytes), "{} {} {} {} {} {}", static_cast<char>(entry.kind), entry.mode,
                       entry.size, entry.modified, entry.stamp, entry.source);
        bytes.append(1, '\0').append(entry.path).append(1, '\0').append(entry.target).append(1, '\0');
    }
    return bytes;
}

FileList decode_files(std::string_view bytes, const std::string& name) {
    const auto damaged = [&] { return Error(Blame::system, printable(name) + " is damaged"); };
    check_heading(bytes, kHeader, printable(name));
    if (!bytes.starts_with(kHeader)) throw damaged();
    FileList files;
    for (Decoder decoder(bytes.substr(kHeader.size())); !decoder.at_end();) {
        auto entry = decoder.next();
        if (!entry || (!files.empty() && entry->path <= files.back().path)) throw damaged();
        files.push_back(std::move(*entry));
    }
    return files;
}

FileList read_files(const std::string& path) {
    const auto bytes = read_if_present(path);
    return bytes ? decode_files(*bytes, path) : FileList();
}

void write_files(const std::string& path, const FileList& files) {
    make_folders(parent_of(path));
    replace_file(path, encode_files(files));
}

std::optional<FileEntry> entry_from(const struct stat& about, std::string path, const std::string& full_path) {
    FileEntry entry{.path = std::move(path)};
    if (S_ISREG(about.st_mode)) {
        entry.mode = about.st_mode & 0777U;
        entry.size = static_cast<Bytes>(about.st_size);
        entry.modified = in_nanoseconds(about.st_mtim);
        entry.stamp = hash_of_numbers({about.st_size, entry.modified, in_nanoseconds(about.st_ctim)});
        return entry;
    }
    if (!S_ISDIR(about.st_mode) && !S_ISLNK(about.st_mode)) return {};
    entry.kind = S_ISDIR(about.st_mode) ? FileKind::folder : FileKind::link;
    if (entry.kind == FileKind::link) {
        entry.target.resize(PATH_MAX);
        const auto length = readlink(full_path.c_str(), entry.target.data(), entry.target.size());
        if (length < 0) return {};
        entry.target = entry.target.substr(0, static_cast<std::size_t>(length));
    }
    entry.stamp = entry.version();
    return entry;
}

std::optional<FileEntry> look_at(const std::string& root, const std::string& path) {
    const auto full = join_path(root, path);
    struct stat about{};
    return lstat(full.c_str(), &about) == 0 ? entry_from(about, path, full) : std::nullopt;
}

FileList scan_folder(const std::string& root, const FileFilter& filter) {
    FileList files;
    scan_into(files, root, "", filter);
    sort_by_path(files);
    return files;
}

}  // namespace ferry
