#include "usage/report.hpp"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "usage/medians.hpp"
#include "usage/totals.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {
namespace {

constexpr std::uint32_t kLeftOut = UINT32_MAX;
constexpr std::size_t kSizes = 34;

// 1, 2, 3-4, 5-8 and so on, after one for jobs with no cores.
std::size_t size_class(std::uint32_t cores) { return cores == 0 ? 0 : std::bit_width(cores - 1) + 1; }

std::string size_name(std::size_t size) {
    if (size <= 2) return std::to_string(size);
    return fmt::format("{}-{}", (std::uint64_t{1} << (size - 2)) + 1, std::uint64_t{1} << (size - 1));
}

// The part of a job's wall time that it had spent by then. The parts of any spans add up to the whole.
std::uint64_t spent_by(const JobFigures& job, Moment moment) {
    if (moment > job.ended) return job.wall;
    if (moment <= job.began) return 0;
    return static_cast<std::uint64_t>(moment - job.began) * job.wall / (job.ended - job.began);
}

class Tabulation {
public:
    Tabulation(UsageQuery query, const std::vector<Party>& parties, const std::optional<DaySpan>& stored)
        : query_(std::move(query)),
          from_(query_.from ? query_.zone.start_of(*query_.from) : 0),
          to_(query_.to ? query_.zone.start_of(*query_.to + 1) : INT64_MAX) {
        if (query_.by == UsageKey::size) {
            for (std::size_t size = 0; size < kSizes; ++size) keys_.push_back(size_name(size));
        }
        if (is_of_time(query_.by)) lay_out_time(stored);
        sort_parties(parties);
        totals_.resize(keys_.size());
    }

    void expect(std::size_t jobs) { waits_.reserve(jobs); }

    [[nodiscard]] bool may_concern(const BlockBounds& block) const {
        return block.ended.first == 0 || (block.ended.last >= from_ && block.first_busy < to_);
    }

    void add(const JobFigures& job) {
        const auto& [party_row, user] = sorted_.at(job.party);
        if (party_row == kLeftOut || (sizes_ >> size_class(job.cores) & 1U) == 0) return;
        if (job.ended == 0 && (query_.from || query_.to)) {
            ++undated_;
            return;
        }
        if (job.ended < from_ || job.began >= to_) return;
        if (is_of_time(query_.by) && job.ended != 0) return spread(job, user);
        const auto row = query_.by == UsageKey::size ? size_class(job.cores) : party_row;
        count(job, row);
        totals_[row].spend(job, job.ended == 0 ? job.wall : spent_by(job, to_) - spent_by(job, from_), user);
    }

    void conclude(UsageReport& report) {
        UsageTotals all;
        const auto medians = waits_.find(totals_.size());
        const auto is_used = [](const UsageTotals& totals) { return !totals.is_empty(); };
        const auto dated = std::span(totals_).first(edges_.empty() ? 0 : edges_.size() - 1);
        const auto first = static_cast<std::size_t>(std::ranges::find_if(dated, is_used) - dated.begin());
        const auto end = static_cast<std::size_t>(dated.rend() - std::find_if(dated.rbegin(), dated.rend(), is_used));
        for (std::size_t i = 0; i < totals_.size(); ++i) {
            if (totals_[i].is_empty() && (i < first || i >= end)) continue;
            all.add(totals_[i]);
            auto& row = report.rows.emplace_back(totals_[i].row(keys_[i], medians[i]));
            if (i < dated.size() && edges_[i + 1] > edges_[i])
                row.cores_in_use =
                    static_cast<double>(row.core_seconds) / static_cast<double>(edges_[i + 1] - edges_[i]);
        }
        report.total = all.row("", medians.back());
        if (query_.by < UsageKey::day) {
            std::ranges::sort(report.rows, [](const UsageRow& one, const UsageRow& other) {
                return std::tie(other.core_seconds, other.jobs, one.key) <
                       std::tie(one.core_seconds, one.jobs, other.key);
            });
        }
        if (undated_ > 0)
            notes_.push_back(fmt::format("The period leaves out {} with no date.", counted(undated_, "job")));
        report.notes = notes_;
    }

private:
    struct SortedParty {
        std::uint32_t row = kLeftOut;
        std::uint32_t user = UsageTotals::kNoUser;
    };

    void count(const JobFigures& job, std::size_t row) {
        if (job.ended >= to_) return;
        totals_[row].count(job);
        if (job.wait != JobFigures::kNoWait) waits_.add(static_cast<std::uint32_t>(row), job.wait);
    }

    // The last row is for jobs with no date.
    void lay_out_time(const std::optional<DaySpan>& stored) {
        const auto first = stored ? std::max(stored->first, query_.from.value_or(INT64_MIN)) : 0;
        const auto last = stored ? std::min(stored->last, query_.to.value_or(INT64_MAX)) : -1;
        for (auto day = first; day <= last; ++day) {
            const auto key = date_of(day).substr(0, query_.by == UsageKey::month ? 7 : 10);
            if (!keys_.empty() && keys_.back() == key) continue;
            keys_.push_back(key);
            edges_.push_back(query_.zone.start_of(day));
        }
        if (!edges_.empty()) edges_.push_back(query_.zone.start_of(last + 1));
        keys_.emplace_back(kUnknownKey);
    }

