#include "store/results_file.hpp"

#include <cstring>

#include "util/hash.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

constexpr std::string_view kHeader = "ferry-results 1\n";
constexpr std::uint32_t kContinued = 1U << 31;
constexpr std::uint32_t kEndsAttempt = 1U << 30;
constexpr std::size_t kLongestPiece = kMiB;

struct PieceHeader {
    TaskId task;
    std::uint32_t length_and_marks;
    std::uint64_t checksum;

    [[nodiscard]] std::uint64_t checksum_with(std::string_view bytes) const {
        return hash_of(bytes) ^ (std::uint64_t{task} << 32U | length_and_marks);
    }
};

}  // namespace

ResultsWriter::ResultsWriter(std::unique_ptr<AppendFile> file) : file_(std::move(file)) { file_->append(kHeader); }

void ResultsWriter::add(TaskId task, const File& source, std::uint64_t from, std::uint64_t to, bool ends_attempt) {
    for (bool is_last = false; !is_last; from += kLongestPiece) {
        is_last = to - from <= kLongestPiece;
        const auto bytes = source.read_at(from, is_last ? to - from : kLongestPiece);
        const auto marks = !is_last ? kContinued : ends_attempt ? kEndsAttempt : 0;
        PieceHeader header{task, static_cast<std::uint32_t>(bytes.size()) | marks};
        header.checksum = header.checksum_with(bytes);
        file_->append(std::string(reinterpret_cast<const char*>(&header), sizeof header).append(bytes));
    }
}

std::optional<Block> read_block(const File& file, std::uint64_t offset,
                                const std::function<void(std::uint64_t, std::string)>& visit) {
    if (offset == 0) check_heading(file.read_at(0, 2 * kHeader.size()), kHeader, file.name());
    for (Block block{.next = std::max<std::uint64_t>(offset, kHeader.size())};;) {
        PieceHeader header{};
        const auto header_bytes = file.read_at(block.next, sizeof header);
        if (header_bytes.size() < sizeof header) return {};
        std::memcpy(&header, header_bytes.data(), sizeof header);
        const std::size_t length = header.length_and_marks & ~(kContinued | kEndsAttempt);
        if (length > kLongestPiece) return {};
        auto bytes = file.read_at(block.next + sizeof header, length);
        if (bytes.size() < length || header.checksum != header.checksum_with(bytes)) return {};
        if (length > 0) visit(block.size, std::move(bytes));
        block = {header.task, block.size + length, (header.length_and_marks & kEndsAttempt) != 0,
                 block.next + sizeof header + length};
        if ((header.length_and_marks & kContinued) == 0) return block;
    }
}

}  // namespace ferry
