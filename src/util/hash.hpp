// Checksums, fingerprints and random names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ferry {

std::uint64_t hash_of(std::string_view bytes);
// Reads in blocks. Throws if the file cannot be read.
std::uint64_t hash_of_file(const std::string& path);
std::string to_hex(std::uint64_t number);
std::uint64_t random_number();

}  // namespace ferry
