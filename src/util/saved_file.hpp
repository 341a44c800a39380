// Reads a file that a user has saved, and refuses one that is too large before it fills the memory.
#pragma once

#include <string>

#include "util/units.hpp"

namespace ferry {

struct FileLimits {
    Bytes size = 0;
    Bytes line = 0;
};
constexpr FileLimits kTableLimits{256 * kMiB, kMiB};
constexpr FileLimits kSettingsLimits{kMiB, 16 * kKiB};

struct SavedFile {
    std::string bytes;
    std::string name;  // for messages
    std::string sheet;
};

// For messages.
std::string saved_name(const std::string& path);
// `-` is standard input.
std::string read_saved(const std::string& path, FileLimits limits);
// Also `FILE.xlsx:SHEET`.
SavedFile read_saved_table(const std::string& path);

}  // namespace ferry
