#include "store/output_file.hpp"

#include <bit>
#include <cstring>
#include "util/stored_format.hpp"

namespace ferry {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kHeader = "ferry-output 1\n";
constexpr std::uint32_t kErrorsBit = 1U << 31;
constexpr std::size_t kLongestFrame = 256 * kKiB;

struct FrameHeader {
    TaskId task;
    EntryNumber claim;
    std::uint32_t length_and_stream;
};

}  // namespace

OutputWriter::OutputWriter(std::unique_ptr<AppendFile> file) : file_(std::move(file)), length_(kHeader.size()) {
    file_->append(kHeader);
}

void OutputWriter::add(const Attempt& attempt, Stream stream, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto part = bytes.substr(0, kLongestFrame);
        const FrameHeader header{attempt.task, attempt.claim,
                                 static_cast<std::uint32_t>(part.size()) | (stream == Stream::errors ? kErrorsBit : 0)};
        frame_.assign(reinterpret_cast<const char*>(&header), sizeof header).append(part);
        file_->append(frame_);
        length_ += frame_.size();
        bytes.remove_prefix(part.size());
    }
}

OutputReader::OutputReader(std::string path) : path_(std::move(path)) {
    check_heading(real_disk().read_part(path_, 0, 2 * kHeader.size()), kHeader, path_);
}

// Shorter than asked for only where the file, as this host sees it, ends.
std::string_view OutputReader::bytes_at(std::uint64_t offset, std::size_t length) {
    if (offset < block_start_ || offset + length > block_start_ + block_.size()) {
        block_ = real_disk().read_part(path_, offset, std::max<std::size_t>(length + sizeof(FrameHeader), 16 * kKiB));
        block_start_ = offset;
    }
    return std::string_view(block_).substr(offset - block_start_, length);
}

std::uint64_t OutputReader::read(const Attempt& attempt, std::uint64_t from, std::uint64_t to,
                                 const OutputVisitor& visit) {
    while (from < to) {
        FrameHeader header{};
        const auto header_bytes = bytes_at(from, sizeof header);
        if (header_bytes.size() < sizeof header) break;
        std::memcpy(&header, header_bytes.data(), sizeof header);
        const std::size_t length = header.length_and_stream & ~kErrorsBit;
        if (length == 0 || length > kLongestFrame) {
            block_.clear();  // a hole where writes have yet to arrive: read it afresh next time
            break;
        }
        if (header.task == attempt.task && header.claim == attempt.claim) {
            const auto bytes = bytes_at(from + sizeof header, length);
            if (bytes.size() < length) break;
            visit((header.length_and_stream & kErrorsBit) != 0 ? Stream::errors : Stream::output, bytes);
        }
        from += sizeof header + length;
    }
    return from;
}

}  // namespace ferry
