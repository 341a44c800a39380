// Loaded into tasks by LD_PRELOAD. Runs share large files as read-only hard links; when a task is about to change one
// below $FERRY_COPY, this first puts a writable copy in its place. It lives in other people's programs, on any C
// library, so it makes system calls, allocates nothing, and leaves every error to the call that it stands before.
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "interpose.hpp"

namespace {

using namespace ferry::preload;

constexpr int kPatienceTicks = 1200;  // of 0.1 s in which another process's copy does not grow

bool is_shared(int folder, const char* path, struct stat& about) {
    return look_at(folder, path, about) && S_ISREG(about.st_mode) && (about.st_mode & 0222) == 0;
}

// Gives the file's real path, if it is a shared file of this run.
bool find_shared(int folder, const char* path, char (&real)[PATH_MAX]) {
    const char* root = getenv("FERRY_COPY");
    struct stat about{};
    if (root == nullptr || !is_shared(folder, path, about) || !find_real_path(folder, path, real)) return false;
    // Another task has just put its copy in place.
    if (char* mark = strstr(real, " (deleted)"); mark != nullptr && !look_at(AT_FDCWD, real, about)) *mark = '\0';
    return strncmp(real, root, strlen(root)) == 0 && real[strlen(root)] == '/';
}

// Whoever creates the draft makes the copy, and the others wait, or one task's writes would be lost.
void replace_with_copy(const char* real, bool keep_content) {
    char draft[PATH_MAX + 32];
    const int folder_length = static_cast<int>(strrchr(real, '/') - real);
    off_t seen = -1;
    int idle = 0;
    for (struct stat about{}; is_shared(AT_FDCWD, real, about);) {
        static_cast<void>(snprintf(draft, sizeof draft, "%.*s/.ferry-%lx", folder_length, real, about.st_ino));
        const long copy = syscall(SYS_openat, AT_FDCWD, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                  (about.st_mode & 0777) | S_IWUSR);
        if (copy >= 0) {
            const bool filled = is_shared(AT_FDCWD, real, about) && (!keep_content || copy_content(real, copy, about));
            const bool placed =
                syscall(SYS_close, copy) == 0 && filled && syscall(SYS_renameat, AT_FDCWD, draft, AT_FDCWD, real) == 0;
            if (!placed) syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
            return;
        }
        if (errno != EEXIST) return;
        struct stat other{};
        idle = look_at(AT_FDCWD, draft, other) && other.st_size == seen ? idle + 1 : 0;
        seen = other.st_size;
        if (idle > kPatienceTicks) syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
        const timespec tick{0, 100'000'000};
        syscall(SYS_nanosleep, &tick, nullptr);
    }
}

void unshare_file(int folder, const char* path, bool keep_content) {
    const int before = errno;
    char real[PATH_MAX];
    if (find_shared(folder, path, real)) replace_with_copy(real, keep_content);
    errno = before;
}

void before_open(int folder, const char* path, int flags) {
    const bool writes = (flags & O_ACCMODE) != O_RDONLY && (flags & O_EXCL) == 0;
    if (writes) unshare_file(folder, path, (flags & O_TRUNC) == 0);
}

// A program that asks first must hear that it may write.
int without_writing(int folder, const char* path, int mode) {
    char real[PATH_MAX];
    return (mode & W_OK) != 0 && find_shared(folder, path, real) ? mode & ~W_OK : mode;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
// Each comes under two names, and a program built with _FORTIFY_SOURCE calls the checked ones.
#define STAND_BEFORE(open, openat, checked_open, checked_openat, creat, fopen, freopen, truncate)       \
    int open(const char* path, int flags, ...) {                                                        \
        MODE_AFTER(flags);                                                                              \
        before_open(AT_FDCWD, path, flags);                                                             \
        return NEXT(open)(path, flags, mode);                                                           \
    }                                                                                                   \
    int openat(int folder, const char* path, int flags, ...) {                                          \
        MODE_AFTER(flags);                                                                              \
        before_open(folder, path, flags);                                                               \
        return NEXT(openat)(folder, path, flags, mode);                                                 \
    }                                                                                                   \
    int checked_open(const char* path, int flags) { return open(path, flags); }                         \
    int checked_openat(int folder, const char* path, int flags) { return openat(folder, path, flags); } \
    int creat(const char* path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); } \
    FILE* fopen(const char* path, const char* mode) {                                                   \
        before_open(AT_FDCWD, path, flags_for(mode));                                                   \
        return NEXT(fopen)(path, mode);                                                                 \
    }                                                                                                   \
    FILE* freopen(const char* path, const char* mode, FILE* stream) {                                   \
        before_open(AT_FDCWD, path, flags_for(mode));                                                   \
        return NEXT(freopen)(path, mode, stream);                                                       \
    }                                                                                                   \
    int truncate(const char* path, off_t length) noexcept {                                             \
        unshare_file(AT_FDCWD, path, length > 0);                                                       \
        return NEXT(truncate)(path, length);                                                            \
    }

extern "C" {

STAND_BEFORE(open, openat, __open_2, __openat_2, creat, fopen, freopen, truncate)
STAND_BEFORE(open64, openat64, __open64_2, __openat64_2, creat64, fopen64, freopen64, truncate64)

int chmod(const char* path, mode_t mode) noexcept {
    unshare_file(AT_FDCWD, path, true);
    return NEXT(chmod)(path, mode);
}

int fchmodat(int folder, const char* path, mode_t mode, int flags) noexcept {
    unshare_file(folder, path, true);
    return NEXT(fchmodat)(folder, path, mode, flags);
}

int utimes(const char* path, const timeval* times) noexcept {
    unshare_file(AT_FDCWD, path, true);
    return NEXT(utimes)(path, times);
}

int utimensat(int folder, const char* path, const timespec times[2], int flags) noexcept {
    unshare_file(folder, path, true);
    return NEXT(utimensat)(folder, path, times, flags);
}

int access(const char* path, int mode) noexcept { return NEXT(access)(path, without_writing(AT_FDCWD, path, mode)); }

int eaccess(const char* path, int mode) noexcept { return NEXT(eaccess)(path, without_writing(AT_FDCWD, path, mode)); }

int faccessat(int folder, const char* path, int mode, int flags) noexcept {
    return NEXT(faccessat)(folder, path, without_writing(folder, path, mode), flags);
}
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
