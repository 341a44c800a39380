// JSON for any struct that lists its members:
//
//     void fields(auto& visit) { visit("name", name)("size", size); }
//
// Unknown keys are skipped and missing ones keep their default, so a format can gain fields. Text that is not
// UTF-8 is kept as {"bytes": [...]}. A struct whose numbers all default to zero may declare kSparse, and
// its zeros are left out. This header is slow to compile: include it in few files.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <variant>
#include <vector>

#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/named_enum.hpp"
#include "util/range_set.hpp"
#include "util/stored_format.hpp"
#include "util/text.hpp"

namespace ferry::json {

using Value = nlohmann::json;

template <class T>
Value encode(const T& value);
template <class T>
void decode(const Value& from, T& value);

namespace detail {

template <class T, template <class...> class Template>
constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T, class = void>
constexpr bool kIsSparse = false;
template <class T>
constexpr bool kIsSparse<T, std::void_t<decltype(T::kSparse)>> = true;

struct Writer {
    bool sparse = false;
    Value object = Value::object();
    template <class T>
    Writer& operator()(const char* key, const T& member) {
        if constexpr (requires { member.empty(); }) {
            if (member.empty()) return *this;
        }
        if constexpr (std::is_arithmetic_v<T>) {
            if (sparse && member == T{}) return *this;
        }
        auto encoded = encode(member);
        if (!encoded.is_null() && !(sparse && encoded.empty())) object[key] = std::move(encoded);
        return *this;
    }
};

struct Reader {
    const Value* object;
    template <class T>
    Reader& operator()(const char* key, T& member) {
        if (const auto found = object->find(key); found != object->end()) decode(*found, member);
        return *this;
    }
};

inline void require(bool condition, const char* what) {
    if (!condition) throw std::invalid_argument(what);
}

template <class... Choices>
void decode_choice(const Value& from, std::variant<Choices...>& value) {
    require(from.is_object() && from.size() == 1, "expected an object with one key");
    const bool known =
        ((from.begin().key() == Choices::kName && (decode(from.front(), value.template emplace<Choices>()), true)) ||
         ...);
    require(known, "unknown kind of record");
}

}  // namespace detail

template <class T>
Value encode(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else if constexpr (std::is_enum_v<T>) {
        return std::string(name_of(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
        if (is_utf8(value)) return value;
        return {{"bytes", std::vector<unsigned char>(value.begin(), value.end())}};
    } else if constexpr (std::is_same_v<T, Blob>) {
        return Value::binary({value.bytes.begin(), value.bytes.end()});
    } else if constexpr (std::is_same_v<T, RangeSet>) {
        return value.text();
    } else if constexpr (detail::kIs<T, std::optional>) {
        return value ? encode(*value) : Value();
    } else if constexpr (detail::kIs<T, std::vector>) {
        Value array = Value::array();
        for (const auto& element : value) array.push_back(encode(element));
        return array;
    } else if constexpr (detail::kIs<T, std::map>) {
        Value object = Value::object();
        for (const auto& [key, element] : value) object[key] = encode(element);
        return object;
    } else if constexpr (detail::kIs<T, std::variant>) {
        Value object = Value::object();
        std::visit([&](const auto& choice) { object[std::string(choice.kName)] = encode(choice); }, value);
        return object;
    } else {
        detail::Writer writer{.sparse = detail::kIsSparse<T>};
        const_cast<T&>(value).fields(writer);  // one list serves reading and writing; this visitor only reads
        return std::move(writer.object);
    }
}

template <class T>
void decode(const Value& from, T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
        detail::require(std::is_floating_point_v<T> || !from.is_number_float(), "expected a whole number");
        from.get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
        const auto named = enum_named<T>(from.get_ref<const std::string&>());
        detail::require(named.has_value(), "unknown name");
        value = named.value_or(T{});
    } else if constexpr (std::is_same_v<T, std::string>) {
        if (from.is_object()) {
            std::vector<unsigned char> bytes;
            decode(from.at("bytes"), bytes);
            value.assign(bytes.begin(), bytes.end());
        } else {
            from.get_to(value);
        }
    } else if constexpr (std::is_same_v<T, Blob>) {
        value.bytes.assign(from.get_binary().begin(), from.get_binary().end());
    } else if constexpr (std::is_same_v<T, RangeSet>) {
        auto set = RangeSet::parse(from.get_ref<const std::string&>());
        detail::require(set.has_value(), "expected ranges");
        value = std::move(set).value_or(RangeSet());
    } else if constexpr (detail::kIs<T, std::optional>) {
        if (!from.is_null()) decode(from, value.emplace());
    } else if constexpr (detail::kIs<T, std::vector>) {
        detail::require(from.is_array(), "expected an array");
        value.clear();
        for (const auto& element : from) decode(element, value.emplace_back());
    } else if constexpr (detail::kIs<T, std::map>) {
        detail::require(from.is_object(), "expected an object");
        for (auto element = from.begin(); element != from.end(); ++element) decode(*element, value[element.key()]);
    } else if constexpr (detail::kIs<T, std::variant>) {
        detail::decode_choice(from, value);
    } else {
        detail::require(from.is_object(), "expected an object");
        detail::Reader reader{&from};
        value.fields(reader);
    }
}

template <class T>
std::string write(const T& value) {
    return encode(value).dump(-1, ' ', false, Value::error_handler_t::replace);
}

// `name` says where the text came from, for the error.
template <class T>
T read(std::string_view text, const std::string& name) {
    try {
        T value{};
        decode(Value::parse(text), value);
        return value;
    } catch (const std::exception& error) {
        throw Error(Blame::system, name + " is damaged (" + error.what() + ")");
    }
}

struct FormatOnly {
    unsigned format = 0;
    void fields(auto& visit) { visit("format", format); }
};

// The version is read first, since a later one may have changed any field.
template <class T>
T read_stored(std::string_view text, const std::string& name) {
    check_format(read<FormatOnly>(text, name).format, T::kFormat, name);
    return read<T>(text, name);
}

}  // namespace ferry::json
