#include "usage/pull.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "util/clock.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/gzip.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr std::size_t kPortion = kMiB;
constexpr std::size_t kHead = 64 * kKiB;
constexpr const char* kClockMark = "clock";
constexpr Seconds kFirstPull = 30 * kDay;
constexpr Seconds kLateRecords = kDay;  // an accounting server that was down gets them afterwards

// A log is known by its first record, since rotation changes its name.
std::string mark_of(std::string_view head) {
    const auto lines = lines_of(head);
    const auto first = std::ranges::find_if(lines, [](auto line) { return line.size() > 1 && !line.starts_with('#'); });
    return to_hex(hash_of(first == lines.end() ? "" : *first));
}

// Only whole lines are taken, since the last may be half written. A packed log is taken whole, or not at all.
void pull_file(const std::string& path, const PullOrders& orders, Pulled& pulled, const GiveText& give) {
    const auto file = File::open(path);
    struct stat about{};
    const auto size = fstat(file.fd(), &about) == 0 ? static_cast<std::uint64_t>(about.st_size) : 0;
    const auto head = file.read_at(0, kHead);
    const auto mark = mark_of(head);
    const bool is_packed = head.starts_with(kGzipMagic);
    const auto known = orders.since ? orders.marks.end() : orders.marks.find(mark);
    auto position =
        known == orders.marks.end() || known->second > size || (is_packed && known->second != size) ? 0 : known->second;
    if (orders.since && about.st_mtime < *orders.since) position = size;
    for (auto name = path; position < size; name.clear()) {
        auto bytes = file.read_at(position, std::min<std::uint64_t>(kPortion, size - position));
        if (!is_packed && (bytes.size() < kPortion || contains(bytes, "\n"))) bytes.resize(bytes.rfind('\n') + 1);
        if (bytes.empty()) break;
        give(name, bytes);
        position += bytes.size();
    }
    pulled.marks[mark] = position;
}

Strings readable_among(const LogPlace& place) {
    Strings paths;
    for (const auto& name : list_folder(place.folder)) {
        const auto path = join_path(place.folder, name);
        if (name.starts_with(place.prefix) && !is_folder(path) && access(path.c_str(), R_OK) == 0)
            paths.push_back(path);
    }
    return paths;
}

}  // namespace

Pulled pull_accounting(Gauge& gauge, const std::string& place, const PullOrders& orders, const GiveText& give) {
    const auto usual = place.empty()      ? gauge.log_place()
                       : is_folder(place) ? LogPlace{place}
                                          : LogPlace{parent_of(place), base_name(place)};
    Pulled pulled;
    const bool can_list = !usual.folder.empty() && access(usual.folder.c_str(), R_OK | X_OK) == 0;
    const auto files = can_list ? readable_among(usual) : Strings();
    for (const auto& path : files) pull_file(path, orders, pulled, give);
    if (!files.empty()) return pulled;
    const auto now = calendar_time();
    const auto last = orders.marks.find(kClockMark);
    const bool is_first = !orders.since && last == orders.marks.end();
    const auto since = orders.since ? static_cast<Seconds>(*orders.since)
                       : is_first   ? now - kFirstPull
                                    : static_cast<Seconds>(last->second) - kLateRecords;
    const auto note =
        place.empty() ? gauge.tell_ended({since, is_first, orders.users, orders.accounts}, give) : std::nullopt;
    if (!note && usual.folder.empty())
        throw bad_input("with no scheduler there is no accounting log",
                        "ferry usage import --on CLUSTER, or ferry report RUN");
    if (!note) {
        throw Error(Blame::cluster, fmt::format("no accounting log can be read in {}", printable(usual.folder)),
                    "ask the administrators for a copy, and import that; or set `accounting_log` to where it is");
    }
    if (!note->empty()) pulled.notes.push_back(*note);
    const bool leaves_a_gap = last != orders.marks.end() && since > static_cast<Seconds>(last->second);
    pulled.marks[kClockMark] = leaves_a_gap ? last->second : static_cast<std::uint64_t>(now);
    return pulled;
}

}  // namespace ferry
