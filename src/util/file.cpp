#include "util/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

namespace fs = std::filesystem;

// A hidden file beside its destination, gone at the end of the scope.
class Draft {
public:
    explicit Draft(const std::string& destination) : path_(parent_of(destination) + "/." + to_hex(random_number())) {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { unlink(path_.c_str()); }

    void write(std::string_view content, Durability durability) const {
        const auto file = File::create(path_);
        file.write(content);
        if (durability == Durability::synced) file.sync();
    }
    [[nodiscard]] const char* path() const { return path_.c_str(); }

private:
    std::string path_;
};

void open_up_tree(const std::string& path) {
    if (!open_up_folder(path)) return;
    std::error_code error;
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        open_up_tree(entry->path().string());
    }
}

}  // namespace

File& File::operator=(File&& other) noexcept {
    close();
    fd_ = std::exchange(other.fd_, -1);
    name_ = std::move(other.name_);
    return *this;
}

File File::open(const std::string& path) {
    auto file = open_if_present(path);
    if (!file) throw SystemError("read " + path, ENOENT);
    return std::move(*file);
}

std::optional<File> File::open_if_present(const std::string& path) {
    const int fd = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) return File(fd, path);
    if (errno == ENOENT || errno == ENOTDIR || errno == ESTALE) return std::nullopt;
    throw SystemError("read " + path);
}

File File::create(const std::string& path) {
    const int fd = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0) throw SystemError("write in " + parent_of(path));
    return File(fd, path);
}

File File::open_to_change(const std::string& path) {
    const int fd = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) throw SystemError("write in " + parent_of(path));
    return File(fd, path);
}

std::string File::read_at(std::uint64_t offset, std::size_t length) const {
    std::string bytes(length, '\0');
    std::size_t filled = 0;
    while (filled < length) {
        const auto count = pread(fd_, &bytes[filled], length - filled, static_cast<off_t>(offset + filled));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) throw SystemError("read " + name_);
        if (count > 0) filled += static_cast<std::size_t>(count);
    }
    bytes.resize(filled);
    return bytes;
}

std::string File::read_rest() const { return read_all(fd_, name_); }

void File::write(std::string_view bytes) const { write_all(fd_, bytes, name_); }

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
    if (lseek(fd_, static_cast<off_t>(offset), SEEK_SET) < 0) throw SystemError("write " + name_);
    write(bytes);
}

void File::resize(std::uint64_t length) const {
    if (ftruncate(fd_, static_cast<off_t>(length)) != 0) throw SystemError("write " + name_);
}

void File::sync() const {
    if (!platform::sync_content(fd_) && errno != EINVAL) throw SystemError("write " + name_);
}

