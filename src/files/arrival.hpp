// Putting fetched files into the project. Nothing of the user's is replaced or removed, and nothing is written outside
// it, whatever the names and links that come.
#pragma once

#include <map>

#include "files/file_list.hpp"

namespace ferry {

struct Landing {
    enum class Way : std::uint8_t { in_place, already_there, beside, left };
    Way way = Way::left;
    std::string path;  // where it is now
};

class Arrival {
public:
    // Whether this file here is one that a result may replace.
    using Replaceable = std::function<bool(const FileEntry& here)>;

    // `project` is a real path, and `label` marks a file that is kept beside another.
    Arrival(std::string project, std::string label, Replaceable replaceable)
        : project_(std::move(project)), label_(std::move(label)), replaceable_(std::move(replaceable)) {}

    // `staged` is where a regular file's content waits. It is moved from there.
    Landing place(const FileEntry& entry, const std::string& staged);

    // Version control's own folders hold programs that it would run.
    static bool is_barred(std::string_view path);

private:
    // Its real path, made if need be. Nothing if a file, or a link to elsewhere, is in the way.
    const std::optional<std::string>& folder_for(const std::string& path);
    [[nodiscard]] bool is_open_to_results(const std::string& real) const;
    [[nodiscard]] bool is_tame(const std::string& target, const std::string& folder) const;

    std::string project_;
    std::string label_;
    Replaceable replaceable_;
    std::map<std::string, std::optional<std::string>> folders_;
};

}  // namespace ferry
