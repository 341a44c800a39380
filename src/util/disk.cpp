#include "util/disk.hpp"

#include <unistd.h>

#include <cstdio>

#include "util/file.hpp"

namespace ferry {
namespace {

class RealAppendFile final : public AppendFile {
public:
    explicit RealAppendFile(const std::string& path) : file_(File::create(path)) {}

    void append(std::string_view bytes) override {
        unsynced_ = true;
        file_.write(bytes);
    }
    void sync() override {
        if (unsynced_) file_.sync();
        unsynced_ = false;
    }

private:
    File file_;
    bool unsynced_ = false;
};

class RealDisk final : public Disk {
public:
    bool exists(const std::string& path) override { return path_exists(path); }
    std::optional<std::string> read(const std::string& path) override { return read_if_present(path); }

    std::string read_part(const std::string& path, std::uint64_t offset, std::size_t length) override {
        const auto file = File::open_if_present(path);
        return file ? file->read_at(offset, length) : std::string();
    }
    bool create_once(const std::string& path, std::string_view content) override {
        return ferry::create_once(path, content);
    }
    std::unique_ptr<AppendFile> create(const std::string& path) override {
        return std::make_unique<RealAppendFile>(path);
    }
    void give_up(const std::string& path, const std::string& new_name) override {
        if (truncate(path.c_str(), 0) == 0) static_cast<void>(std::rename(path.c_str(), new_name.c_str()));
    }
    // NFS checks a folder with the server whenever it is opened.
    void refresh(const std::string& folder) override { File::open_if_present(folder); }
};

}  // namespace

Disk& real_disk() {
    static RealDisk disk;
    return disk;
}

}  // namespace ferry
