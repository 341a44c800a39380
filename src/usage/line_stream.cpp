#include "usage/line_stream.hpp"

#include <fmt/core.h>

#include <utility>

#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace ferry {
namespace {

constexpr std::size_t kMagicLength = 4;

void refuse_other_packings(std::string_view head) {
    constexpr std::pair<std::string_view, const char*> kPackings[] = {{"\xfd"
                                                                       "7zX",
                                                                       "xzcat"},
                                                                      {"BZh", "bzcat"},
                                                                      {"\x28\xb5\x2f\xfd", "zstdcat"},
                                                                      {"PK\x03\x04", "unzip -p"}};
    for (const auto& [magic, command] : kPackings) {
        if (head.starts_with(magic))
            throw bad_input("it is packed, and not by gzip", fmt::format("{} FILE | ferry usage import -", command));
    }
}

}  // namespace

void LineStream::add(std::string_view bytes) {
    if (has_begun_) return unpack(bytes);
    head_ += bytes;
    if (head_.size() < kMagicLength) return;
    has_begun_ = true;
    refuse_other_packings(head_);
    if (head_.starts_with(kGzipMagic)) inflater_ = std::make_unique<Inflater>();
    unpack(std::exchange(head_, {}));
}

void LineStream::unpack(std::string_view bytes) {
    inflater_ ? inflater_->add(bytes, [&](std::string_view plain) { decode(plain); }) : decode(bytes);
}

void LineStream::decode(std::string_view bytes) {
    if (encoding_ == Encoding::bytes) return cut(bytes);
    undecoded_ += bytes;
    if (encoding_ == Encoding::unseen) {
        if (undecoded_.size() < 2) return;
        encoding_ = undecoded_.starts_with(kLittleEndianMark) ? Encoding::little_endian
                    : undecoded_.starts_with(kBigEndianMark)  ? Encoding::big_endian
                                                              : Encoding::bytes;
        if (encoding_ == Encoding::bytes) return cut(std::exchange(undecoded_, {}));
    }
    cut(take_utf16(undecoded_, encoding_ == Encoding::big_endian, "it"));
}

void LineStream::cut(std::string_view text) {
    std::string opening;
    if (line_end_ == 0) {
        // Only what follows the first return tells whether returns end the lines.
        const auto seen = partial_.find_last_not_of('\r') + 1;
        partial_ += text;
        const auto first = partial_.find_first_of("\r\n", seen);
        const auto next = partial_.find_first_not_of('\r', first);
        if (next == std::string::npos && partial_.size() <= kLongestLogLine) return;
        line_end_ = next == std::string::npos || partial_[next] == '\n' ? '\n' : '\r';
        text = opening = std::exchange(partial_, {});
    }
    for (auto end = text.find(line_end_); end != std::string_view::npos; end = text.find(line_end_)) {
        if (!std::exchange(is_skipping_, false))
            give(partial_.empty() ? text.substr(0, end) : partial_.append(text.substr(0, end)), LineEnd::newline);
        partial_.clear();
        text.remove_prefix(end + 1);
    }
    if (!is_skipping_) partial_ += text;
    if (partial_.size() <= kLongestLogLine) return;
    give(std::exchange(partial_, {}), LineEnd::too_long);
    is_skipping_ = true;
}

void LineStream::give(std::string_view line, LineEnd end) {
    if (line.starts_with(kUtf8Mark)) line.remove_prefix(kUtf8Mark.size());
    if (line.ends_with('\r') && end == LineEnd::none) end = LineEnd::newline;
    while (line.ends_with('\r')) line.remove_suffix(1);
    take_(line, line.size() > kLongestLogLine ? LineEnd::too_long : end);
}

bool LineStream::finish() {
    partial_ += head_ + (encoding_ == Encoding::unseen ? undecoded_ : "");
    if (!partial_.empty()) give(std::exchange(partial_, {}), LineEnd::none);
    return !inflater_ || inflater_->is_whole();
}

}  // namespace ferry
