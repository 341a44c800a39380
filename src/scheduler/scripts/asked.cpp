#include "scheduler/scripts/asked.hpp"

#include <fmt/core.h>

#include <set>

namespace ferry::scripts {

unsigned Asked::count(std::string_view text) {
    constexpr unsigned kLargest = 1'000'000;
    const auto number = to_number<unsigned>(trim(text));
    return needed(number > kLargest ? std::nullopt : number, "a whole number");
}

void Asked::set_array(std::string_view text) {
    const auto percent = std::min(text.find('%'), text.size());
    if (percent < text.size()) throttle = count(text.substr(percent + 1));
    std::map<std::uint32_t, std::string> ranges;
    for (const auto range : split(text.substr(0, percent), ',')) {
        const auto number = [](std::string_view digits) {
            return needed(to_number<std::uint32_t>(trim(digits)), "an array");
        };
        const auto parts = split(range, ':');
        const auto ends = split(parts[0], '-');
        const auto first = number(ends[0]);
        const auto last = number(ends.back());
        const auto step = parts.size() > 1 ? number(parts[1]) : 1;
        if (ends.size() > 2 || parts.size() > 2 || last < first || step == 0) throw Unreadable("an array");
        ranges.emplace(first, first == last ? std::to_string(first) : fmt::format("{}..{}:{}", first, last, step));
    }
    Strings sorted;
    for (const auto& [first, range] : ranges) sorted.push_back(range);
    array = join(sorted, ",");
}

void Asked::add_variables(std::string_view list) {
    for (const auto part : fields_of(list, ",")) {
        if (const auto equals = part.find('='); equals != std::string_view::npos && equals > 0) {
            choices["env"].emplace_back(trim(part));
        }
    }
}

void Asked::set_mail_letters(std::string_view given, std::string_view letters) {
    mail_on.clear();
    for (const auto event : {MailEvent::begin, MailEvent::end, MailEvent::fail}) {
        if (contains(given, letters.substr(static_cast<std::size_t>(event), 1))) mail_on.emplace_back(name_of(event));
    }
}

std::string file_pattern(std::string path, std::initializer_list<std::pair<std::string, const char*>> patterns) {
    if (const auto colon = path.find(':'); colon < path.find('/')) path.erase(0, colon + 1);
    path = replaced(path, "%", "%%");
    for (const auto& [spelling, pattern] : patterns) {
        if (spelling.starts_with('$')) path = replaced(path, "${" + spelling.substr(1) + "}", pattern);
        path = replaced(path, spelling, pattern);
    }
    return path;
}

}  // namespace ferry::scripts
