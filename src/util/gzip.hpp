// Undoes gzip, a portion at a time.
#pragma once

#include <functional>
#include <memory>
#include <string>

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's

namespace ferry {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

class Inflater {
public:
    Inflater();
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater();

    // Throws if the bytes are damaged.
    void add(std::string_view bytes, const std::function<void(std::string_view)>& give);
    // Whether they may end here.
    [[nodiscard]] bool is_whole() const { return is_whole_; }

private:
    std::unique_ptr<z_stream_s> stream_;
    std::string block_;
    bool is_whole_ = false;
};

}  // namespace ferry
