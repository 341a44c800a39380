// Jobs on their way from a log to the store, a block at a time.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "usage/readers/reader.hpp"
#include "usage/store.hpp"

namespace ferry {

struct JobBatch {
    static constexpr std::size_t kMostText = 8 * kMiB;

    // What `jobs` has beside the figures.
    struct Row {
        const Party* party = nullptr;
        std::uint32_t text = 0;  // where its id begins, which its name follows
        std::uint32_t id_length = 0;
        std::uint32_t name_length = 0;
        std::uint32_t submitted = 0;
        std::uint32_t started = 0;
        std::optional<JobState> state;
        std::int64_t number = 0;  // that its id begins with
        Seconds cpu_seconds = 0;
        Bytes memory_asked = 0;
        Bytes memory_used = 0;
    };

    std::uint64_t dump = 0;  // jobs of one dump are never taken for one another
    std::size_t log = 0;
    std::vector<JobFigures> figures;
    std::vector<JobMark> marks;
    std::vector<Row> rows;
    std::string text;

    [[nodiscard]] bool is_full() const { return rows.size() >= kJobsInABlock || text.size() >= kMostText; }
    [[nodiscard]] BlockBounds bounds() const;
    void clear();
    void keep_only(const std::vector<bool>& kept);
};

// Where a job's cluster has its name from. Only one that is stated keeps like jobs apart.
enum class Naming : std::uint8_t { format, pull, stated };

// Numbers each party that it meets.
class Packer {
public:
    explicit Packer(const std::vector<Party>& known);
    void add(const EndedJob& job, Naming naming, JobBatch& batch);
    [[nodiscard]] const std::deque<Party>& parties() const { return parties_; }

private:
    struct Numbered {
        std::uint32_t id = 0;
        std::uint32_t cluster_hash = 0;
        const Party* party = nullptr;
    };
    const Numbered& party_of(const EndedJob& job);
    const Numbered& enrol(const Party& party);

    std::deque<Party> parties_;
    absl::flat_hash_map<std::uint64_t, Numbered, std::identity> by_hash_;
};

}  // namespace ferry
