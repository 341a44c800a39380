// The lines of a log as it was saved, from its bytes in any portions: plain or gzipped, UTF-8 or UTF-16, with any line
// ends. Memory does not grow with the log.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "util/gzip.hpp"
#include "util/units.hpp"

namespace ferry {

enum class LineEnd : std::uint8_t { newline, none, too_long };
constexpr std::size_t kLongestLogLine = 16 * kMiB;

class LineStream {
public:
    // Of a line that is too long, only the start is given.
    using Take = std::function<void(std::string_view line, LineEnd end)>;
    explicit LineStream(Take take) : take_(std::move(take)) {}

    // Throws for a packing that it cannot undo, or that is damaged.
    void add(std::string_view bytes);
    // False if the packing broke off.
    bool finish();

private:
    enum class Encoding : std::uint8_t { unseen, bytes, little_endian, big_endian };

    void unpack(std::string_view bytes);
    void decode(std::string_view bytes);
    void cut(std::string_view text);
    void give(std::string_view line, LineEnd end);

    Take take_;
    std::string head_;  // until there is enough to tell the packing
    bool has_begun_ = false;
    std::unique_ptr<Inflater> inflater_;
    Encoding encoding_ = Encoding::unseen;
    std::string undecoded_;
    char line_end_ = 0;  // until the first line has ended
    std::string partial_;
    bool is_skipping_ = false;
};

}  // namespace ferry
