// The usage store as it is read. `jobs` is for users' queries. A report reads the same jobs from packed blocks, which
// is ten times as quick. docs/formats.md has the format.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "usage/sqlite.hpp"
#include "util/named_enum.hpp"

namespace ferry {

static_assert(std::endian::native == std::endian::little);

// Whose a job is, and where it ran. The names that are not known are empty.
enum class Facet : std::uint8_t { cluster, user, group, account, queue };
using Party = std::array<std::string, 5>;

enum class Ending : std::uint8_t { other, failed, cancelled };

struct JobFigures {
    static constexpr std::uint32_t kNoWait = UINT32_MAX;
    std::uint32_t party = 0;
    std::uint32_t began = 0;  // of the span that its wall time is spread over
    std::uint32_t ended = 0;  // 0 if it has no date
    std::uint32_t wall = 0;
    std::uint32_t wait = kNoWait;
    std::uint32_t cores = 0;
    std::uint16_t gpus = 0;
    Ending ending = Ending::other;
    std::uint8_t unused = 0;
    float cpu_seconds = -1;
    float memory_asked = 0;
    float memory_used = 0;
};
static_assert(sizeof(JobFigures) == 40);

// What tells a job from all others.
struct JobMark {
    std::uint64_t hash = 0;
    std::uint32_t ended = 0;
    std::uint32_t ended_as_written = 0;
    std::uint32_t cluster = 0;  // a hash of its name, or 0 if neither the log nor the user has named it
    std::uint32_t element = 0;  // its index in an array plus 1, or 0 if its record broke off before that

    std::uint32_t told = 0;  // a bit for each detail that its record had
    std::uint32_t row = 0;   // in `jobs`

    [[nodiscard]] bool tells_more_than(const JobMark& other) const {
        return told != other.told && (told & other.told) == other.told;
    }
    // It may have been read in another time zone.
    [[nodiscard]] bool is_same_job(const JobMark& other) const {
        const auto agree = [](std::uint32_t one, std::uint32_t another) {
            return one == another || one == 0 || another == 0;
        };
        return hash == other.hash && (ended == other.ended || ended_as_written == other.ended_as_written) &&
               agree(cluster, other.cluster) && agree(element, other.element);
    }
};
static_assert(sizeof(JobMark) == 32);

struct Extent {
    std::int64_t first = INT64_MAX;
    std::int64_t last = INT64_MIN;
    void add(std::int64_t value) { *this = {std::min(first, value), std::max(last, value)}; }
    [[nodiscard]] bool meets(const Extent& other) const { return first <= other.last && other.first <= last; }
};

// Enough of a block to pass it over unread.
struct BlockBounds {
    std::int64_t id = 0;
    std::int64_t jobs = 0;
    std::int64_t first_busy = INT64_MAX;  // among its jobs that have a date
    Extent ended;
    Extent written;
    Extent numbers;  // of the jobs' ids

    void add(const JobFigures& figures, const JobMark& mark);
    [[nodiscard]] bool may_share_jobs(const BlockBounds& other) const {
        return numbers.meets(other.numbers) && (ended.meets(other.ended) || written.meets(other.written));
    }
};

constexpr std::size_t kJobsInABlock = 32'768;  // at most
constexpr unsigned kUsageFormat = 1;
constexpr std::int64_t kUsageApplication = 0x66657279;  // "fery"

// Throws if it is not ferry's, or is from a later ferry.
void check_store(const Database& store);
// By their ids, from 0.
std::vector<Party> parties_in(const Database& store);
std::vector<BlockBounds> blocks_in(const Database& store);

}  // namespace ferry
