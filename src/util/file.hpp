// Files and folders. Whatever is created here is private to its owner. Failures throw SystemError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "util/text.hpp"

namespace ferry {

// Owns a descriptor: a file, or the end of a pipe.
class File {
public:
    File() = default;
    explicit File(int fd, std::string name = "a pipe") : fd_(fd), name_(std::move(name)) {}
    File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)), name_(std::move(other.name_)) {}
    File& operator=(File&& other) noexcept;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { close(); }

    static File open(const std::string& path);
    static std::optional<File> open_if_present(const std::string& path);
    // Creates the file, or empties it.
    static File create(const std::string& path);
    // For reading and writing. Creates the file, or keeps what it holds.
    static File open_to_change(const std::string& path);

    [[nodiscard]] int fd() const { return fd_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_open() const { return fd_ >= 0; }
    // Shorter than `length` only at the end of the file.
    [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t length) const;
    [[nodiscard]] std::string read_rest() const;
    void write(std::string_view bytes) const;
    void write_at(std::uint64_t offset, std::string_view bytes) const;
    void resize(std::uint64_t length) const;
    void sync() const;
    void close();

private:
    int fd_ = -1;
    std::string name_;
};

struct Pipe {
    File reader;
    File writer;
    static Pipe open();
};

void write_all(int fd, std::string_view bytes, const std::string& name);
std::string read_all(int fd, const std::string& name);
// Appends what one read gives. False at the end of the stream.
bool read_some(const File& pipe, std::string& into);
std::string read_file(const std::string& path);
std::optional<std::string> read_if_present(const std::string& path);

enum class Durability : std::uint8_t { cached, synced };
// Readers see the old content or the new, never part of either.
void replace_file(const std::string& path, std::string_view content, Durability durability = Durability::synced);
// The same for a script that is to be run, in a folder that may be new.
void write_program(const std::string& path, std::string_view content);
// Gives `path` its whole content at once, by link. False if it exists: then somebody else was first, or,
// on a network file system, an earlier copy of this very request was.
bool create_once(const std::string& path, std::string_view content);

// Held until the file is closed. Other hosts may not see it, and some file systems grant it to everyone.
File lock_on_this_host(const std::string& path);
// The same, without waiting. False if another process holds it.
bool try_lock(const File& file);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
// Seconds since it was last written, by this host's calendar. Infinite if it is missing.
double age_of(const std::string& path);
void make_folders(const std::string& path);
// Sorted names, without hidden ones. None if the folder is missing.
Strings list_folder(const std::string& path);
// Lets the owner list, enter and change it. False if it is no folder, or a link to one.
bool open_up_folder(const std::string& path);
// Also where a program has left folders read-only.
void remove_tree(const std::string& path);

std::string current_folder();
std::string absolute_path(const std::string& path, const std::string& base);
std::string parent_of(const std::string& path);
std::string base_name(const std::string& path);
// With every link followed. Nothing if it leads nowhere.
std::optional<std::string> real_path(const std::string& path);
// Without `.` and `..`, going by the text alone. Empty for `.` itself.
std::string tidy_path(const std::string& path);
// What follows `folder` in `path`: empty for the folder itself, and nothing for a path elsewhere.
std::optional<std::string> path_below(const std::string& path, const std::string& folder);
// Either part may be empty.
std::string join_path(const std::string& folder, const std::string& rest);
// The nearest folder at or above the path that exists.
std::string existing_part_of(std::string path);

}  // namespace ferry
