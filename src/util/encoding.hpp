// Text files as people save them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry {

bool is_ascii(std::string_view bytes);
bool is_utf8(std::string_view bytes);
// How many columns the text takes, counting one for each character.
std::size_t width_of(std::string_view text);
// The longest start of the text that is at most this wide.
std::string_view cut_to_width(std::string_view text, std::size_t width);

// Printable, and cut to this width with dots.
std::string shortened(std::string_view text, std::size_t width);

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
constexpr std::string_view kLittleEndianMark = "\xff\xfe";
constexpr std::string_view kBigEndianMark = "\xfe\xff";

// Takes the whole characters from the front of UTF-16, and gives them in UTF-8. Throws, naming the file, for bad ones.
std::string take_utf16(std::string& bytes, bool big_endian, const std::string& name);
// With UTF-16 turned into UTF-8, less half a character at its end. Other bytes stay as they are.
std::string without_byte_order_mark(std::string bytes, const std::string& name);
// What is not UTF-8 is taken for Windows-1252.
std::string as_utf8(std::string_view bytes);
// UTF-8 from UTF-8, UTF-16 or Windows-1252, without a byte-order mark. Throws, naming the file, if it is not text.
std::string decode_text(std::string bytes, const std::string& name);
// A note with an example, if `decode_text` has to take it for Windows-1252.
std::optional<std::string> doubt_about_encoding(std::string_view bytes, const std::string& name);
// Turns CRLF into LF, and CR too if that is what ends the file's lines.
std::string with_unix_line_ends(std::string text);

}  // namespace ferry
