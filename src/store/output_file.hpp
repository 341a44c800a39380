// All that a worker's tasks print, in one file. After the line `ferry-output 1` come frames: the task, its claim,
// and a length whose top bit marks standard error (four little-endian bytes each), then the bytes.
#pragma once

#include <functional>

#include "model/attempt.hpp"
#include "util/disk.hpp"
#include "util/file.hpp"

namespace ferry {

enum class Stream : std::uint8_t { output, errors };
constexpr auto names_of(Stream /*unused*/) { return name_list("output", "errors"); }

class OutputWriter {
public:
    explicit OutputWriter(std::unique_ptr<AppendFile> file);
    void add(const Attempt& attempt, Stream stream, std::string_view bytes);
    void sync() { file_->sync(); }
    [[nodiscard]] std::uint64_t length() const { return length_; }

private:
    std::unique_ptr<AppendFile> file_;
    std::string frame_;
    std::uint64_t length_ = 0;
};

using OutputVisitor = std::function<void(Stream, std::string_view)>;

// Keeps one block in memory, however much a task printed.
class OutputReader {
public:
    explicit OutputReader(std::string path);
    // Gives the attempt's whole frames between two offsets, and returns where it stopped.
    std::uint64_t read(const Attempt& attempt, std::uint64_t from, std::uint64_t to, const OutputVisitor& visit);

private:
    std::string_view bytes_at(std::uint64_t offset, std::size_t length);

    std::string path_;
    std::string block_;
    std::uint64_t block_start_ = 0;
};

}  // namespace ferry
