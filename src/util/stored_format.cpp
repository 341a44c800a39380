#include "util/stored_format.hpp"

#include <fmt/core.h>

#include "util/text.hpp"

namespace ferry {

LaterFormat::LaterFormat(const std::string& name, unsigned format)
    : Error(Blame::system, fmt::format("{} was written by a later ferry (format {})", name, format), "upgrade ferry") {}

void check_format(unsigned format, unsigned newest, const std::string& name) {
    if (format > newest) throw LaterFormat(name, format);
}

void check_heading(std::string_view start, std::string_view ours, const std::string& name) {
    const auto magic = ours.substr(0, ours.find(' ') + 1);
    const auto format_in = [&](std::string_view text) {
        return to_number<unsigned>(text.substr(0, text.find('\n')).substr(magic.size())).value_or(0);
    };
    if (start.starts_with(magic)) check_format(format_in(start), format_in(ours), name);
}

}  // namespace ferry
