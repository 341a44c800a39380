// The two streams. Data goes to standard output, and ferry's own words to standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace ferry {

enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33 };

// Buffered until `flush_data`, or until something goes to standard error.
void print_data(std::string_view bytes);
void print_lines(const Strings& lines);
void flush_data();
void print_errors(std::string_view bytes);
// One line on standard error.
void say(std::string_view line);
std::string error_text(std::string_view what, std::string_view next_step, const std::string& label);
void say_error(std::string_view what, std::string_view next_step);
void say_warning(std::string_view what, std::string_view next_step = {});

// False for a pipe, a file, or a terminal that cannot move its cursor.
bool is_screen(int fd);
std::size_t screen_width(int fd);
// Plain unless standard error is a screen and NO_COLOR is unset.
std::string paint(std::string_view text, Colour colour);
// Throws if there is no terminal to ask on.
bool confirm(const std::string& question);

// Columns as wide as their widest cell; the last is not padded. Those from `first_number` on are set to the right.
Strings tabulate(const std::vector<Strings>& rows, std::size_t first_number = SIZE_MAX);

}  // namespace ferry
