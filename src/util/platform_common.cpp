// The part of the seam that both of its sides share.
#include <sys/utsname.h>

#include "util/platform.hpp"

namespace ferry::platform {
namespace {

utsname system_names() {
    utsname names{};
    uname(&names);
    return names;
}

}  // namespace

std::string host_name() { return system_names().nodename; }

std::string machine_kind() {
    const auto names = system_names();
    return std::string(names.sysname) + " " + names.machine;
}

std::string cpu_type() {
    std::string type = system_names().machine;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return type + "-avx512";
    if (__builtin_cpu_supports("avx2")) return type + "-avx2";
    if (__builtin_cpu_supports("avx")) return type + "-avx";
#endif
    return type;
}

}  // namespace ferry::platform
