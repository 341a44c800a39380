// Every stored format has a version, and a file from a later one is refused before anything is made of it.
#pragma once

#include "util/error.hpp"

namespace ferry {

class LaterFormat : public Error {
public:
    LaterFormat(const std::string& name, unsigned format);
};

// Throws LaterFormat.
void check_format(unsigned format, unsigned newest, const std::string& name);
// The same for a file whose first line is like `ours`, such as `ferry-journal 1`.
void check_heading(std::string_view start, std::string_view ours, const std::string& name);

}  // namespace ferry
