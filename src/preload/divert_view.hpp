// The files as a trial task sees them: the originals, overlaid with what it has changed outside $FERRY_WRITABLE.
// The changed /a/b is $FERRY_DIVERT/a/b. An original that was removed or replaced has a mark in $FERRY_DIVERT/.ferry,
// named by its path's hash, which hides it and all below it for good. That folder appears with the first change.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "interpose.hpp"

#pragma GCC visibility push(hidden)
namespace ferry::preload {

constexpr int kMostLinks = 40;

// Copied at the start, since programs change their environment. Without them every change fails.
struct Settings {
    char divert[PATH_MAX];
    char marks[PATH_MAX + 8];
    char writable[8 * PATH_MAX];
    size_t divert_length;
    bool loaded;
};

inline const Settings& settings() {
    static constinit Settings kept{};
    if (__atomic_load_n(&kept.loaded, __ATOMIC_ACQUIRE)) return kept;
    const char* divert = getenv("FERRY_DIVERT");
    const char* writable = getenv("FERRY_WRITABLE");
    if (divert != nullptr && find_real_path(AT_FDCWD, divert, kept.divert)) {
        kept.divert_length = strlen(kept.divert);
        static_cast<void>(snprintf(kept.marks, sizeof kept.marks, "%s/.ferry", kept.divert));
    }
    if (writable != nullptr && strlen(writable) < sizeof kept.writable) {
        memcpy(kept.writable, writable, strlen(writable));
    }
    __atomic_store_n(&kept.loaded, true, __ATOMIC_RELEASE);
    return kept;
}

inline bool may(const char* path, int mode) { return syscall(SYS_faccessat, AT_FDCWD, path, mode) == 0; }

inline bool refuse(int error) {
    errno = error;
    return false;
}

// Until this holds, it is all that a read costs.
inline bool any_diverted() {
    static bool seen = false;
    if (__atomic_load_n(&seen, __ATOMIC_RELAXED)) return true;
    const int before = errno;
    const bool found = may(settings().marks, F_OK);
    if (found) __atomic_store_n(&seen, true, __ATOMIC_RELAXED);
    errno = before;
    return found;
}

inline bool is_within(const char* path, const char* folder, size_t length) {
    return length > 0 && strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

// The length of the innermost writable folder that holds the path, or 0.
inline size_t writable_length(const char* path) {
    size_t longest = 0;
    for (const char* line = settings().writable; *line != '\0'; line += strspn(line, "\n")) {
        const size_t length = strcspn(line, "\n");
        if (length > longest && is_within(path, line, length)) longest = length;
        line += length;
    }
    return longest;
}

// Turns the path of something diverted into the path that it stands for.
inline bool strip_divert(char* path) {
    const size_t length = settings().divert_length;
    if (!is_within(path, settings().divert, length) || path[length] == '\0') return false;
    if (writable_length(path) > length) return false;
    memmove(path, path + length, strlen(path + length) + 1);
    return true;
}

inline uint64_t hash_of(const char* text, uint64_t hash = 0xcbf29ce484222325) {
    for (; *text != '\0'; ++text) hash = (hash ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
    return hash;
}

inline uint64_t hash_below(uint64_t folder, const char* name) { return hash_of(name, hash_of("/", folder)); }

struct Mark {
    explicit Mark(uint64_t hash) {
        static_cast<void>(snprintf(path, sizeof path, "%.*s/%lx", PATH_MAX + 8, settings().marks, hash));
    }
    char path[PATH_MAX + 32];
};

inline bool is_hidden(uint64_t hash) { return may(Mark(hash).path, F_OK); }

// What a call means if its path ends in a symlink: the target, the link unless a slash follows, or always the link.
enum class Last : uint8_t { target, link, name };

// Where a path leads. The methods that return false set errno.
class Place {
public:
    Place(int folder, const char* path, Last last) {
        memcpy(copy_, settings().divert, settings().divert_length);
        if (!walk(folder, path, last)) error = errno;
    }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    int error = 0;          // if the path leads nowhere; a missing last name is no error
    bool inside = false;    // a writable folder
    bool original = false;  // exists, and is not hidden
    bool copied = false;    // exists below $FERRY_DIVERT
    bool detour = false;    // the kernel would not come to the same place
    bool slash = false;     // ends the path
    struct stat about{};

    bool exists() const { return original || copied; }
    bool is_folder() const { return exists() && S_ISDIR(about.st_mode); }
    bool is_special() const { return exists() && !is_folder() && !S_ISREG(about.st_mode) && !S_ISLNK(about.st_mode); }
    const char* real() const { return *real_ == '\0' ? "/" : real_; }
    const char* copy() const { return copy_; }
    uint64_t hash() const { return hash_of(real_); }

    // An original folder stays itself when things in it are diverted, as programs that walk trees check its inode.
    const char* now() const { return inside || (original && (!copied || is_folder())) ? real() : copy_; }
    const char* for_change() const { return inside ? real() : copy_; }

    bool is_valid() const { return error == 0 || refuse(error); }
    bool is_there() const { return is_valid() && (exists() || refuse(ENOENT)); }
    bool is_mine() const { return geteuid() == 0 || geteuid() == about.st_uid; }

    // Each of these makes for_change() ready for a call, if that call would have been allowed.
    bool prepare_name() { return is_valid() && (inside || (may_change_name() && make_parents())); }
    bool prepare_new() { return is_valid() && (!exists() || refuse(EEXIST)) && prepare_name(); }
    bool prepare_copy(bool keep_content) {
        if (inside || copied) return true;
        copied = make_parents() && make_copy(keep_content);
        return copied;
    }

    bool hide_original() const {
        if (inside || !original) return true;
        const long mark = syscall(SYS_openat, AT_FDCWD, Mark(hash()).path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        return mark >= 0 && syscall(SYS_close, mark) == 0;
    }

private:
    bool walk(int folder, const char* path, Last last) {
        char rest[PATH_MAX];
        char front[PATH_MAX];
        *real_ = *front = '\0';
        if (path == nullptr || *path == '\0') return refuse(path == nullptr ? EFAULT : ENOENT);
        if (*path != '/') {
            if (folder == AT_FDCWD && syscall(SYS_getcwd, front, sizeof front) < 0) return false;
            if (folder != AT_FDCWD && !read_link(DescriptorPath(folder).text, front)) return refuse(EBADF);
            if (*front != '/') return refuse(ENOTDIR);
        }
        if (!join(rest, front, strlen(front) > 1 ? "/" : "", path)) return false;
        const char* next = start(rest);
        for (int links = 0;;) {
            const char* name = next + strspn(next, "/");
            if (*name == '\0') return !slash || !exists() || is_folder() || refuse(ENOTDIR);
            if (!is_folder()) return refuse(exists() ? ENOTDIR : ENOENT);
            const size_t length = strcspn(name, "/");
            next = name + length;
            slash = *next == '/';
            if (length == 1 && *name == '.') continue;
            if (length == 2 && strncmp(name, "..", 2) == 0) {
                copy_parent(front);
            } else {
                if (!enter(name, length)) return false;
                if (!exists() || !S_ISLNK(about.st_mode)) continue;
                const bool is_last = next[strspn(next, "/")] == '\0';
                if (is_last && (last == Last::name || (last == Last::link && !slash))) continue;
                if (++links > kMostLinks) return refuse(ELOOP);
                if (!read_link(now(), front)) return false;
                if (*next == '\0' && is_open_file(front)) return look_at(AT_FDCWD, real_, about);
                *strrchr(real_, '/') = '\0';
                if (*front != '/' && !join(front, real_, "/", front)) return false;
            }
            // Starting again keeps each step dependent only on the one before.
            if (!join(rest, front, *front == '\0' ? "/" : "", next)) return false;
            next = start(rest);
        }
    }

    // The end may lie in the result.
    static bool join(char (&result)[PATH_MAX], const char* front, const char* middle, const char* end) {
        const size_t first = strlen(front);
        const size_t second = strlen(middle);
        if (first + second + strlen(end) >= PATH_MAX - 1) return refuse(ENAMETOOLONG);
        memmove(result + first + second, end, strlen(end) + 1);
        memmove(result, front, first);
        memmove(result + first, middle, second);
        return true;
    }

    void copy_parent(char (&parent)[PATH_MAX]) const {
        memcpy(parent, real_, strlen(real_) + 1);
        if (char* end = strrchr(parent, '/')) *end = '\0';
    }

    const char* start(char* rest) {
        detour |= strip_divert(rest);
        *real_ = '\0';
        inside = slash = false;
        original = true;
        copied = any_diverted();
        about.st_mode = S_IFDIR;
        return rest;
    }

    bool enter(const char* name, size_t length) {
        char* end = real_ + strlen(real_);
        *end = '/';
        memcpy(end + 1, name, length);
        end[length + 1] = '\0';
        inside = inside || writable_length(real_) > 0;
        const bool near_changes = copied && !inside;
        const bool hidden = !inside && (!original || (near_changes && is_hidden(hash())));
        in_original_ = original;
        copied = near_changes && look_at(AT_FDCWD, copy_, about, AT_SYMLINK_NOFOLLOW);
        if (near_changes && !copied && errno != ENOENT) return false;
        struct stat first{};
        original = !hidden && look_at(AT_FDCWD, real_, first, AT_SYMLINK_NOFOLLOW);
        if (!hidden && !original && errno != ENOENT) return false;
        if (original && (!copied || S_ISDIR(about.st_mode))) about = first;
        detour |= hidden || (copied && !(original && is_folder()));
        return true;
    }

    // Whether this link is a descriptor, such as /dev/stdout, that is open for writing or whose file has no name.
    bool is_open_file(const char* target) const {
        if (strncmp(real_, "/proc/", 6) != 0 || strstr(real_, "/fd/") == nullptr) return false;
        struct stat file{};
        return (about.st_mode & S_IWUSR) != 0 || *target != '/' ||
               (look_at(AT_FDCWD, real_, file) && file.st_nlink == 0);
    }

    bool may_change_name() const {
        if (*real_ == '\0') return refuse(EBUSY);
        if (!in_original_) return true;  // the call itself will be judged
        char parent[PATH_MAX];
        copy_parent(parent);
        const char* path = *parent == '\0' ? "/" : parent;
        struct stat folder{};
        if (!may(path, W_OK | X_OK) || !look_at(AT_FDCWD, path, folder)) return false;
        return !exists() || (folder.st_mode & S_ISVTX) == 0 || is_mine() || folder.st_uid == geteuid() || refuse(EPERM);
    }

    static bool make_folder(const char* path) {
        return syscall(SYS_mkdirat, AT_FDCWD, path, 0700) == 0 || errno == EEXIST;
    }

    bool make_parents() {
        if (settings().divert_length == 0) return refuse(EROFS);
        bool made = any_diverted() || make_folder(settings().marks);
        for (char *end = strrchr(real_, '/'), *at = real_; made && end != nullptr && at != end;) {
            at = strchr(at + 1, '/');
            *at = '\0';
            made = make_folder(copy_);
            *at = '/';
        }
        return made;
    }

    // Of copies that are made at the same time, the first to be complete is the one that all use.
    bool make_copy(bool keep_content) const {
        if (is_folder()) return make_folder(copy_);
        if (is_special()) return refuse(EXDEV);
        if (S_ISLNK(about.st_mode)) {
            char target[PATH_MAX];
            return read_link(real_, target) &&
                   (syscall(SYS_symlinkat, target, AT_FDCWD, copy_) == 0 || errno == EEXIST);
        }
        timespec time{};
        syscall(SYS_clock_gettime, CLOCK_REALTIME, &time);
        const Mark draft(hash() ^ (syscall(SYS_gettid) << 32 | time.tv_nsec));
        const long file = syscall(SYS_openat, AT_FDCWD, draft.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file < 0) return false;
        // The copy is the user's own, so its owner gets the rights that the user had.
        const mode_t rights = (may(real_, R_OK) ? S_IRUSR : 0) | (may(real_, W_OK) ? S_IWUSR : 0);
        const mode_t mode = is_mine() ? about.st_mode & 0777 : (about.st_mode & 0177) | rights;
        const bool filled = (!keep_content || copy_content(real_, file, about)) && syscall(SYS_fchmod, file, mode) == 0;
        const bool placed = syscall(SYS_close, file) == 0 && filled &&
                            (syscall(SYS_linkat, AT_FDCWD, draft.path, AT_FDCWD, copy_, 0) == 0 || may(copy_, F_OK) ||
                             syscall(SYS_renameat, AT_FDCWD, draft.path, AT_FDCWD, copy_) == 0);
        const int reason = errno;
        syscall(SYS_unlinkat, AT_FDCWD, draft.path, 0);
        return placed || refuse(reason);
    }

    char copy_[2 * PATH_MAX];
    char* real_ = copy_ + settings().divert_length;
    bool in_original_ = false;
};

}  // namespace ferry::preload
#pragma GCC visibility pop
