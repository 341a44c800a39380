#include "util/encoding.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstring>
#include <iterator>

#include "util/error.hpp"
#include "util/text.hpp"

namespace ferry {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }

bool is_utf16(std::string_view bytes) { return starts_with_any(bytes, {kLittleEndianMark, kBigEndianMark}); }

Error not_text(const std::string& name) {
    return bad_input(fmt::format("{} is not a text file", name), "save it as CSV or plain text, in UTF-8");
}

// iconv loads its tables at run time, which a static program cannot do.
std::string from_windows_1252(std::string_view bytes) {
    constexpr std::u32string_view kFrom0x80 = U"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";
    std::string text;
    for (const char c : bytes) {
        const auto byte = static_cast<unsigned char>(c);
        utf8::append(byte >= 0x80 && byte < 0xa0 ? kFrom0x80[byte - 0x80U] : char32_t{byte}, text);
    }
    return text;
}

}  // namespace

bool is_ascii(std::string_view bytes) {
    std::uint64_t all = 0;
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        all |= word;
    }
    for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
    return (all & 0x8080'8080'8080'8080) == 0;
}

bool is_utf8(std::string_view bytes) { return utf8::is_valid(bytes.begin(), bytes.end()); }

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string_view cut_to_width(std::string_view text, std::size_t width) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (starts_character(text[i]) && width-- == 0) return text.substr(0, i);
    }
    return text;
}

std::string shortened(std::string_view text, std::size_t width) {
    const auto safe = printable(text);
    return width_of(safe) <= width ? safe : std::string(cut_to_width(safe, width)) + "...";
}

std::string take_utf16(std::string& bytes, bool big_endian, const std::string& name) {
    std::u16string units;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
        const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
        const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
        units.push_back(static_cast<char16_t>((high * 256) + low));
    }
    const bool ends_in_half_a_pair = !units.empty() && units.back() >= 0xd800 && units.back() < 0xdc00;
    if (ends_in_half_a_pair) units.pop_back();
    bytes.erase(0, 2 * units.size());
    try {
        return utf8::utf16to8(units);
    } catch (const utf8::exception&) {
        throw not_text(name);
    }
}

std::string as_utf8(std::string_view bytes) { return is_utf8(bytes) ? std::string(bytes) : from_windows_1252(bytes); }

std::string without_byte_order_mark(std::string bytes, const std::string& name) {
    if (is_utf16(bytes)) bytes = take_utf16(bytes, bytes.starts_with(kBigEndianMark), name);
    if (bytes.starts_with(kUtf8Mark)) bytes.erase(0, kUtf8Mark.size());
    return bytes;
}

std::string decode_text(std::string bytes, const std::string& name) {
    if (is_utf16(bytes)) {
        auto text = take_utf16(bytes, bytes.starts_with(kBigEndianMark), name);
        if (!bytes.empty()) throw not_text(name);
        bytes = std::move(text);
    }
    bytes = without_byte_order_mark(std::move(bytes), name);
    if (bytes.find('\0') != std::string::npos) throw not_text(name);
    return is_utf8(bytes) ? std::move(bytes) : from_windows_1252(bytes);
}

std::optional<std::string> doubt_about_encoding(std::string_view bytes, const std::string& name) {
    constexpr std::string_view kBreaks = ",;|\"\t\r\n";
    const auto odd = static_cast<std::size_t>(utf8::find_invalid(bytes.begin(), bytes.end()) - bytes.begin());
    if (odd == bytes.size() || is_utf16(bytes)) return {};
    const auto value = bytes.substr(bytes.find_last_of(kBreaks, odd) + 1, 40);
    return fmt::format("{} is not UTF-8, and is read as Windows-1252, as in {}. If that is wrong, save it as UTF-8.",
                       name, in_quotes(from_windows_1252(value.substr(0, value.find_first_of(kBreaks)))));
}

std::string with_unix_line_ends(std::string text) {
    if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
    std::size_t kept = 0;
    for (const char c : text) {
        while (c == '\n' && kept > 0 && text[kept - 1] == '\r') --kept;
        text[kept++] = c;
    }
    text.resize(kept);
    return text;
}

}  // namespace ferry
