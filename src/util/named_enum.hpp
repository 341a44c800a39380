// An enum gets names, for files and for people, from a `names_of` beside it that lists them in order.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace ferry {

template <class... Names>
constexpr auto name_list(Names... names) {
    return std::array<std::string_view, sizeof...(Names)>{names...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
    return names_of(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
    const auto names = names_of(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

}  // namespace ferry
