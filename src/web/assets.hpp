// The dashboard's own files, which are built from web/ and kept in the program.
#pragma once

#include "web/request.hpp"

namespace ferry {

// Nothing if it has no such file. They come from the folder $FERRY_WEB_ASSETS instead, if that is set.
std::optional<WebAnswer> asset(const std::string& path);

// In a source that the build writes. Gzipped.
std::string_view packed_asset(std::string_view name);

}  // namespace ferry
