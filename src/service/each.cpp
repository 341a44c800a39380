#include "service/each.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>

#include "files/patterns.hpp"
#include "service/places.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

// In a list only * makes a glob, since ? and [ are common in plain values. A backslash makes any of them plain.
bool is_glob(std::string_view value, bool alone) {
    for (std::size_t i = 0; i < value.size(); ++i) {
        const char c = value[i];
        if (c == '\\') ++i;
        if (c == '*' || (alone && (c == '?' || (c == '[' && contains(value.substr(i), "]"))))) return true;
    }
    return false;
}

std::string without_glob_escapes(std::string value) {
    for (std::size_t at = 0; (at = value.find('\\', at)) != std::string::npos; ++at) {
        if (contains("*?[", value.substr(at + 1, 1)) && at + 1 < value.size()) value.erase(at, 1);
    }
    return value;
}

}  // namespace

void add_each(Sweep& sweep, const std::string& text, const std::vector<GlobMatches>& matches,
              const std::string& workdir) {
    const auto equals = text.find('=');
    if (equals == std::string::npos || equals + 1 == text.size()) {
        throw bad_input("--each " + in_quotes(text) + " gives no values",
                        "NAME=VALUES, as in year=1980..2017 or model=a,b");
    }
    const auto name = text.substr(0, equals);
    const auto values = std::string_view(text).substr(equals + 1);
    if (auto axis = contains(values, ",") ? std::nullopt : parse_number_range(values)) {
        axis->names = {name};
        sweep.axes.push_back(std::move(*axis));
        return;
    }
    sweep.open_axis({name});
    const auto list = split_list(values);
    for (const auto& value : list) {
        if (const auto range = parse_number_range(value); range && range->numbers) {
            for (std::uint32_t i = 0; i < range->size; ++i) sweep.add_row({number_at(*range->numbers, i)});
            continue;
        }
        if (!is_glob(value, list.size() == 1)) {
            sweep.add_row({without_glob_escapes(value)});
            continue;
        }
        const auto known = std::ranges::find(matches, value, &GlobMatches::pattern);
        for (const auto& path : known != matches.end() ? known->paths : matches_of(value, workdir)) {
            sweep.add_row({path});
        }
    }
}

Strings globs_in(const std::string& each) {
    auto list = split_list(std::string_view(each).substr(std::min(each.find('='), each.size() - 1) + 1));
    const bool alone = list.size() == 1;
    std::erase_if(list, [&](const std::string& value) { return !is_glob(value, alone); });
    return list;
}

Strings matches_of(const std::string& pattern, const std::string& folder) {
    const auto expanded = with_home_expanded(pattern);
    const auto prefix = expanded.starts_with('/') ? "" : join_path(folder, "./");
    glob_t found{};
    const int status = glob((as_plain_text(prefix) + expanded).c_str(), 0, nullptr, &found);
    Strings paths;
    for (std::size_t i = 0; status == 0 && i < found.gl_pathc; ++i)
        paths.emplace_back(found.gl_pathv[i] + prefix.size());
    globfree(&found);
    if (!paths.empty()) return paths;
    throw bad_input(fmt::format("no file matches {} {}", in_quotes(pattern),
                                prefix.empty() ? "on " + platform::host_name() : "in " + printable(folder)),
                    "check the pattern; to pass *, ? or [ as text, put a backslash before it");
}

}  // namespace ferry
