#include "files/copying.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr std::size_t kBlock = 256 * kKiB;

std::string draft_beside(const std::string& path) { return parent_of(path) + "/.ferry-" + to_hex(random_number()); }

void put_in_place(const std::string& draft, const std::string& path) {
    const int code = rename(draft.c_str(), path.c_str()) == 0 ? 0 : errno;
    unlink(draft.c_str());  // it stays if both are links to one file
    if (code != 0) throw SystemError("write " + path, code);
}

void fill(const File& source, const File& copy, const FileEntry& entry, const std::function<void()>& pulse) {
    copy_content(source, copy, entry.size, pulse);
    const timespec times[] = {{0, UTIME_OMIT}, {entry.modified / 1'000'000'000, entry.modified % 1'000'000'000}};
    futimens(copy.fd(), times);
}

}  // namespace

void copy_content(const File& source, const File& copy, Bytes size, const std::function<void()>& pulse) {
    if (size >= kBlock && platform::clone_file(source.fd(), copy.fd())) return;
    const auto step = static_cast<std::size_t>(std::min<Bytes>(size + 1, kBlock));
    for (std::uint64_t offset = 0;; offset += step) {
        const auto block = source.read_at(offset, step);
        copy.write(block);
        if (block.size() < step) break;
        if (pulse) pulse();
    }
}

bool copy_file(const std::string& from, const std::string& to, const FileEntry& entry,
               const std::function<void()>& pulse) {
    const auto source = File::open_if_present(from);
    if (!source) return false;
    const auto draft = draft_beside(to);
    const int fd = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry.is_executable() ? 0777 : 0666);
    if (fd < 0) throw SystemError("write " + to);
    try {
        fill(*source, File(fd, to), entry, pulse);
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
    put_in_place(draft, to);
    return true;
}

void copy_folder(const std::string& from, const std::string& to) {
    make_user_folder(to);
    for (const auto& entry : scan_folder(from)) {
        const auto path = join_path(to, entry.path);
        if (entry.kind == FileKind::folder) make_user_folder(path);
        if (entry.kind == FileKind::link) make_link(entry.target, path);
        if (entry.is_file()) copy_file(join_path(from, entry.path), path, entry);
    }
}

bool link_file(const std::string& from, const std::string& to) {
    if (link(from.c_str(), to.c_str()) == 0) return true;
    if (errno != EEXIST) return false;
    const auto draft = draft_beside(to);
    if (link(from.c_str(), draft.c_str()) != 0) return false;
    put_in_place(draft, to);
    return true;
}

void make_link(const std::string& target, const std::string& path) {
    const auto draft = draft_beside(path);
    if (symlink(target.c_str(), draft.c_str()) != 0) throw SystemError("make the link " + path);
    put_in_place(draft, path);
}

void make_user_folder(const std::string& path) {
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw SystemError("make the folder " + path);
}

void make_read_only(const std::string& path, const FileEntry& entry) {
    if (chmod(path.c_str(), entry.is_executable() ? 0555 : 0444) != 0) throw SystemError("protect " + path);
}

unsigned mode_for_new(const FileEntry& entry) {
    static const mode_t mask = [] {
        const auto before = umask(077);
        umask(before);
        return before;
    }();
    return (entry.is_executable() ? 0777U : 0666U) & ~mask;
}

bool have_same_content(const std::string& one, const std::string& other) {
    try {
        const auto first = File::open(one);
        const auto second = File::open(other);
        for (std::uint64_t offset = 0;; offset += kBlock) {
            const auto block = first.read_at(offset, kBlock);
            if (block != second.read_at(offset, kBlock)) return false;
            if (block.size() < kBlock) return true;
        }
    } catch (const SystemError&) {
        return false;
    }
}

std::string labelled_path(const std::string& path, const std::string& label, unsigned attempt) {
    constexpr std::size_t kLongestPart = 100;  // so that the whole stays a legal name
    const auto name = base_name(path);
    const auto dot = std::min(name.find('.', 1), name.size());
    const auto ending = name.size() - dot > kLongestPart ? "" : name.substr(dot);
    auto kept = std::min(name.size() - ending.size(), kLongestPart);
    // A Mac refuses a name that has half a character in it.
    while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xc0U) == 0x80) --kept;
    return fmt::format("{}{}.{}{}{}", path.substr(0, path.size() - name.size()), name.substr(0, kept), label,
                       attempt > 1 ? fmt::format("-{}", attempt) : "", ending);
}

}  // namespace ferry
