// One project as it was at each submission, on the cluster. A snapshot never changes, and shares each unchanged file
// with the one before by a hard link.
//
//     <id>/list, <id>/files/      the id is a hash of the list; `files` has only the regular files, read-only
//     <id>/users/<uid>            a run that needs it
//     incoming/                   the next one, while it is sent; what has arrived is writable
//     latest                      an id
#pragma once

#include "files/file_list.hpp"

namespace ferry {

std::string snapshot_id(std::string_view encoded_list);

// A file that is on the cluster already, as the result that the laptop's copy was fetched from.
struct KnownFile {
    std::string path;
    std::string at;
    std::uint64_t version = 0;
    void fields(auto& visit) { visit("path", path)("at", at)("version", version); }
};

class Snapshots {
public:
    explicit Snapshots(std::string folder) : folder_(std::move(folder)) {}

    [[nodiscard]] std::string path_of(const std::string& id) const { return folder_ + "/" + id; }
    [[nodiscard]] std::string incoming_files() const { return path_of("incoming") + "/files"; }
    [[nodiscard]] std::string latest() const;

    // False too if a purge has taken any of its files.
    [[nodiscard]] bool holds(const std::string& id) const;
    // Readies `incoming`, and gives the files that must still be sent. A changed one below `basis_below` finds its
    // old self in its place, so that only the difference travels.
    [[nodiscard]] FileList prepare(FileList files, const std::vector<KnownFile>& known, Bytes basis_below) const;
    // Makes `incoming` a snapshot, without the files that vanished from the laptop meanwhile. Gives its id.
    [[nodiscard]] std::string seal(const Strings& vanished) const;

    // `snapshot` is a path.
    static void add_user(const std::string& snapshot, const std::string& uid);
    static bool take_back_user(const std::string& snapshot, const std::string& uid);
    // Removes what no run needs any more; with the last run, everything. So it does, after a day, if none ever came.
    void remove_user(const std::string& uid) const;

private:
    // True if any is left that a run needs.
    bool remove_unused(const std::string& spared) const;

    std::string folder_;
};

}  // namespace ferry
