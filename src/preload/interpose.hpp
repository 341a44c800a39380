// What the libraries that stand before the C library's functions have in common.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstring>

// Two such libraries in one program must not share their functions, so only what stands before others' is exported.
#pragma GCC visibility push(hidden)
namespace ferry::preload {

inline bool look_at(int folder, const char* path, struct stat& about, int flags = 0) {
    return syscall(SYS_newfstatat, folder, path, &about, flags) == 0;
}

struct DescriptorPath {
    explicit DescriptorPath(long file) { static_cast<void>(snprintf(text, sizeof text, "/proc/self/fd/%ld", file)); }
    char text[40];
};

inline bool read_link(const char* path, char (&target)[PATH_MAX]) {
    const long length = syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    if (length >= 0) target[length] = '\0';
    return length >= 0;
}

inline bool find_real_path(int folder, const char* path, char (&real)[PATH_MAX]) {
    const long file = syscall(SYS_openat, folder, path, O_PATH | O_CLOEXEC);
    if (file < 0) return false;
    const bool found = read_link(DescriptorPath(file).text, real);
    syscall(SYS_close, file);
    return found;
}

inline bool copy_content(const char* from, long to, const struct stat& about) {
    const long source = syscall(SYS_openat, AT_FDCWD, from, O_RDONLY | O_CLOEXEC);
    if (source < 0) return false;
    long count = 0;
    while ((count = syscall(SYS_sendfile, to, source, nullptr, 1 << 24)) > 0 || (count < 0 && errno == EINTR)) {}
    syscall(SYS_close, source);
    const timespec times[] = {about.st_atim, about.st_mtim};
    return count == 0 && syscall(SYS_utimensat, to, nullptr, times, 0) == 0;
}

// Of fopen's mode.
inline int flags_for(const char* mode) {
    const size_t length = strcspn(mode, ",");
    const int only_new = memchr(mode, 'x', length) != nullptr ? O_EXCL : 0;
    if (*mode == 'r') return memchr(mode, '+', length) != nullptr ? O_RDWR : O_RDONLY;
    return O_WRONLY | O_CREAT | only_new | (*mode == 'w' ? O_TRUNC : 0);
}

inline mode_t mode_after(int flags, va_list rest) {
    return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
}

}  // namespace ferry::preload
#pragma GCC visibility pop

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NEXT(name)                                             \
    ([] {                                                      \
        static void* next_ = nullptr;                          \
        if (next_ == nullptr) next_ = dlsym(RTLD_NEXT, #name); \
        return reinterpret_cast<decltype(&name)>(next_);       \
    }())

#define MODE_AFTER(flags)                                        \
    va_list rest;                                                \
    va_start(rest, flags);                                       \
    const mode_t mode = ferry::preload::mode_after(flags, rest); \
    va_end(rest)
// NOLINTEND(bugprone-macro-parentheses)
