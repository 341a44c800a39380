#include "usage/batches.hpp"

#include "util/encoding.hpp"
#include "util/hash.hpp"

namespace ferry {
namespace {

constexpr std::size_t kLongestName = 1024;
constexpr Moment kZoneStep = 900;  // all zones differ by multiples of this

std::uint64_t hash_of_names(const auto& names) {
    std::uint64_t hash = 0;
    for (const std::string_view name : names) hash = std::rotl(hash, 13) * 0x9e37'79b9'7f4a'7c15 + hash_of(name);
    return hash;
}

void add_text(std::string& text, std::string_view bytes) {
    bytes = bytes.substr(0, kLongestName);
    is_ascii(bytes) ? text.append(bytes) : text.append(as_utf8(bytes));
}

Ending ending_of(std::optional<JobState> state) {
    if (!state || state == JobState::completed || state == JobState::requeued) return Ending::other;
    return state == JobState::cancelled ? Ending::cancelled : Ending::failed;
}

// Only of what counting needs, so that it is the same in a dump with other columns.
std::uint64_t hash_of_job(const EndedJob& job) {
    const std::array<std::uint64_t, 5> parts{hash_of(job.id), static_cast<std::uint64_t>(job.wall),
                                             static_cast<std::uint64_t>(job.wall * job.cores),
                                             static_cast<std::uint64_t>(job.ended % kZoneStep), job.distinction};
    return hash_of({reinterpret_cast<const char*>(parts.data()), sizeof parts});
}

// Stored, so add only at the start.
std::uint32_t details_of(const EndedJob& job, Naming naming) {
    std::uint32_t bits = 0;
    for (const bool is_told :
         {naming != Naming::format, !job.is_cut, !job.name.empty(), !job.user.empty(), !job.group.empty(),
          !job.account.empty(), !job.queue.empty(), job.element >= 0, job.submitted > 0, job.started > 0, job.gpus > 0,
          job.cpu_seconds >= 0, job.memory_asked > 0, job.memory_used > 0, job.state.has_value()})
        bits = 2 * bits + (is_told ? 1 : 0);
    return bits;
}

template <class Element>
void keep_among(std::vector<Element>& elements, const std::vector<bool>& kept) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < elements.size(); ++i) {
        if (kept[i]) elements[count++] = elements[i];
    }
    elements.resize(count);
}

}  // namespace

BlockBounds JobBatch::bounds() const {
    BlockBounds found;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        found.add(figures[i], marks[i]);
        found.numbers.add(rows[i].number);
    }
    return found;
}

void JobBatch::clear() {
    figures.clear();
    marks.clear();
    rows.clear();
    text.clear();
}

void JobBatch::keep_only(const std::vector<bool>& kept) {
    keep_among(figures, kept);
    keep_among(marks, kept);
    keep_among(rows, kept);
}

Packer::Packer(const std::vector<Party>& known) {
    for (const auto& party : known) enrol(party);
}

const Packer::Numbered& Packer::enrol(const Party& party) {
    const Numbered numbered{static_cast<std::uint32_t>(parties_.size()),
                            static_cast<std::uint32_t>(hash_of(party[0])) | 1U, &parties_.emplace_back(party)};
    return by_hash_[hash_of_names(party)] = numbered;
}

const Packer::Numbered& Packer::party_of(const EndedJob& job) {
    const std::array names{job.cluster, job.user, job.group, job.account, job.queue};
    if (const auto found = by_hash_.find(hash_of_names(names)); found != by_hash_.end()) return found->second;
    Party party;
    for (std::size_t i = 0; i < names.size(); ++i) add_text(party.at(i), names.at(i));
    const auto found = by_hash_.find(hash_of_names(party));
    return found != by_hash_.end() ? found->second : enrol(party);
}

void Packer::add(const EndedJob& job, Naming naming, JobBatch& batch) {
    const auto& party = party_of(job);
    const auto narrow = [](auto number) { return static_cast<std::uint32_t>(number); };
    // A log may have a start that is not this attempt's, or none.
    const bool has_span = job.started > 0 && job.started + job.wall <= job.ended;
    batch.figures.push_back({.party = party.id,
                             .began = narrow(has_span ? job.started : std::max<Moment>(job.ended - job.wall, 0)),
                             .ended = narrow(job.ended),
                             .wall = narrow(job.wall),
                             .wait = job.wait < 0 ? JobFigures::kNoWait : narrow(job.wait),
                             .cores = narrow(job.cores),
                             .gpus = static_cast<std::uint16_t>(job.gpus),
                             .ending = ending_of(job.state),
                             .cpu_seconds = static_cast<float>(job.cpu_seconds),
                             .memory_asked = static_cast<float>(job.memory_asked),
                             .memory_used = static_cast<float>(job.memory_used)});
    batch.marks.push_back({hash_of_job(job), narrow(job.ended),
                           narrow(job.ended_as_written > 0 ? job.ended_as_written : job.ended),
                           naming == Naming::stated ? party.cluster_hash : 0,
                           narrow(std::max<std::int64_t>(job.element + 1, 0)), details_of(job, naming)});
    auto& text = batch.text;
    auto& row = batch.rows.emplace_back(JobBatch::Row{.party = party.party,
                                                      .text = narrow(text.size()),
                                                      .submitted = narrow(job.submitted),
                                                      .started = narrow(job.started),
                                                      .state = job.state,
                                                      .cpu_seconds = job.cpu_seconds,
                                                      .memory_asked = job.memory_asked,
                                                      .memory_used = job.memory_used});
    const char* const id = job.id.data();
    std::from_chars(id, id + job.id.size(), row.number);
    add_text(text, job.id);
    if (job.element > 0) text += "[" + std::to_string(job.element) + "]";
    row.id_length = narrow(text.size() - row.text);
    add_text(text, job.name);
    row.name_length = narrow(text.size() - row.text - row.id_length);
}

}  // namespace ferry
