// What a compiled program's first bytes tell.
#pragma once

#include <string>

namespace ferry {

// True for a statically linked program and for Go's, whose calls a preloaded library never sees.
bool bypasses_c_library(const std::string& path);

}  // namespace ferry
