#include "files/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "files/patterns.hpp"
#include "util/encoding.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/saved_file.hpp"

namespace ferry {
namespace {

constexpr std::string_view kNeverSent =
#include "files/never_sent.txt.inc"
    ;

// A Python or conda environment, or an installed R package: all are built for this machine.
bool is_installed_software(const std::string& folder) {
    return std::ranges::any_of(std::array{"/pyvenv.cfg", "/conda-meta", "/Meta/package.rds"},
                               [&](const char* mark) { return path_exists(folder + mark); });
}

class Chooser {
public:
    Chooser(std::string project, std::string needed) : project_(std::move(project)), needed_(std::move(needed)) {
        for (const auto line : lines_of(kNeverSent)) ignored_.add(line);
        const auto path = project_ + "/.ferryignore";
        if (path_exists(path)) {
            const auto text = with_unix_line_ends(decode_text(read_saved(path, kSettingsLimits), printable(path)));
            for (const auto line : lines_of(text)) ignored_.add(line);
        }
    }

    bool operator()(FileEntry& entry) {
        const auto full = [&] { return join_path(project_, entry.path); };
        const bool folder = entry.kind == FileKind::folder || (entry.kind == FileKind::link && is_folder(full()));
        const bool in_ignored = !ignored_folder_.empty() && path_below(entry.path, ignored_folder_);
        const auto verdict = in_ignored ? true : ignored_.verdict(entry.path, folder);
        if (verdict ? *verdict : folder && is_installed_software(full())) {
            if (!path_below(needed_, entry.path)) return false;
            if (folder && !in_ignored) ignored_folder_ = entry.path;
        }
        return entry.kind != FileKind::link || follow_if_outside(entry, full());
    }

private:
    bool follow_if_outside(FileEntry& entry, const std::string& full) const {
        const auto real = real_path(full);
        if (!real) return true;  // it may mean something on the cluster
        if (path_below(*real, project_)) {
            // In the copy, where no folder on the way is a link, this leads to the same place.
            entry.target = std::filesystem::path(*real).lexically_relative(parent_of(full)).string();
            return true;
        }
        struct stat about{};
        auto followed = stat(real->c_str(), &about) == 0 ? entry_from(about, entry.path, "") : std::nullopt;
        if (!followed) return true;  // such as /dev/null
        if (followed->kind == FileKind::folder) refuse_endless(*real, entry.path);
        entry = std::move(*followed);
        return true;
    }

    void refuse_endless(const std::string& real, const std::string& path) const {
        bool loops = false;
        for (auto above = parent_of(join_path(project_, path)); above != "/"; above = parent_of(above)) {
            loops |= path_below(real_path(above).value_or(above), real).has_value();
        }
        if (!loops && !is_too_wide(real)) return;
        throw bad_input(fmt::format("the link {} leads to {}, which holds {}", in_quotes(path), printable(real),
                                    loops ? "the link itself" : "your whole home folder"),
                        "name the link in " + printable(project_) + "/.ferryignore");
    }

    std::string project_;
    std::string needed_;
    std::string ignored_folder_;  // entered only for the needed file
    PathPatterns ignored_;
};

}  // namespace

bool is_too_wide(const std::string& folder) {
    const auto home = real_path(variable("HOME"));
    return folder == "/" || (home && path_below(*home, folder));
}

FileList list_project(const std::string& project, const std::string& needed) {
    try {
        return scan_folder(project, Chooser(project, needed));
    } catch (const SystemError& error) {
        throw bad_input(printable(error.what()), "make it readable, or name it in .ferryignore");
    }
}

}  // namespace ferry
