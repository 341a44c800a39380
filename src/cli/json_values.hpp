// What the writers of --json share. This header is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "util/text.hpp"

namespace ferry {

using Json = nlohmann::ordered_json;

inline std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

inline Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json above_zero(auto amount) { return amount > 0 ? Json(amount) : Json(); }

inline double to_microseconds(double span) { return std::round(span * 1e6) / 1e6; }

inline Json known(double amount) { return amount < 0 ? Json() : Json(to_microseconds(amount)); }

Json array_of(const auto& elements, const auto& value_of) {
    Json array = Json::array();
    for (const auto& element : elements) array.push_back(value_of(element));
    return array;
}

inline Json params_of(const Strings& names, const Strings& values) {
    Json params = Json::object();
    for (std::size_t i = 0; i < std::min(names.size(), values.size()); ++i) params[names[i]] = values[i];
    return params;
}

}  // namespace ferry
