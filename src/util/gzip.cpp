#include "util/gzip.hpp"

#include <zlib.h>

#include "util/error.hpp"
#include "util/units.hpp"

namespace ferry {

Inflater::Inflater() : stream_(std::make_unique<z_stream>()), block_(256 * kKiB, '\0') {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(stream_.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

void Inflater::add(std::string_view bytes, const std::function<void(std::string_view)>& give) {
    auto& stream = *stream_;
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = static_cast<uInt>(bytes.size());
    for (bool is_full = false; stream.avail_in > 0 || is_full;) {
        // Another member may follow, or a tape's padding.
        if (is_whole_ && *stream.next_in == 0) return;
        stream.next_out = reinterpret_cast<Bytef*>(block_.data());
        stream.avail_out = static_cast<uInt>(block_.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            throw Error(Blame::system, "its gzip packing is damaged", "gzip -t FILE, and fetch it again");
        is_whole_ = status == Z_STREAM_END;
        is_full = stream.avail_out == 0 && !is_whole_;
        give({block_.data(), block_.size() - stream.avail_out});
        if (is_whole_) inflateReset(&stream);
    }
}

}  // namespace ferry
