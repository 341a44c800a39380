// Loaded into programs under DMTCP, which cannot restore the kernel's end of the heap. After one restart malloc would
// grow the heap from the restarter's, and after the next take memory for mapped that is not. So that end never moves,
// and malloc falls back on mmap.
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,performance-no-int-to-ptr)
extern "C" [[gnu::weak]] void* __curbrk;

namespace {

// glibc's malloc calls an sbrk of its own, which gives up if the sum would overflow.
[[gnu::constructor]] void stop_growth() {
    if (&__curbrk != nullptr) __curbrk = reinterpret_cast<void*>(UINTPTR_MAX);
}

}  // namespace

extern "C" int brk(void* /*end*/) noexcept {
    errno = ENOMEM;
    return -1;
}

// DMTCP asks where the heap ends.
extern "C" void* sbrk(intptr_t growth) noexcept {
    static long end = 0;
    stop_growth();
    if (end == 0) end = syscall(SYS_brk, 0);
    return reinterpret_cast<void*>(growth == 0 ? end : brk(nullptr));
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,performance-no-int-to-ptr)
