// A worker's append-only account of its tasks. After the line `ferry-journal 1`, each record is a length byte,
// a kind and numbers as varints, and four bytes of checksum. Reading stops at a torn tail.
#pragma once

#include <functional>
#include <limits>

#include "model/attempt.hpp"
#include "util/disk.hpp"

namespace ferry {

class JournalWriter {
public:
    explicit JournalWriter(std::unique_ptr<AppendFile> file);

    // Buffered until `flush`, so that one task's result and the next one's start cost one write.
    void add(const Record& record);
    void flush();
    void sync();
    [[nodiscard]] std::uint64_t synced_length() const { return synced_; }

private:
    std::unique_ptr<AppendFile> file_;
    std::string buffer_;
    std::uint64_t written_ = 0;
    std::uint64_t synced_ = 0;
};

// Null for a pulse.
inline const Attempt* attempt_in(const Record& record) {
    const auto* result = std::get_if<Result>(&record);
    return result != nullptr ? &result->attempt : std::get_if<Attempt>(&record);
}

void encode_record(const Record& record, std::string& into);
// Takes one record off the front. Nothing, and nothing taken, if it is torn.
std::optional<Record> decode_record(std::string_view& bytes);

constexpr std::uint64_t kWholeJournal = std::numeric_limits<std::uint64_t>::max();
// Gets each record with the offset where it starts.
using RecordVisitor = std::function<void(const Record&, std::uint64_t)>;
// Reads in blocks from one record's offset (or 0) up to `to`, and returns where the last whole record ended.
std::uint64_t read_journal(Disk& disk, const std::string& path, std::uint64_t from, std::uint64_t to,
                           const RecordVisitor& visit);

}  // namespace ferry
