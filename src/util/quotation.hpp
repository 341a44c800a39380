// What another program said, as part of a message.
#pragma once

#include <string>
#include <string_view>

namespace ferry {

// Its last lines, each on a new line and marked as a quotation.
std::string quotation_of(std::string_view text, std::size_t most_lines = 6);

}  // namespace ferry
