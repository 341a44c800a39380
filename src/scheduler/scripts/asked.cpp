#include "scheduler/scripts/asked.hpp"

#include <fmt/core.h>

#include <csignal>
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
    try {
        set_indices(fields_of(text.substr(0, percent), ",[]"));
    } catch (const Unreadable&) {
        if (!reading->has_tasks) throw;
    }
    if (reading->has_tasks) array = "replaced";
}

void Asked::set_indices(const std::vector<std::string_view>& ranges) {
    constexpr std::size_t kLongestList = 1'000'000;
    if (ranges.empty()) throw Unreadable("an array");
    std::set<std::uint32_t> indices;
    for (const auto range : ranges) {
        const auto number = [](std::string_view digits) {
            return needed(to_number<std::uint32_t>(trim(digits)), "an array");
        };
        const auto parts = split(range, ':');
        const auto ends = split(parts[0], '-');
        const auto first = number(ends[0]);
        const auto last = number(ends.back());
        const auto step = parts.size() > 1 ? number(parts[1]) : 1;
        if (ends.size() > 2 || parts.size() > 2 || last < first || step == 0) throw Unreadable("an array");
        array = fmt::format("{}..{}:{}", first, last, step);
        if (ranges.size() == 1) {
            script.array = {first, last, step, std::uint64_t{(last - first) / step} + 1};
            return;
        }
        if (indices.size() + (last - first) / step > kLongestList) throw Unreadable("a list of at most a million");
        for (std::uint64_t index = first; index <= last; index += step)
            indices.insert(static_cast<std::uint32_t>(index));
    }
    array.clear();
    script.array = {*indices.begin(), *indices.rbegin(), 1, indices.size()};
    for (const auto index : indices) array += fmt::format("{}{}", array.empty() ? "" : ",", index);
}

void Asked::set_warning(std::string_view signal) {
    static const std::map<std::string, int> known{{"hup", SIGHUP},   {"int", SIGINT},   {"usr1", SIGUSR1},
                                                  {"usr2", SIGUSR2}, {"term", SIGTERM}, {"urg", SIGURG},
                                                  {"xcpu", SIGXCPU}, {"cont", SIGCONT}};
    const auto name = replaced(lowercase(signal), "sig", "");
    script.warning = known.contains(name) ? known.at(name) : needed(to_number<std::uint8_t>(name), "a signal");
}

void Asked::add_variables(std::string_view list) {
    Strings added;
    char quote = 0;  // that the last value has left open
    for (const auto part : fields_of(list, ",")) {
        const auto equals = part.find('=');
        const bool is_name =
            std::ranges::all_of(trim(part), [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }) &&
            !all_digits(trim(part).substr(0, 1));
        if (quote == 0 && equals != std::string_view::npos && equals > 0) {
            const auto opening = part.substr(equals + 1, 1);
            quote = opening == "'" || opening == "\"" ? opening[0] : '\0';
            added.push_back(
                fmt::format("{}={}", trim(part.substr(0, equals)), part.substr(equals + (quote == 0 ? 1 : 2))));
        } else if (!added.empty() && (quote != 0 || !is_name)) {
            added.back().append(",").append(part);
        }
        if (quote == 0 || !added.back().ends_with(quote)) continue;
        added.back().pop_back();
        quote = 0;
    }
    if (!added.empty()) append(choices["env"], added);
}

bool Asked::takes_whole_node() {
    // Its own scheduler gets the directive itself.
    if (reading->target == script.dialect || reading->target == "local") return false;
    choices["whole_node"] = {"true"};
    return true;
}

void Asked::set_mail_letters(std::string_view given, std::string_view letters) {
    auto& events = mail_on.emplace();
    for (const auto event : {MailEvent::begin, MailEvent::end, MailEvent::fail}) {
        if (contains(given, letters.substr(static_cast<std::size_t>(event), 1))) events.emplace_back(name_of(event));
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
