// What the schedulers' ways of writing have in common.
#pragma once

#include <span>

#include "scheduler/scheduler.hpp"
#include "util/process.hpp"

namespace ferry {

// Their number, or a far larger one if they are not digits.
inline unsigned two_digits(std::string_view text, std::size_t at) {
    const auto tens = static_cast<unsigned>(text[at] - '0');
    const auto ones = static_cast<unsigned>(text[at + 1] - '0');
    return tens > 9 || ones > 9 ? 10'000 : 10 * tens + ones;
}

// The seconds of exactly such a text as `12:34:56`.
inline std::optional<unsigned> time_of_day(std::string_view text) {
    if (text.size() != 8 || text[2] != ':' || text[5] != ':') return {};
    const std::array parts{two_digits(text, 0), two_digits(text, 3), two_digits(text, 6)};
    if (parts[0] > 23 || parts[1] > 59 || parts[2] > 60) return {};
    return parts[0] * 3600 + parts[1] * 60 + parts[2];
}

// `[[hours:]minutes:]seconds`, where a part may be empty or have a fraction.
std::optional<Seconds> read_clock(std::string_view text);
std::string clock_text(Seconds span);
// A number with K, M, G, T or P, and perhaps a B, in powers of 1024. A bare one counts in `unit`.
std::optional<Bytes> read_size(std::string_view text, Bytes unit = 1);
// 0 for anything but a count.
unsigned count_in(std::string_view text);
// The value in a list such as `cpu=2,mem=4G`.
std::string_view listed_value(std::string_view list, std::string_view key);
// The last of the lines such as `NAME=value` or `NAME = "value"`. Empty if there is none.
std::string setting_in(std::string_view text, std::string_view name);
// This much later than now, by strftime.
std::string time_from_now(Seconds delay, const char* format);
// An array's own id stands for all its elements. `mark` begins an element's index, and `ending` takes its place.
Strings whole_jobs(const Strings& jobs, char mark, std::string_view ending = "");
// A file with a line for each core, or a count after each name.
std::vector<HostShare> read_host_lines(std::string_view text);

constexpr const char* kAdviceAtJobLimit = "wait until some of your jobs have ended, or cancel some";

struct RefusalKind {
    std::string_view phrases;            // in lower case, between bars
    std::optional<Objection> objection;  // nothing: the job may have been accepted, or asking again may do
    const char* advice = "";
};

// `id` is empty if the command named no job. The first kind that fits its words decides.
Submission read_submission(const CommandResult& result, const std::string& command, const std::string& id,
                           std::uint32_t count, std::string_view element_format, std::span<const RefusalKind> kinds);

// Sets the site's times and node sizes from the queues that jobs can reach, and from the nodes.
struct NodeFacts {
    NodeSize size;
    unsigned gpus = 0;
    unsigned count = 1;
};
void summarise_nodes(const std::vector<NodeFacts>& nodes, Site& site);
void summarise_queues(const std::vector<Queue>& queues, const std::string& named, Site& site);

}  // namespace ferry
