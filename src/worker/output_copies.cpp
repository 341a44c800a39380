#include "worker/output_copies.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.hpp"

namespace ferry {
namespace {

// These are the user's own files, so they follow the umask, and are not private as ferry's are.
void make_open_folders(const std::string& path) {
    if (is_folder(path) || path == "/") return;
    make_open_folders(parent_of(path));
    mkdir(path.c_str(), 0777);
}

}  // namespace

OutputCopies::OutputCopies(const ScriptSurroundings::Files& files) {
    for (std::size_t i = 0; i < files_.size(); ++i) {
        const auto& path = files.copies.at(i);
        if (path.empty()) continue;
        make_open_folders(parent_of(path));
        files_.at(i) = File(
            open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (files.appends.at(i) ? 0 : O_TRUNC), 0666),
            path);
        if (!files_.at(i).is_open()) throw SystemError("write " + path);
    }
}

std::optional<std::string> OutputCopies::add(Stream stream, std::string_view bytes) {
    auto& file = files_.at(static_cast<std::size_t>(stream));
    try {
        if (file.is_open()) file.write(bytes);
        return {};
    } catch (const SystemError& error) {
        file.close();
        return error.what();
    }
}

}  // namespace ferry
