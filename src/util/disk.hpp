// The few file operations that hosts use to talk through a shared file system. Reads may be stale:
// a file can look shorter than it is, or missing. The simulator has a twin that makes the most of that.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ferry {

class AppendFile {
public:
    virtual ~AppendFile() = default;
    virtual void append(std::string_view bytes) = 0;
    virtual void sync() = 0;
};

class Disk {
public:
    virtual ~Disk() = default;
    virtual bool exists(const std::string& path) = 0;
    virtual std::optional<std::string> read(const std::string& path) = 0;
    // Empty if the file is missing.
    virtual std::string read_part(const std::string& path, std::uint64_t offset, std::size_t length) = 0;
    // False says only that the file exists. Read it back to learn whose it is.
    virtual bool create_once(const std::string& path, std::string_view content) = 0;
    virtual std::unique_ptr<AppendFile> create(const std::string& path) = 0;
    // Renames a file and empties it, which takes no space and frees some. Does nothing if it is missing.
    virtual void give_up(const std::string& path, const std::string& new_name) = 0;
    // Asks the file system to forget what it has cached about a folder. It may not.
    virtual void refresh(const std::string& folder) = 0;
};

Disk& real_disk();

}  // namespace ferry
