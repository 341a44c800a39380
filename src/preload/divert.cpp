// Loaded into trial tasks by LD_PRELOAD. What a task changes outside $FERRY_WRITABLE goes to $FERRY_DIVERT instead,
// where the task finds it again. It lives in other people's programs, on any C library, so it makes system calls and
// allocates only for calls that do so anyway. A change that it cannot place fails.
#include <alloca.h>
#include <glob.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <utime.h>

#include <cstddef>

#include "divert_calls.hpp"

namespace {

using namespace ferry::preload;

char own_path[PATH_MAX];

[[gnu::constructor]] void load() {
    const int before = errno;
    settings();
    Dl_info library{};
    if (dladdr(own_path, &library) != 0)
        static_cast<void>(snprintf(own_path, sizeof own_path, "%s", library.dli_fname));
    errno = before;
}

// A program that is started with an environment of its own, as by `env -i`, is guarded too.
template <class Call>
int guarded(Words environment, Call call) {
    size_t count = 0;
    while (environment != nullptr && environment[count] != nullptr) ++count;
    auto* words = static_cast<Path*>(alloca((count + 4) * sizeof(Path)));
    const auto find = [&](Path start) {
        size_t at = 0;
        while (at < count && strncmp(words[at], start, strlen(start)) != 0) ++at;
        return at;
    };
    for (size_t i = 0; i < count; ++i) words[i] = environment[i];
    const Path wanted[][2] = {
        {"LD_PRELOAD=", own_path}, {"FERRY_DIVERT=", settings().divert}, {"FERRY_WRITABLE=", settings().writable}};
    for (const auto& [start, value] : wanted) {
        const size_t at = find(start);
        const Path had = at < count ? words[at] + strlen(start) : "";
        if (*had != '\0' && (value != own_path || strstr(had, own_path) != nullptr)) continue;
        const size_t size = strlen(start) + strlen(value) + strlen(had) + 2;
        auto* word = static_cast<char*>(alloca(size));
        static_cast<void>(snprintf(word, size, "%s%s%s%s", start, value, *had == '\0' ? "" : ":", had));
        words[at] = word;
        if (at == count) ++count;
    }
    words[count] = nullptr;
    return call(const_cast<Words>(words));
}

// A name without a slash is left to the search of PATH.
template <class Call>
int starting(Path path, bool searched, Words environment, Call call) {
    return guarded(environment, [&](Words words) {
        if (searched && strchr(path, '/') == nullptr) return call(path, words);
        return reading(AT_FDCWD, path, Last::target, [&](Path to) { return call(to, words); });
    });
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
// These have the C library's names but not its declarations, which differ between versions and rule out null paths.
namespace stand_in {

#define DEFINE(type, name, ...)        \
    type name(__VA_ARGS__) asm(#name); \
    type name(__VA_ARGS__)
#define WITH(call) [&](Path to) { return call; }
#define READING(last, call) reading(AT_FDCWD, path, Last::last, WITH(call))

// Opening. Each comes under two names, and a program built with _FORTIFY_SOURCE calls the checked ones.
#define OPENERS(openat, open, checked_openat, checked_open, creat, fopen, freopen, truncate)                      \
    DEFINE(int, openat, int folder, Path path, int flags, ...) {                                                  \
        MODE_AFTER(flags);                                                                                        \
        return opening(folder, path, flags, WITH(NEXT(openat)(folder, to, flags, mode)));                         \
    }                                                                                                             \
    DEFINE(int, open, Path path, int flags, ...) {                                                                \
        MODE_AFTER(flags);                                                                                        \
        return opening(AT_FDCWD, path, flags, WITH(NEXT(open)(to, flags, mode)));                                 \
    }                                                                                                             \
    DEFINE(int, checked_openat, int folder, Path path, int flags) { return openat(folder, path, flags); }         \
    DEFINE(int, checked_open, Path path, int flags) { return open(path, flags); }                                 \
    DEFINE(int, creat, Path path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }         \
    DEFINE(FILE*, fopen, Path path, Path mode) {                                                                  \
        return opening(AT_FDCWD, path, flags_for(mode), WITH(NEXT(fopen)(to, mode)));                             \
    }                                                                                                             \
    DEFINE(FILE*, freopen, Path path, Path mode, FILE* stream) {                                                  \
        const DescriptorPath own(fileno(stream));                                                                 \
        const auto call = WITH(NEXT(freopen)(!path && is_within(to, "/proc", 5) ? nullptr : to, mode, stream));   \
        return opening(AT_FDCWD, path != nullptr ? path : own.text, flags_for(mode), call);                       \
    }                                                                                                             \
    DEFINE(int, truncate, Path path, off_t length) {                                                              \
        return opening(AT_FDCWD, path, O_WRONLY | (length == 0 ? O_TRUNC : 0), WITH(NEXT(truncate)(to, length))); \
    }
OPENERS(openat, open, __openat_2, __open_2, creat, fopen, freopen, truncate)
OPENERS(openat64, open64, __openat64_2, __open64_2, creat64, fopen64, freopen64, truncate64)

#define TEMPORARIES(mkostemps, mkostemp, mkstemps, mkstemp)                                            \
    DEFINE(int, mkostemps, char* pattern, int suffix, int flags) {                                     \
        return making_temporary(pattern, WITH(NEXT(mkostemps)(const_cast<char*>(to), suffix, flags))); \
    }                                                                                                  \
    DEFINE(int, mkostemp, char* pattern, int flags) { return mkostemps(pattern, 0, flags); }           \
    DEFINE(int, mkstemps, char* pattern, int suffix) { return mkostemps(pattern, suffix, 0); }         \
    DEFINE(int, mkstemp, char* pattern) { return mkostemps(pattern, 0, 0); }
TEMPORARIES(mkostemps, mkostemp, mkstemps, mkstemp)
TEMPORARIES(mkostemps64, mkostemp64, mkstemps64, mkstemp64)

// The C library's own opens a file in /tmp by a call that no other library sees, and the kernel would refuse that.
DEFINE(FILE*, tmpfile) {
    char path[PATH_MAX + 16];
    static_cast<void>(snprintf(path, sizeof path, "%s/.ferry-XXXXXX", settings().divert));
    const int file = NEXT(mkostemps)(path, 0, 0);
    if (file < 0) return nullptr;
    ::syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    return fdopen(file, "w+");
}
DEFINE(FILE*, tmpfile64) { return tmpfile(); }

// Looking. No C library has both stat and __xstat for dlsym to find.
#define LOOKERS(fstatat, stat, lstat, fxstatat, xstat, lxstat, statfs, statvfs)                                   \
    DEFINE(int, fstatat, int folder, Path path, void* about, int flags) {                                         \
        return reading(folder, path, last_for(flags), WITH(::syscall(SYS_newfstatat, folder, to, about, flags))); \
    }                                                                                                             \
    DEFINE(int, stat, Path path, void* about) { return fstatat(AT_FDCWD, path, about, 0); }                       \
    DEFINE(int, lstat, Path path, void* about) { return fstatat(AT_FDCWD, path, about, AT_SYMLINK_NOFOLLOW); }    \
    DEFINE(int, fxstatat, int, int folder, Path path, void* about, int flags) {                                   \
        return fstatat(folder, path, about, flags);                                                               \
    }                                                                                                             \
    DEFINE(int, xstat, int, Path path, void* about) { return stat(path, about); }                                 \
    DEFINE(int, lxstat, int, Path path, void* about) { return lstat(path, about); }                               \
    DEFINE(int, statfs, Path path, void* about) { return READING(target, NEXT(statfs)(to, about)); }              \
    DEFINE(int, statvfs, Path path, void* about) { return READING(target, NEXT(statvfs)(to, about)); }
LOOKERS(fstatat, stat, lstat, __fxstatat, __xstat, __lxstat, statfs, statvfs)
LOOKERS(fstatat64, stat64, lstat64, __fxstatat64, __xstat64, __lxstat64, statfs64, statvfs64)

DEFINE(int, statx, int folder, Path path, int flags, unsigned mask, void* about) {
    if (NEXT(statx) == nullptr) return fail(ENOSYS);
    return reading(folder, path, last_for(flags), WITH(NEXT(statx)(folder, to, flags, mask, about)));
}
DEFINE(int, faccessat, int folder, Path path, int mode, int flags) {
    return reading(folder, path, last_for(flags), WITH(NEXT(faccessat)(folder, to, mode, flags)));
}
DEFINE(int, access, Path path, int mode) { return READING(target, NEXT(access)(to, mode)); }
DEFINE(int, eaccess, Path path, int mode) { return READING(target, NEXT(eaccess)(to, mode)); }
DEFINE(int, euidaccess, Path path, int mode) { return eaccess(path, mode); }
DEFINE(long, pathconf, Path path, int name) { return READING(target, NEXT(pathconf)(to, name)); }
DEFINE(long, readlinkat, int folder, Path path, char* text, size_t size) {
    return reading(folder, path, Last::link, WITH(NEXT(readlinkat)(folder, to, text, size)));
}
DEFINE(long, readlink, Path path, char* text, size_t size) { return readlinkat(AT_FDCWD, path, text, size); }
DEFINE(long, __readlink_chk, Path path, char* text, size_t size, size_t) { return readlink(path, text, size); }
DEFINE(long, getxattr, Path path, Path name, void* value, size_t size) {
    return READING(target, NEXT(getxattr)(to, name, value, size));
}
DEFINE(long, lgetxattr, Path path, Path name, void* value, size_t size) {
    return READING(link, NEXT(lgetxattr)(to, name, value, size));
}
DEFINE(long, listxattr, Path path, char* names, size_t size) {
    return READING(target, NEXT(listxattr)(to, names, size));
}
DEFINE(long, llistxattr, Path path, char* names, size_t size) {
    return READING(link, NEXT(llistxattr)(to, names, size));
}

// dlsym may give the oldest realpath, which needs a buffer.
DEFINE(char*, realpath, Path path, char* result) {
    char own[PATH_MAX];
    char* real = READING(target, NEXT(realpath)(to, result != nullptr ? result : own));
    if (real != nullptr) strip_divert(real);
    return real == own ? strdup(own) : real;
}
DEFINE(char*, __realpath_chk, Path path, char* result, size_t) { return realpath(path, result); }
DEFINE(char*, canonicalize_file_name, Path path) { return realpath(path, nullptr); }
DEFINE(int, chdir, Path path) { return READING(target, NEXT(chdir)(to)); }
DEFINE(char*, getcwd, char* result, size_t size) {
    char* path = NEXT(getcwd)(result, size);
    if (path != nullptr) strip_divert(path);
    return path;
}
DEFINE(char*, __getcwd_chk, char* result, size_t size, size_t) { return getcwd(result, size); }

// Listing.
DEFINE(int, closedir, DIR* stream) {
    Listing::end(stream);
    return NEXT(closedir)(stream);
}
DEFINE(DIR*, opendir, Path path) {
    DIR* stream = READING(target, NEXT(opendir)(to));
    if (stream == nullptr || Listing::begin(stream)) return stream;
    stand_in::closedir(stream);
    return nullptr;
}
DEFINE(DIR*, fdopendir, int folder) {
    DIR* stream = NEXT(fdopendir)(folder);
    if (stream != nullptr) Listing::begin(stream);  // closing it on failure would close the caller's folder
    return stream;
}
DEFINE(void, rewinddir, DIR* stream) {
    Listing::end(stream);
    NEXT(rewinddir)(stream);
    Listing::begin(stream);
}
DEFINE(dirent64*, readdir64, DIR* stream) {
    Listing* listing = Listing::of(stream);
    return listing != nullptr ? listing->next(stream, NEXT(readdir64)) : NEXT(readdir64)(stream);
}
DEFINE(dirent64*, readdir, DIR* stream) { return stand_in::readdir64(stream); }
DEFINE(int, glob64, Path pattern, int flags, void* on_error, glob64_t* found) {
    if ((flags & GLOB_ALTDIRFUNC) != 0 || !any_diverted()) return NEXT(glob64)(pattern, flags, on_error, found);
    found->gl_opendir = [](Path path) -> void* { return opendir(path); };
    found->gl_readdir = [](void* stream) { return stand_in::readdir64(static_cast<DIR*>(stream)); };
    found->gl_closedir = [](void* stream) { stand_in::closedir(static_cast<DIR*>(stream)); };
    found->gl_stat = [](Path path, struct stat64* about) { return stand_in::stat(path, about); };
    found->gl_lstat = [](Path path, struct stat64* about) { return stand_in::lstat(path, about); };
    return NEXT(glob64)(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);
}
DEFINE(int, glob, Path pattern, int flags, void* on_error, glob64_t* found) {
    return stand_in::glob64(pattern, flags, on_error, found);
}

// Making, removing and renaming.
DEFINE(char*, mkdtemp, char* pattern) {
    return making_temporary(pattern, WITH(NEXT(mkdtemp)(const_cast<char*>(to)) != nullptr ? 0 : -1)) == 0 ? pattern
                                                                                                          : nullptr;
}
DEFINE(int, mkdirat, int folder, Path path, mode_t mode) {
    return creating(folder, path, WITH(NEXT(mkdirat)(folder, to, mode)));
}
DEFINE(int, mkdir, Path path, mode_t mode) { return mkdirat(AT_FDCWD, path, mode); }
DEFINE(int, mknodat, int folder, Path path, mode_t mode, dev_t device) {
    return creating(folder, path, WITH(::syscall(SYS_mknodat, folder, to, mode, device)));
}
DEFINE(int, mknod, Path path, mode_t mode, dev_t device) { return mknodat(AT_FDCWD, path, mode, device); }
DEFINE(int, __xmknodat, int, int folder, Path path, mode_t mode, dev_t* device) {
    return mknodat(folder, path, mode, *device);
}
DEFINE(int, __xmknod, int, Path path, mode_t mode, dev_t* device) { return mknod(path, mode, *device); }
DEFINE(int, mkfifoat, int folder, Path path, mode_t mode) { return mknodat(folder, path, mode | S_IFIFO, 0); }
DEFINE(int, mkfifo, Path path, mode_t mode) { return mkfifoat(AT_FDCWD, path, mode); }
DEFINE(int, symlinkat, Path target, int folder, Path path) {
    return creating(folder, path, WITH(NEXT(symlinkat)(target, folder, to)));
}
DEFINE(int, symlink, Path target, Path path) { return symlinkat(target, AT_FDCWD, path); }

// A link to an original is a link to its copy.
DEFINE(int, linkat, int source_folder, Path source, int folder, Path path, int flags) {
    const DescriptorPath own(source_folder);
    const bool itself = (flags & AT_EMPTY_PATH) != 0 && *source == '\0';
    const int follow = itself ? AT_SYMLINK_FOLLOW : flags & AT_SYMLINK_FOLLOW;
    Place from(source_folder, itself ? own.text : source, follow != 0 ? Last::target : Last::link);
    if (!from.is_there()) return -1;
    if (from.is_folder()) return fail(EPERM);
    return creating(folder, path,
                    WITH(from.prepare_copy(true) ? NEXT(linkat)(AT_FDCWD, from.for_change(), folder, to, follow) : -1));
}
DEFINE(int, link, Path source, Path path) { return linkat(AT_FDCWD, source, AT_FDCWD, path, 0); }

DEFINE(int, unlinkat, int folder, Path path, int flags) {
    Place place(folder, path, Last::name);
    if (!place.is_there() || !can_give_way(place, (flags & AT_REMOVEDIR) != 0) || !names_entry(path)) return -1;
    if (!place.prepare_name() || !place.hide_original()) return -1;
    return place.inside || place.copied ? NEXT(unlinkat)(folder, place.for_change(), flags) : 0;
}
DEFINE(int, unlink, Path path) { return unlinkat(AT_FDCWD, path, 0); }
DEFINE(int, rmdir, Path path) { return unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }
DEFINE(int, remove, Path path) { return unlink(path) == 0 ? 0 : errno == EISDIR ? rmdir(path) : -1; }

// An original folder is as if on another file system, which makes mv and its like copy it.
DEFINE(int, renameat2, int source_folder, Path source, int folder, Path path, unsigned flags) {
    Place from(source_folder, source, Last::name);
    Place to(folder, path, Last::name);
    if (!from.is_there() || !to.is_valid() || !names_entry(source)) return -1;
    if ((flags & RENAME_NOREPLACE) != 0 && to.exists()) return fail(EEXIST);
    if (!names_entry(path)) return -1;
    if (to.slash && !from.is_folder()) return fail(ENOTDIR);
    if (!from.inside || !to.inside) {
        if ((flags & ~RENAME_NOREPLACE) != 0) return fail(EINVAL);
        if (strcmp(from.real(), to.real()) == 0) return 0;
        if (to.exists() && !can_give_way(to, from.is_folder())) return -1;
        if (!from.inside && from.original && from.is_folder()) return fail(EXDEV);
        if (!from.prepare_name() || !to.prepare_name() || !from.prepare_copy(true)) return -1;
    }
    if (flags != 0 && NEXT(renameat2) == nullptr) return fail(ENOSYS);
    const long result = flags != 0 ? NEXT(renameat2)(AT_FDCWD, from.for_change(), AT_FDCWD, to.for_change(), flags)
                                   : ::syscall(SYS_renameat, AT_FDCWD, from.for_change(), AT_FDCWD, to.for_change());
    return result == 0 && to.hide_original() && from.hide_original() ? 0 : -1;
}
DEFINE(int, renameat, int source_folder, Path source, int folder, Path path) {
    return renameat2(source_folder, source, folder, path, 0);
}
DEFINE(int, rename, Path source, Path path) { return renameat(AT_FDCWD, source, AT_FDCWD, path); }

// A socket's path has no room to be diverted.
DEFINE(int, bind, int socket, const sockaddr_un* address, socklen_t size) {
    constexpr size_t kStart = offsetof(sockaddr_un, sun_path);
    if (address != nullptr && size > kStart && size <= sizeof *address && address->sun_family == AF_UNIX &&
        *address->sun_path != '\0') {
        char path[sizeof address->sun_path + 1] = {};
        memcpy(path, address->sun_path, size - kStart);
        const Place place(AT_FDCWD, path, Last::name);
        if (!place.is_valid()) return -1;
        if (!place.inside || place.detour) return fail(EACCES);
    }
    return NEXT(bind)(socket, address, size);
}

// Modes, owners, times and attributes.
DEFINE(int, fchmodat, int folder, Path path, mode_t mode, int flags) {
    return altering(folder, path, flags, false, WITH(NEXT(fchmodat)(folder, to, mode, flags & ~AT_EMPTY_PATH)));
}
DEFINE(int, chmod, Path path, mode_t mode) { return fchmodat(AT_FDCWD, path, mode, 0); }
DEFINE(int, lchmod, Path path, mode_t mode) { return fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW); }
DEFINE(int, fchmod, int file, mode_t mode) { return fchmodat(file, "", mode, AT_EMPTY_PATH); }
DEFINE(int, fchownat, int folder, Path path, uid_t user, gid_t group, int flags) {
    return altering(folder, path, flags, false, WITH(NEXT(fchownat)(folder, to, user, group, flags)));
}
DEFINE(int, chown, Path path, uid_t user, gid_t group) { return fchownat(AT_FDCWD, path, user, group, 0); }
DEFINE(int, lchown, Path path, uid_t user, gid_t group) {
    return fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}
DEFINE(int, fchown, int file, uid_t user, gid_t group) { return fchownat(file, "", user, group, AT_EMPTY_PATH); }
DEFINE(int, utimensat, int folder, Path path, const timespec* times, int flags) {
    return altering(folder, path, flags, is_now(times),
                    WITH(NEXT(utimensat)(folder, to, times, flags & ~AT_EMPTY_PATH)));
}
DEFINE(int, futimens, int file, const timespec* times) { return stand_in::utimensat(file, "", times, AT_EMPTY_PATH); }

static int set_times(int folder, Path path, const timeval* times, int flags) {
    if (times == nullptr) return utimensat(folder, path, nullptr, flags);
    const timespec fine[] = {{times[0].tv_sec, times[0].tv_usec * 1000}, {times[1].tv_sec, times[1].tv_usec * 1000}};
    return stand_in::utimensat(folder, path, fine, flags);
}
DEFINE(int, utimes, Path path, const timeval* times) { return set_times(AT_FDCWD, path, times, 0); }
DEFINE(int, lutimes, Path path, const timeval* times) { return set_times(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW); }
DEFINE(int, futimes, int file, const timeval* times) { return set_times(file, "", times, AT_EMPTY_PATH); }
DEFINE(int, futimesat, int folder, Path path, const timeval* times) {
    return path != nullptr ? set_times(folder, path, times, 0) : set_times(folder, "", times, AT_EMPTY_PATH);
}
DEFINE(int, utime, Path path, const utimbuf* times) {
    return altering(AT_FDCWD, path, 0, times == nullptr, WITH(NEXT(utime)(to, times)));
}

#define ATTRIBUTES(prefix, first, folder, path, flags, real_set, real_remove)                              \
    DEFINE(int, prefix##setxattr, first, Path name, const void* value, size_t size, int how) {             \
        return altering(folder, path, flags, true, WITH(::syscall(real_set, to, name, value, size, how))); \
    }                                                                                                      \
    DEFINE(int, prefix##removexattr, first, Path name) {                                                   \
        return altering(folder, path, flags, true, WITH(::syscall(real_remove, to, name)));                \
    }
ATTRIBUTES(, Path path, AT_FDCWD, path, 0, SYS_setxattr, SYS_removexattr)
ATTRIBUTES(l, Path path, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, SYS_lsetxattr, SYS_lremovexattr)
ATTRIBUTES(f, int file, file, "", AT_EMPTY_PATH, SYS_setxattr, SYS_removexattr)

// Starting programs.
#define STARTERS(execve, execv, posix_spawn, searched)                                                               \
    DEFINE(int, execve, Path path, Words words, Words environment) {                                                 \
        return starting(path, searched, environment,                                                                 \
                        [&](Path to, Words all) { return NEXT(execve)(to, words, all); });                           \
    }                                                                                                                \
    DEFINE(int, execv, Path path, Words words) { return execve(path, words, environ); }                              \
    DEFINE(int, posix_spawn, pid_t* child, Path path, void* actions, void* manner, Words words, Words environment) { \
        const auto call = [&](Path to, Words all) {                                                                  \
            return NEXT(posix_spawn)(child, to, actions, manner, words, all);                                        \
        };                                                                                                           \
        const int result = starting(path, searched, environment, call);                                              \
        return result < 0 ? errno : result;                                                                          \
    }
STARTERS(execve, execv, posix_spawn, false)
STARTERS(execvpe, execvp, posix_spawnp, true)

// The child opens this unseen. Before glibc 2.20 the path is not copied, so a new one is never freed.
DEFINE(int, posix_spawn_file_actions_addopen, void* actions, int file, Path path, int flags, mode_t mode) {
    const auto call = WITH(NEXT(posix_spawn_file_actions_addopen)(
        actions, file, strcmp(to, path) == 0 || is_within(to, "/proc", 5) ? path : strdup(to), flags, mode));
    const int result = opening(AT_FDCWD, path, flags, call);
    return result < 0 ? errno : result;
}

// dlopen searches by who called it, so all but diverted files must reach it by a jump, which needs -O2.
[[gnu::noinline]] static bool is_diverted(Path path) {
    return any_diverted() && READING(target, to != path ? 1 : 0) == 1;
}
[[gnu::noinline]] static void* open_diverted(Path path, int flags) { return READING(target, NEXT(dlopen)(to, flags)); }
DEFINE(void*, dlopen, Path path, int flags) {
    return path != nullptr && strchr(path, '/') != nullptr && is_diverted(path) ? open_diverted(path, flags)
                                                                                : NEXT(dlopen)(path, flags);
}

#ifdef __x86_64__
constexpr long kStatx = 332, kIoUringSetup = 425, kOpenat2 = 437;

// Programs use syscall() for calls newer than their C library, and fall back on the ones above if the kernel has none.
// It cannot use dlsym, since allocators call it as they start.
DEFINE(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
    long result = -ENOSYS;
    const bool unseen = number == SYS_renameat2 || number == kOpenat2 || number == kIoUringSetup || number == kStatx;
    register long r10 asm("r10") = d;
    register long r8 asm("r8") = e;
    register long r9 asm("r9") = f;
    if (!unseen)
        asm volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result < 0 && result > -4096 ? fail(-result) : result;
}
#endif

}  // namespace stand_in
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
