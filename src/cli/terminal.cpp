#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "util/encoding.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/units.hpp"

namespace ferry {
namespace {

std::string& pending_data() {
    static std::string pending;
    return pending;
}

std::string indented(std::string prefix, std::string_view text, std::size_t indent) {
    std::string lines;
    for (const auto line : lines_of(text)) {
        lines.append(prefix).append(printable(line)).append("\n");
        prefix.assign(indent, ' ');
    }
    return lines;
}

}  // namespace

void print_data(std::string_view bytes) {
    if (pending_data().append(bytes).size() >= 64 * kKiB) flush_data();
}

void print_lines(const Strings& lines) {
    for (const auto& line : lines) print_data(line + "\n");
}

void flush_data() {
    auto& pending = pending_data();
    try {
        write_all(STDOUT_FILENO, pending, "to standard output");
    } catch (const SystemError&) {
        pending.clear();
        throw;
    }
    pending.clear();
}

void print_errors(std::string_view bytes) {
    flush_data();
    try {
        write_all(STDERR_FILENO, bytes, "to standard error");
    } catch (const SystemError&) {  // NOLINT(bugprone-empty-catch): there is nowhere left to say so
    }
}

void say(std::string_view line) { print_errors(std::string(line) + "\n"); }

std::string error_text(std::string_view what, std::string_view next_step, const std::string& label) {
    return indented(label + " ", what, 4) + indented("  try: ", next_step, 7);
}

void say_error(std::string_view what, std::string_view next_step) {
    print_errors(error_text(what, next_step, paint("error:", Colour::red)));
}

void say_warning(std::string_view what, std::string_view next_step) {
    print_errors(error_text(what, next_step, "warning:"));
}

bool is_screen(int fd) { return isatty(fd) == 1 && variable("TERM") != "dumb"; }

std::size_t screen_width(int fd) {
    winsize size{};
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string paint(std::string_view text, Colour colour) {
    static const bool coloured = is_screen(STDERR_FILENO) && variable("NO_COLOR").empty();
    return coloured ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : std::string(text);
}

bool confirm(const std::string& question) {
    if (isatty(STDIN_FILENO) != 1) throw bad_input("there is no terminal to ask on: " + question, "add --yes");
    print_errors(question + " [y/N] ");
    std::array<char, 256> answer{};
    return read(STDIN_FILENO, answer.data(), answer.size()) > 0 && (answer[0] == 'y' || answer[0] == 'Y');
}

Strings tabulate(const std::vector<Strings>& rows, std::size_t first_number) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
    }
    Strings lines;
    for (const auto& row : rows) {
        auto& line = lines.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string gap(widths[i] - width_of(row[i]), ' ');
            line += (i < first_number ? row[i] + gap : gap + row[i]) + "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
    }
    return lines;
}

}  // namespace ferry
