// Small string operations.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

using Strings = std::vector<std::string>;

// Bytes that are not meant as text.
struct Blob {
    std::string bytes;
};

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
// Like split on a newline, but a final newline starts no empty line.
std::vector<std::string_view> lines_of(std::string_view text);
// What stands between any of the separators, without the empty parts.
std::vector<std::string_view> fields_of(std::string_view text, std::string_view separators = " \t\r\n");
// The parts of a temporary string would outlive it.
void split(std::same_as<std::string> auto&&, char) = delete;
void lines_of(std::same_as<std::string> auto&&) = delete;
void fields_of(std::same_as<std::string> auto&&, std::string_view = {}) = delete;

void append(Strings& words, const Strings& more);
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);
bool contains(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
bool all_digits(std::string_view text);

// The whole of `text` as a number, or nothing.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
    Number value{};
    const char* const first = text.data();
    const auto [stop, error] = std::from_chars(first, first + text.size(), value);
    if (error != std::errc{} || stop != first + text.size()) return std::nullopt;
    return value;
}

// One word for a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view word);
std::string shell_line(const Strings& words);
// Splits at spaces, honouring quotes and backslashes, and expands nothing. Nothing if a quote is left open.
std::optional<Strings> split_words(std::string_view line);

// The candidate that `word` is most likely a slip for.
std::optional<std::string> near_miss(std::string_view word, const Strings& candidates);

// Escapes control characters, so that users' text cannot break a line or drive the terminal.
std::string printable(std::string_view text);
// Printable, cut to a readable length, and in quotes.
std::string in_quotes(std::string_view text);
std::string with_commas(std::uint64_t number);
// "1 task", "2,001 tasks".
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace ferry