    void sort_parties(const std::vector<Party>& parties) {
        std::unordered_map<std::string, std::uint32_t> rows;
        std::unordered_map<std::string, std::uint32_t> users;
        std::map<UsageKey, std::set<std::string>> seen;
        for (const auto& party : parties) {
            const auto affiliation = query_.chart ? query_.chart->of(party) : Affiliation();
            const auto value_of = [&](UsageKey key) {
                const auto& value = key == UsageKey::department ? affiliation.department
                                    : key == UsageKey::faculty  ? affiliation.faculty
                                                                : party.at(static_cast<std::size_t>(key));
                return value.empty() ? std::string(kUnknownKey) : value;
            };
            bool is_wanted = true;
            for (const auto& [key, values] : query_.wanted) {
                if (key != UsageKey::size)
                    is_wanted &= std::ranges::count(values, *seen[key].insert(value_of(key)).first) > 0;
            }
            auto& sorted = sorted_.emplace_back();
            if (!is_wanted) continue;
            if (const auto& user = party[1]; !user.empty())
                sorted.user = users.emplace(user, users.size()).first->second;
            if (query_.by < UsageKey::day && rows.emplace(value_of(query_.by), keys_.size()).second)
                keys_.push_back(value_of(query_.by));
            sorted.row =
                query_.by < UsageKey::day ? rows[value_of(query_.by)] : static_cast<std::uint32_t>(keys_.size() - 1);
        }
        for (std::size_t size = 0; size < kSizes && query_.wanted.contains(UsageKey::size); ++size) {
            const auto& name = *seen[UsageKey::size].insert(size_name(size)).first;
            if (std::ranges::count(query_.wanted[UsageKey::size], name) == 0) sizes_ &= ~(std::uint64_t{1} << size);
        }
        note_unmatched(seen);
    }

    void note_unmatched(std::map<UsageKey, std::set<std::string>>& seen) {
        for (const auto& [key, values] : query_.wanted) {
            for (const auto& value : values) {
                if (seen[key].contains(value)) continue;
                const auto meant = near_miss(value, {seen[key].begin(), seen[key].end()});
                const auto hint = key == UsageKey::size ? " Sizes are 1, 2, 3-4, 5-8 and so on."
                                  : meant               ? " Did you mean " + in_quotes(*meant) + "?"
                                                        : "";
                notes_.push_back(fmt::format("No job has the {} {}.{}", name_of(key), in_quotes(value), hint));
            }
        }
    }

    // Jobs come roughly in the order of time, so the last one's row is a good guess.
    void spread(const JobFigures& job, std::uint32_t user) {
        if (edges_.empty()) return;
        const auto last = std::clamp<Moment>(job.ended, edges_.front(), edges_.back() - 1);
        if (last < edges_[guess_] || last >= edges_[guess_ + 1])
            guess_ = static_cast<std::size_t>(std::ranges::upper_bound(edges_, last) - edges_.begin()) - 1;
        count(job, guess_);
        auto later = spent_by(job, edges_[guess_ + 1]);
        for (auto row = guess_;; --row) {
            const auto earlier = spent_by(job, edges_[row]);
            totals_[row].spend(job, std::exchange(later, earlier) - earlier, user);
            if (row == 0 || edges_[row] <= job.began) break;
        }
    }

    UsageQuery query_;
    Moment from_;
    Moment to_;
    std::uint64_t sizes_ = UINT64_MAX;  // a bit for each that is wanted
    std::vector<SortedParty> sorted_;
    Strings keys_;
    std::vector<UsageTotals> totals_;
    Medians waits_;
    std::vector<Moment> edges_;  // of the rows that are days or months
    std::size_t guess_ = 0;
    std::uint64_t undated_ = 0;
    Strings notes_;
};

std::optional<DaySpan> days_of(const std::vector<BlockBounds>& blocks, const Zone& zone) {
    Extent busy;
    for (const auto& block : blocks) {
        if (block.ended.last == 0) continue;
        busy.add(block.first_busy);
        busy.add(block.ended.last);
    }
    return busy.first > busy.last ? std::nullopt
                                  : std::optional(DaySpan{zone.day_of(busy.first), zone.day_of(busy.last)});
}

}  // namespace

UsageReport report_usage(const std::string& store, UsageQuery query) {
    const auto needs_chart = [&](UsageKey key) { return query.by == key || query.wanted.contains(key); };
    if (!query.chart && (needs_chart(UsageKey::department) || needs_chart(UsageKey::faculty))) {
        throw bad_input("departments and faculties come from a table of yours, and there is none",
                        "--map FILE, with a header such as user,department,faculty");
    }
    UsageReport report;
    if (!path_exists(store)) return report;
    const auto database = Database::to_read(store);
    check_store(database);
    auto blocks = blocks_in(database);
    report.is_store_empty = blocks.empty();
    report.stored = days_of(blocks, query.zone);
    Tabulation tabulation(std::move(query), parties_in(database), report.stored);
    std::erase_if(blocks, [&](const BlockBounds& block) { return !tabulation.may_concern(block); });
    std::size_t count = 0;
    for (const auto& block : blocks) count += std::min<std::size_t>(block.jobs, kJobsInABlock);
    tabulation.expect(count);
    for (const auto& block : blocks) {
        database.scan_blob<JobFigures>("ferry_figures", block.id, [&](std::span<const JobFigures> jobs) {
            for (const auto& job : jobs) tabulation.add(job);
        });
    }
    tabulation.conclude(report);
    return report;
}

}  // namespace ferry
