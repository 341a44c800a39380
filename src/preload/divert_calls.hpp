// What each kind of call must do to its path before the C library sees it.
#pragma once

#include <type_traits>

#include "divert_listing.hpp"

#pragma GCC visibility push(hidden)
namespace ferry::preload {

using Path = const char*;
using Words = char* const*;

template <class Call>
auto failure() {
    if constexpr (std::is_pointer_v<std::invoke_result_t<Call, Path>>) {
        return nullptr;
    } else {
        return -1;
    }
}

inline int fail(int error) {
    errno = error;
    return -1;
}

inline Last last_for(int flags) { return (flags & AT_SYMLINK_NOFOLLOW) != 0 ? Last::link : Last::target; }

// This and the next few make the call with the path that it should have.
template <class Call>
auto reading(int folder, Path path, Last last, Call call) -> decltype(call(path)) {
    if (path == nullptr || *path == '\0' || !any_diverted()) return call(path);
    const int before = errno;
    const Place place(folder, path, last);
    if (place.detour && !place.is_there()) return failure<Call>();
    errno = before;
    return call(place.detour ? place.now() : path);
}

inline bool prepare_write(Place& place, int flags) {
    if (!place.is_valid()) return false;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return place.is_there() && may(place.now(), W_OK) && place.prepare_copy(false);
    if (!place.exists())
        return (flags & O_CREAT) == 0 ? refuse(ENOENT) : place.slash ? refuse(EISDIR) : place.prepare_new();
    if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return refuse(EEXIST);
    if (place.is_folder()) return refuse(EISDIR);
    if (S_ISLNK(place.about.st_mode)) return refuse(ELOOP);
    if (place.inside || place.is_special() || (flags & (O_ACCMODE | O_TRUNC)) == O_RDONLY) return true;
    return may(place.now(), W_OK) && place.prepare_copy((flags & O_TRUNC) == 0);
}

template <class Call>
auto opening(int folder, Path path, int flags, Call call) -> decltype(call(path)) {
    const bool writes = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY && (flags & O_PATH) == 0;
    const Last last = (flags & O_NOFOLLOW) != 0 ? Last::link : Last::target;
    if (!writes) return reading(folder, path, last, call);
    const int before = errno;
    Place place(folder, path, (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0 ? Last::name : last);
    if (!prepare_write(place, flags)) return failure<Call>();
    errno = before;
    return call(place.is_folder() ? place.for_change() : place.now());
}

template <class Call>
int creating(int folder, Path path, Call call) {
    Place place(folder, path, Last::name);
    return place.prepare_new() ? call(place.for_change()) : -1;
}

// For modes, owners, times and attributes. Those of an original folder or device only seem to change.
template <class Call>
int altering(int folder, Path path, int flags, bool writer_may, Call call) {
    const DescriptorPath own(folder);
    const bool itself = (flags & AT_EMPTY_PATH) != 0 && path != nullptr && *path == '\0';
    Place place(folder, !itself ? path : folder == AT_FDCWD ? "." : own.text, itself ? Last::target : last_for(flags));
    if (!place.is_there()) return -1;
    if (!place.inside && place.original) {
        if (!place.is_mine() && !(writer_may ? may(place.now(), W_OK) : refuse(EPERM))) return -1;
        if (place.is_folder() || place.is_special()) return 0;
    }
    return place.prepare_copy(true) ? call(place.for_change()) : -1;
}

template <class Call>
int making_temporary(char* pattern, Call call) {
    Place place(AT_FDCWD, pattern, Last::name);
    if (!place.prepare_name()) return -1;
    const Path made = place.for_change();
    const int result = call(made);
    const size_t length = strlen(strrchr(made, '/') + 1);
    if (length <= strlen(pattern)) memcpy(pattern + strlen(pattern) - length, strrchr(made, '/') + 1, length);
    return result;
}

inline bool is_now(const timespec* times) {
    return times == nullptr || (times[0].tv_nsec == UTIME_NOW && times[1].tv_nsec == UTIME_NOW);
}

// "a/." and "a/.." name no entry that could be removed or renamed.
inline bool names_entry(Path path) {
    size_t end = strlen(path);
    while (end > 0 && path[end - 1] == '/') --end;
    size_t start = end;
    while (start > 0 && path[start - 1] == '.') --start;
    return end == start || end - start > 2 || (start > 0 && path[start - 1] != '/') || refuse(EINVAL);
}

inline bool can_give_way(const Place& place, bool to_folder) {
    if (place.is_folder() != to_folder) return refuse(to_folder ? ENOTDIR : EISDIR);
    return !to_folder || place.inside || is_empty(place);
}

}  // namespace ferry::preload
#pragma GCC visibility pop
