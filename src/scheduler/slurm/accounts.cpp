// The jobs that Slurm's accounts have, a span of days at a time, so that no one question is a heavy one.
#include <fmt/core.h>

#include "scheduler/replies.hpp"
#include "scheduler/slurm/gauge.hpp"
#include "util/clock.hpp"

namespace ferry::slurm {
namespace {

constexpr Seconds kLongestSpan = 64 * kDay;
constexpr Bytes kModestAnswer = 8 * kMiB;
constexpr const char* kColumns =
    "--format=JobID,Cluster,User,Group,Account,Partition,State,Submit,Start,End,ElapsedRaw,NCPUS,AllocTRES,TotalCPU,"
    "TRESUsageInTot,JobName";

}  // namespace

std::string tell_ended(const Inquiry& inquiry, const EndedWish& wish, const GiveText& give) {
    Strings words{"env",
                  "SLURM_TIME_FORMAT=%Y-%m-%dT%H:%M:%S%z",
                  "SLURM_BITSTR_LEN=0",
                  "sacct",
                  "--parsable2",
                  "--duplicates",
                  "--noconvert",
                  "--state=BF,CA,CD,DL,F,NF,OOM,PR,TO",
                  kColumns,
                  wish.users.empty() ? "--allusers" : "--user=" + join(wish.users, ",")};
    if (!wish.accounts.empty()) words.push_back("--accounts=" + join(wish.accounts, ","));
    const auto date = [&](Seconds moment) { return time_from_now(moment - calendar_time(), kDateFormat); };
    auto from = wish.since;
    auto start = date(from);
    auto longest = kLongestSpan;
    for (auto span = kDay; from < inquiry.now;) {
        const auto end = date(std::min(from + span, inquiry.now + 1));
        auto line = words;
        append(line, {"--starttime=" + start, "--endtime=" + end});
        auto result = inquiry.ask(line);
        // A site may limit the span, with MaxQueryTimeRange.
        if ((result.timed_out || contains(result.errors, "Too wide")) && span > kHour) {
            longest = span /= 4;
            continue;
        }
        const auto rows = output_of(line, std::move(result));
        give(fmt::format("sacct from {}", start), rows);
        from += span;
        start = end;
        span = std::clamp(rows.size() < kModestAnswer ? 2 * span : span / 2, std::min(kHour, longest), longest);
    }
    return wish.is_first
               ? fmt::format("A first pull goes back to {}; --from DATE goes further.", date(wish.since).substr(0, 10))
               : "";
}

}  // namespace ferry::slurm
