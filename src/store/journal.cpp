#include "store/journal.hpp"

#include <cmath>
#include <cstring>

#include "store/run_directory.hpp"
#include "util/hash.hpp"
#include "util/stored_format.hpp"

namespace ferry {
namespace {

constexpr std::string_view kMagic = "ferry-journal ";
constexpr std::string_view kHeader = "ferry-journal 1\n";
constexpr std::size_t kChecksumSize = 4;
constexpr std::size_t kBlockSize = 64 * kKiB;
constexpr double kMicrosecond = 1e-6;
constexpr std::uint64_t kLongestSpan = std::uint64_t{1} << 50;  // microseconds; exact in a double

void put(std::string& into, std::initializer_list<std::uint64_t> numbers) {
    for (auto number : numbers) {
        for (; number >= 0x80; number >>= 7) into += static_cast<char>(number | 0x80);
        into += static_cast<char>(number);
    }
}

std::uint64_t microseconds(Seconds span) { return static_cast<std::uint64_t>(std::llround(span / kMicrosecond)); }

// Numbers that a record lacks read as 0, and extra ones are ignored, so that records can gain fields.
class Numbers {
public:
    explicit Numbers(std::string_view bytes) : rest_(bytes) {}

    std::uint64_t wide() {
        std::uint64_t number = 0;
        for (unsigned shift = 0; !rest_.empty(); shift += 7) {
            const auto byte = static_cast<unsigned char>(rest_.front());
            rest_.remove_prefix(1);
            if (shift < 64) number |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) break;
        }
        return number;
    }
    std::uint32_t narrow() { return static_cast<std::uint32_t>(wide()); }
    Seconds span() { return static_cast<double>(std::min(wide(), kLongestSpan)) * kMicrosecond; }
    Attempt attempt() { return {narrow(), narrow(), narrow(), wide()}; }
    Outcome outcome() { return static_cast<Outcome>(std::min(wide(), static_cast<std::uint64_t>(Outcome::stalled))); }

private:
    std::string_view rest_;
};

std::uint32_t checksum_of(std::string_view bytes) { return static_cast<std::uint32_t>(hash_of(bytes)); }

}  // namespace

void encode_record(const Record& record, std::string& into) {
    const auto start = into.size();
    into += '\0';
    put(into, {record.index()});
    if (const auto* attempt = attempt_in(record)) {
        put(into, {attempt->task, attempt->claim, attempt->number, attempt->output_start});
    } else {
        put(into, {std::get<Pulse>(record).resident});
    }
    if (const auto* result = std::get_if<Result>(&record)) {
        put(into, {static_cast<std::uint64_t>(result->outcome), result->exit_code, result->signal,
                   microseconds(result->seconds), microseconds(result->cpu_seconds), result->max_rss,
                   result->output_length, result->code});
        if (result->warm) put(into, {1});
    }
    into[start] = static_cast<char>(into.size() - start - 1);
    const auto checksum = checksum_of(std::string_view(into).substr(start));
    into.append(reinterpret_cast<const char*>(&checksum), kChecksumSize);
}

std::optional<Record> decode_record(std::string_view& bytes) {
    if (bytes.empty()) return {};
    const std::size_t covered = 1 + static_cast<unsigned char>(bytes[0]);
    if (bytes.size() < covered + kChecksumSize) return {};
    std::uint32_t checksum = 0;
    std::memcpy(&checksum, &bytes[covered], kChecksumSize);
    if (checksum != checksum_of(bytes.substr(0, covered))) return {};
    Numbers in(bytes.substr(1, covered - 1));
    const auto kind = in.wide();
    if (kind >= std::variant_size_v<Record>) return {};
    bytes.remove_prefix(covered + kChecksumSize);
    if (kind == 0) return in.attempt();
    if (kind == 2) return Pulse{in.wide()};
    return Result{in.attempt(), in.outcome(), in.narrow(), in.narrow(), in.span(),
                  in.span(),    in.wide(),    in.wide(),   in.narrow(), in.wide() != 0};
}

JournalWriter::JournalWriter(std::unique_ptr<AppendFile> file) : file_(std::move(file)), buffer_(kHeader) {}

void JournalWriter::add(const Record& record) { encode_record(record, buffer_); }

void JournalWriter::flush() {
    if (buffer_.empty()) return;
    file_->append(buffer_);
    written_ += buffer_.size();
    buffer_.clear();
}

void JournalWriter::sync() {
    flush();
    file_->sync();
    synced_ = written_;
}

std::uint64_t read_journal(Disk& disk, const std::string& path, std::uint64_t from, std::uint64_t to,
                           const RecordVisitor& visit) {
    if (from == 0) {
        const auto header = disk.read_part(path, 0, kHeader.size());
        if (header.size() < kHeader.size() || !header.starts_with(kMagic) || to < kHeader.size()) return 0;
        check_heading(header, kHeader, path);
        from = kHeader.size();
    }
    while (from < to) {
        const auto block = disk.read_part(path, from, std::min<std::uint64_t>(kBlockSize, to - from));
        std::string_view rest = block;
        for (auto at = from; const auto record = decode_record(rest); at = from + block.size() - rest.size()) {
            visit(*record, at);
        }
        from += block.size() - rest.size();
        if (block.size() < kBlockSize || rest.size() == block.size()) break;
    }
    return from;
}

}  // namespace ferry
