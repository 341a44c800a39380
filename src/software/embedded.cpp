#include "software/embedded.hpp"

#include <algorithm>

namespace ferry {
namespace {

struct EmbeddedFile {
    std::string_view name;
    std::string_view text;
};

constexpr EmbeddedFile kFiles[] = {
#include "software.inc"
// The R package's functions for tasks.
#include "r_package.inc"
};

}  // namespace

std::string_view embedded_file(std::string_view name) {
    const auto* found = std::ranges::find(kFiles, name, &EmbeddedFile::name);
    return found == std::end(kFiles) ? std::string_view() : found->text;
}

std::string embedded_folder(std::string_view name) {
    std::string all;
    for (const auto& file : kFiles) {
        if (file.name.starts_with(std::string(name) + "/")) all += file.text;
    }
    return all;
}

}  // namespace ferry
