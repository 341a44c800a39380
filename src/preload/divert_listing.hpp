// What is in a folder, as a trial task sees it.
#pragma once

#include <dirent.h>

#include "divert_view.hpp"

#pragma GCC visibility push(hidden)
namespace ferry::preload {

inline bool is_dots(const char* name) { return strcmp(name, ".") == 0 || strcmp(name, "..") == 0; }

// Reads a folder's entries. It has no constructor, so that a table of them needs none.
struct Entries {
    bool open(const char* path) {
        at = end = 0;
        ended = false;
        folder = static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        return folder >= 0;
    }

    dirent64* next() {
        for (;;) {
            if (at == end && !ended) {
                at = 0;
                end = syscall(SYS_getdents64, folder, buffer, sizeof buffer - sizeof(dirent64));
                ended = end <= 0;
            }
            if (ended) return nullptr;
            auto* entry = reinterpret_cast<dirent64*>(buffer + at);
            at += entry->d_reclen;
            if (!is_dots(entry->d_name)) return entry;
        }
    }

    int folder;
    long at, end;
    bool ended;
    alignas(dirent64) char buffer[2048];
};

inline bool is_empty(const Place& place) {
    const auto shows_nothing = [&](const char* path, bool may_be_hidden) {
        Entries entries;
        if (!entries.open(path)) return false;
        const dirent64* entry = entries.next();
        while (entry != nullptr && may_be_hidden && is_hidden(hash_below(place.hash(), entry->d_name)))
            entry = entries.next();
        syscall(SYS_close, entries.folder);
        return entry == nullptr || refuse(ENOTEMPTY);
    };
    return (!place.copied || shows_nothing(place.copy(), false)) &&
           (!place.original || shows_nothing(place.real(), true));
}

// Lists an original folder in which something has changed: first what is diverted, then the originals that are left.
class Listing {
public:
    static Listing* of(const void* stream) {
        if (stream == nullptr || !__atomic_load_n(&used, __ATOMIC_ACQUIRE)) return nullptr;
        for (int i = 0; i < kMost; ++i) {
            if (__atomic_load_n(&streams[i], __ATOMIC_ACQUIRE) == stream) return &all()[i];
        }
        return nullptr;
    }

    static bool begin(DIR* stream) {
        if (!any_diverted()) return true;
        const Place place(dirfd(stream), ".", Last::target);
        if (place.error != 0 || !place.original || !place.copied) return true;
        for (int i = 0; i < kMost; ++i) {
            void* none = nullptr;
            if (!__atomic_compare_exchange_n(&streams[i], &none, stream, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
                continue;
            __atomic_store_n(&used, true, __ATOMIC_RELEASE);
            all()[i].hash_ = place.hash();
            if (all()[i].changes_.open(place.copy())) return true;
            __atomic_store_n(&streams[i], nullptr, __ATOMIC_RELEASE);
            return false;
        }
        return refuse(EMFILE);
    }

    static void end(DIR* stream) {
        Listing* listing = of(stream);
        if (listing == nullptr) return;
        syscall(SYS_close, listing->changes_.folder);
        __atomic_store_n(&streams[listing - all()], nullptr, __ATOMIC_RELEASE);
    }

    dirent64* next(DIR* stream, dirent64* (*next_original)(DIR*)) {
        const int before = errno;
        for (;;) {
            dirent64* entry = changes_.next();
            if (entry != nullptr && hash_ == hash_of("") && strcmp(entry->d_name, ".ferry") == 0) continue;
            errno = before;
            if (entry != nullptr) return entry;
            entry = next_original(stream);
            if (entry == nullptr) return nullptr;
            if (!is_dots(entry->d_name) && is_replaced(entry->d_name)) continue;
            errno = before;
            return entry;
        }
    }

private:
    bool is_replaced(const char* name) const {
        struct stat about{};
        return look_at(changes_.folder, name, about, AT_SYMLINK_NOFOLLOW) || is_hidden(hash_below(hash_, name));
    }

    static Listing* all() {
        static constinit Listing table[kMost]{};
        return table;
    }

    static constexpr int kMost = 256;
    static constinit inline void* streams[kMost]{};
    static constinit inline bool used = false;
    Entries changes_;
    uint64_t hash_;
};

}  // namespace ferry::preload
#pragma GCC visibility pop
