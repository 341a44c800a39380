#include "util/zip.hpp"

#include <minizip/unzip.h>

#include "util/error.hpp"

namespace ferry {
namespace {

constexpr int kIgnoringCase = 2;

ZipArchive::Cursor& cursor_at(void* stream) { return *static_cast<ZipArchive::Cursor*>(stream); }

// minizip has readers only for files.
unzFile open_in_memory(ZipArchive::Cursor& cursor) {
    zlib_filefunc64_def calls{};
    calls.opaque = &cursor;
    calls.zopen64_file = [](void* opaque, const void*, int) { return opaque; };
    calls.zread_file = [](void*, void* stream, void* into, uLong size) -> uLong {
        auto& [bytes, at] = cursor_at(stream);
        const auto count = bytes.copy(static_cast<char*>(into), size, at);
        at += count;
        return count;
    };
    calls.ztell64_file = [](void*, void* stream) -> ZPOS64_T { return cursor_at(stream).at; };
    calls.zseek64_file = [](void*, void* stream, ZPOS64_T offset, int origin) -> long {
        auto& [bytes, at] = cursor_at(stream);
        const auto base = origin == ZLIB_FILEFUNC_SEEK_SET ? 0 : origin == ZLIB_FILEFUNC_SEEK_CUR ? at : bytes.size();
        if (offset > bytes.size() - base) return -1;
        at = base + offset;
        return 0;
    };
    calls.zclose_file = calls.zerror_file = [](void*, void*) { return 0; };
    return unzOpen2_64("", &calls);
}

}  // namespace

ZipArchive::ZipArchive(std::string_view bytes, std::string name)
    : cursor_(std::make_unique<Cursor>(Cursor{bytes})),
      name_(std::move(name)),
      handle_(open_in_memory(*cursor_), unzClose) {
    if (!handle_) fail();
}

void ZipArchive::fail() const { throw bad_input(name_ + " is damaged or cut short", "save or copy it again"); }

std::optional<Bytes> ZipArchive::size_of(const std::string& member) {
    unz_file_info64 about{};
    if (unzLocateFile(handle_.get(), member.c_str(), kIgnoringCase) != UNZ_OK) return {};
    if (unzGetCurrentFileInfo64(handle_.get(), &about, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK) fail();
    return about.uncompressed_size;
}

void ZipArchive::read(const std::string& member, const std::function<bool(std::string_view)>& take) {
    if (!size_of(member) || unzOpenCurrentFile(handle_.get()) != UNZ_OK) fail();
    std::string portion(64 * kKiB, '\0');
    for (;;) {
        const int count = unzReadCurrentFile(handle_.get(), portion.data(), static_cast<unsigned>(portion.size()));
        if (count < 0) fail();
        if (count == 0 || !take({portion.data(), static_cast<std::size_t>(count)})) break;
    }
    if (unzCloseCurrentFile(handle_.get()) != UNZ_OK) fail();
}

}  // namespace ferry
