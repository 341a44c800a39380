// The members of a zip archive that is in memory.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "util/units.hpp"

namespace ferry {

constexpr std::string_view kZipMagic = "PK\x03\x04";

class ZipArchive {
public:
    // `bytes` outlive it. `name` is for messages.
    ZipArchive(std::string_view bytes, std::string name);

    // Unpacked. Nothing if there is no such member.
    std::optional<Bytes> size_of(const std::string& member);
    // Gives it in portions, for as long as `take` returns true. Throws if it is missing or damaged.
    void read(const std::string& member, const std::function<bool(std::string_view)>& take);

    struct Cursor {
        std::string_view bytes;
        std::size_t at = 0;
    };

private:
    [[noreturn]] void fail() const;

    std::unique_ptr<Cursor> cursor_;
    std::string name_;
    std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace ferry
