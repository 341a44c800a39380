// What a comma in a table's number means, as far as the user has said.
#pragma once

#include <cstdint>

#include "util/named_enum.hpp"

namespace ferry {

enum class DecimalMark : std::uint8_t { unsaid, point, comma };
constexpr auto names_of(DecimalMark /*unused*/) { return name_list("", "point", "comma"); }

}  // namespace ferry
