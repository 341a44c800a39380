#include "worker/backtraces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/range_set.hpp"

namespace ferry {
namespace {

// From `#1  0x00007f in solve (n=3) at heat.c:12`, its function and its place.
std::pair<std::string_view, std::string_view> read_frame(std::string_view line) {
    line = trim(line.substr(std::min(line.find(' '), line.size())));
    if (line.starts_with("0x") && contains(line, " in ")) line.remove_prefix(line.find(" in ") + 4);
    const auto place = std::min(line.rfind(") at "), line.rfind(") from "));
    return {line.substr(0, line.find(" (")), line.substr(std::min(place, line.size()))};
}

// Where a waiting rank happens to be inside MPI is chance, so the frames below the program's call are left out.
std::vector<std::string_view> frames_of(std::string_view trace) {
    auto lines = lines_of(trace);
    const bool was_interrupted = trace.starts_with("interrupted");
    std::erase_if(lines, [](auto line) { return !line.starts_with('#'); });
    const auto call = std::find_if(lines.rbegin(), lines.rend(), [](auto line) {
        return starts_with_any(lowercase(read_frame(line).first), {"mpi_", "pmpi_"});
    });
    if (was_interrupted && call != lines.rend()) lines.erase(lines.begin(), call.base() - 1);
    return lines;
}

}  // namespace

std::string merged_backtraces(const std::map<unsigned, std::string>& by_rank) {
    struct Group {
        std::string likeness;
        std::string_view why;
        std::vector<std::string_view> frames;
        RangeSet ranks;
    };
    std::vector<Group> groups;
    for (const auto& [rank, trace] : by_rank) {
        Group own{.why = std::string_view(trace).substr(0, trace.find('\n')), .frames = frames_of(trace)};
        own.likeness = own.why;
        for (const auto frame : own.frames)
            own.likeness.append(read_frame(frame).first).append(read_frame(frame).second);
        const auto like = std::ranges::find(groups, own.likeness, &Group::likeness);
        (like == groups.end() ? groups.emplace_back(std::move(own)) : *like).ranks.insert(rank);
    }
    // The cause first, and those that only waited for it last.
    std::ranges::stable_sort(groups, {},
                             [](const Group& one) { return std::pair(one.why == "interrupted", one.ranks.size()); });
    std::string text;
    for (const auto& group : groups) {
        const bool is_one = group.ranks.size() == 1;
        text += fmt::format(
            "\n{} {}: {}{}\n", is_one ? "rank" : "ranks", group.ranks.text(), printable(group.why),
            is_one || group.frames.empty() ? "" : fmt::format(" (the values are rank {}'s)", group.ranks.front()));
        for (const auto frame : group.frames) text += "  " + printable(frame) + "\n";
    }
    return text;
}

}  // namespace ferry
