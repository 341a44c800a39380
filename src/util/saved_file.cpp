#include "util/saved_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/zip.hpp"

namespace ferry {
namespace {

constexpr std::size_t kPortion = 16 * kKiB;  // every command reads its settings through this

std::string read_within(int fd, const std::string& name, FileLimits limits) {
    const auto past = [&](const char* what, Bytes limit) {
        return bad_input(fmt::format("{} {} {}, the most that ferry reads", name, what, format_size(limit)),
                         "check that it is the file that you meant, or split it");
    };
    struct stat about{};
    if (fstat(fd, &about) == 0 && S_ISREG(about.st_mode) && static_cast<Bytes>(about.st_size) > limits.size)
        throw past("is larger than", limits.size);
    std::string bytes;
    std::string portion(kPortion, '\0');
    for (std::size_t line = 0;;) {
        const auto count = read(fd, portion.data(), portion.size());
        if (count == 0) return bytes;
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) throw bad_input(SystemError("read " + name).what(), "check the name, and the folder you are in");
        if (bytes.size() + static_cast<std::size_t>(count) > limits.size) throw past("is larger than", limits.size);
        const std::string_view fresh(portion.data(), static_cast<std::size_t>(count));
        bytes += fresh;
        if (bytes.starts_with(kZipMagic)) continue;
        for (const char byte : fresh) {
            line = byte == '\n' || byte == '\r' ? 0 : line + 1;
            if (line > limits.line) throw past("has a line longer than", limits.line);
        }
    }
}

File open_saved(const std::string& path) {
    try {
        return File::open(path);
    } catch (const SystemError& error) {
        throw bad_input(printable(error.what()), "check the name, and the folder you are in");
    }
}

}  // namespace

std::string saved_name(const std::string& path) { return path == "-" ? "standard input" : printable(path); }

std::string read_saved(const std::string& path, FileLimits limits) {
    if (path == "-") return read_within(STDIN_FILENO, saved_name(path), limits);
    return read_within(open_saved(path).fd(), saved_name(path), limits);
}

SavedFile read_saved_table(const std::string& path) {
    // A sheet's name cannot hold a colon.
    const auto colon = path.rfind(':');
    const auto book = path.substr(0, colon);
    if (colon == std::string::npos || path_exists(path) || !contains(lowercase(base_name(book)), ".xls"))
        return {read_saved(path, kTableLimits), saved_name(path)};
    return {read_saved(book, kTableLimits), saved_name(book), path.substr(colon + 1)};
}

}  // namespace ferry
