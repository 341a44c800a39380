// What a worker's calls return, in one file. After the line `ferry-results 1` come pieces: the task, a length with two
// marks (four little-endian bytes each), a checksum (eight), then the bytes. A block is the pieces up to one that is
// not marked as continued. Its bytes mean nothing to ferry.
#pragma once

#include <functional>

#include "model/spec.hpp"
#include "util/disk.hpp"
#include "util/file.hpp"

namespace ferry {

class ResultsWriter {
public:
    explicit ResultsWriter(std::unique_ptr<AppendFile> file);
    // The block is this part of `source`, and may be empty.
    void add(TaskId task, const File& source, std::uint64_t from, std::uint64_t to, bool ends_attempt);
    void sync() { file_->sync(); }

private:
    std::unique_ptr<AppendFile> file_;
};

struct Block {
    TaskId task = 0;
    std::uint64_t size = 0;
    bool ends_attempt = false;
    std::uint64_t next = 0;  // where the one after it starts
};

// Gives the pieces of the block at `offset` (0: the first), each with its place in the block. Returns nothing if the
// block is not all there yet, as this host sees it; the pieces that were given then count for nothing.
std::optional<Block> read_block(const File& file, std::uint64_t offset,
                                const std::function<void(std::uint64_t, std::string)>& visit);

}  // namespace ferry
