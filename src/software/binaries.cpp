#include "software/binaries.hpp"

#include <unistd.h>

#include "util/file.hpp"
#include "util/text.hpp"

namespace ferry {

// Linkers put the loader's path, and Go's note, straight after the headers.
bool bypasses_c_library(const std::string& path) {
    using namespace std::string_view_literals;
    if (access(path.c_str(), R_OK) != 0 || is_folder(path)) return false;
    const auto start = File::open(path).read_at(0, 8192);
    return start.starts_with("\177ELF") && (!contains(start, "/ld") || contains(start, "\4\0\0\0Go\0\0"sv));
}

}  // namespace ferry