void File::close() {
    if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

Pipe Pipe::open() {
    const auto ends = platform::open_pipe();
    if (!ends) throw SystemError("open a pipe");
    return {File(ends->front()), File(ends->back())};
}

void write_all(int fd, std::string_view bytes, const std::string& name) {
    while (!bytes.empty()) {
        const auto count = ::write(fd, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) throw SystemError("write " + name);
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

std::string read_all(int fd, const std::string& name) {
    std::string bytes;
    struct stat about{};
    if (fstat(fd, &about) == 0 && S_ISREG(about.st_mode)) bytes.reserve(static_cast<std::size_t>(about.st_size));
    std::array<char, 1 << 14> block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by read
    for (;;) {
        const auto count = ::read(fd, block.data(), block.size());
        if (count == 0) return bytes;
        if (count < 0 && errno != EINTR) throw SystemError("read " + name);
        if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
    }
}

bool read_some(const File& pipe, std::string& into) {
    std::array<char, 1 << 16> block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by read
    const auto count = read(pipe.fd(), block.data(), block.size());
    if (count > 0) into.append(block.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

std::string read_file(const std::string& path) { return File::open(path).read_rest(); }

std::optional<std::string> read_if_present(const std::string& path) {
    const auto file = File::open_if_present(path);
    if (!file) return std::nullopt;
    return file->read_rest();
}

void replace_file(const std::string& path, std::string_view content, Durability durability) {
    const Draft draft(path);
    draft.write(content, durability);
    if (rename(draft.path(), path.c_str()) != 0) throw SystemError("write " + path);
}

void write_program(const std::string& path, std::string_view content) {
    make_folders(parent_of(path));
    replace_file(path, content);
    if (chmod(path.c_str(), 0700) != 0) throw SystemError("write " + path);
}

bool create_once(const std::string& path, std::string_view content) {
    const Draft draft(path);
    draft.write(content, Durability::synced);
    if (link(draft.path(), path.c_str()) == 0) return true;
    const int code = errno;
    struct stat about{};
    if (stat(draft.path(), &about) == 0 && about.st_nlink > 1) return true;
    if (code == EEXIST) return false;
    if (code == EPERM || code == ENOTSUP) {
        throw Error(Blame::system, "the file system of " + parent_of(path) + " has no hard links",
                    "a folder on another file system");
    }
    throw SystemError("write " + path, code);
}

File lock_on_this_host(const std::string& path) {
    auto file = File::create(path);
    while (flock(file.fd(), LOCK_EX) != 0 && errno == EINTR) {}
    return file;
}

bool try_lock(const File& file) { return flock(file.fd(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

bool path_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_folder(const std::string& path) {
    struct stat about{};
    return stat(path.c_str(), &about) == 0 && S_ISDIR(about.st_mode);
}

double age_of(const std::string& path) {
    struct stat about{};
    if (stat(path.c_str(), &about) != 0) return std::numeric_limits<double>::infinity();
    return calendar_time() - static_cast<double>(about.st_mtim.tv_sec) -
           static_cast<double>(about.st_mtim.tv_nsec) / 1e9;
}

void make_folders(const std::string& path) {
    if (is_folder(path)) return;
    if (const auto parent = parent_of(path); parent != path) make_folders(parent);
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) throw SystemError("make the folder " + path);
}

Strings list_folder(const std::string& path) {
    Strings names;
    std::error_code error;
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (auto name = entry->path().filename().string(); !name.starts_with('.')) names.push_back(std::move(name));
    }
    if (error && error.value() != ENOENT) throw SystemError("list " + path, error.value());
    std::ranges::sort(names);
    return names;
}

bool open_up_folder(const std::string& path) {
    struct stat about{};
    if (lstat(path.c_str(), &about) != 0 || !S_ISDIR(about.st_mode)) return false;
    if ((about.st_mode & S_IRWXU) != S_IRWXU) chmod(path.c_str(), (about.st_mode & 07777U) | S_IRWXU);
    return true;
}

void remove_tree(const std::string& path) {
    std::error_code error;
    // A process on its way out may add or remove a file meanwhile.
    for (int attempt = 0; attempt < 5; ++attempt) {
        fs::remove_all(path, error);
        if (!error) return;
        if (error.value() == EACCES) open_up_tree(path);
    }
    throw SystemError("remove " + path, error.value());
}

std::string current_folder() {
    std::error_code error;
    const auto path = fs::current_path(error);
    if (error) throw bad_input("the current folder no longer exists", "cd to a folder that does");
    return path.string();
}

std::string absolute_path(const std::string& path, const std::string& base) {
    if (path.starts_with('/')) return path;
    return (base.ends_with('/') ? base : base + "/") + (path.starts_with("./") ? path.substr(2) : path);
}

std::string parent_of(const std::string& path) {
    const auto slash = path.rfind('/');
    if (slash == std::string::npos) return ".";
    return path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::optional<std::string> real_path(const std::string& path) {
    std::error_code error;
    auto real = fs::canonical(path, error).string();
    if (error) return {};
    return real;
}

std::string tidy_path(const std::string& path) {
    auto tidy = fs::path(path).lexically_normal().string();
    if (tidy.size() > 1 && tidy.ends_with('/')) tidy.pop_back();
    return tidy == "." ? "" : tidy;
}

std::optional<std::string> path_below(const std::string& path, const std::string& folder) {
    if (path == folder) return "";
    const auto prefix = folder.ends_with('/') ? folder : folder + "/";
    if (!path.starts_with(prefix)) return {};
    return path.substr(prefix.size());
}

std::string join_path(const std::string& folder, const std::string& rest) {
    return folder.empty() || rest.empty() || folder.ends_with('/') ? folder + rest : folder + "/" + rest;
}

std::string existing_part_of(std::string path) {
    while (!is_folder(path) && path != "/") path = parent_of(path);
    return path;
}

}  // namespace ferry
