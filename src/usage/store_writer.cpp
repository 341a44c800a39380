#include "usage/store_writer.hpp"

#include <utility>

namespace ferry {
namespace {

constexpr std::size_t kRowsAtOnce = 32;
constexpr std::uint32_t kNoJob = UINT32_MAX;

std::string insertion_of(std::size_t rows) {
    return "INSERT INTO jobs (cluster, user, unix_group, account, queue, job, name, state, submitted, started, ended, "
           "wait_seconds, wall_seconds, cores, gpus, cpu_seconds, mem_asked_bytes, mem_used_bytes) VALUES " +
           join(Strings(rows, "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"), ",");
}

void bind_job(Statement& insert, const JobBatch& batch, std::size_t i) {
    const auto& row = batch.rows[i];
    const auto& figures = batch.figures[i];
    const auto with_known = [&](auto number, bool is_known) {
        is_known ? insert.with(static_cast<std::int64_t>(number)) : insert.with_null();
    };
    // Those of a large site do not all stay in the cache.
    if (i + 4 < batch.rows.size()) {
        for (const auto& name : *batch.rows[i + 4].party) __builtin_prefetch(&name);
    }
    for (const auto& name : *row.party) insert.with(name);
    const auto text = std::string_view(batch.text).substr(row.text);
    insert.with(text.substr(0, row.id_length)).with(text.substr(row.id_length, row.name_length));
    insert.with(row.state ? name_of(*row.state) : "");
    for (const auto moment : {row.submitted, row.started, figures.ended}) with_known(moment, moment > 0);
    with_known(figures.wait, figures.wait != JobFigures::kNoWait);
    insert.with(figures.wall).with(figures.cores).with(figures.gpus);
    row.cpu_seconds >= 0 ? insert.with_real(row.cpu_seconds) : insert.with_null();
    for (const auto amount : {row.memory_asked, row.memory_used}) with_known(amount, amount > 0);
}

void write_block(const Database& store, const BlockBounds& bounds, const std::vector<JobFigures>& figures,
                 const std::vector<JobMark>& marks) {
    auto insert = store.prepare("INSERT INTO ferry_blocks VALUES (?,?,?,?,?,?,?,?,?)");
    insert.with(bounds.id).with(bounds.jobs).with(bounds.first_busy);
    for (const auto& extent : {bounds.ended, bounds.written, bounds.numbers})
        insert.with(extent.first).with(extent.last);
    insert.run();
    store.prepare("INSERT INTO ferry_figures VALUES (?,?)").with(bounds.id).with_blob(figures).run();
    store.prepare("INSERT INTO ferry_marks VALUES (?,?)").with(bounds.id).with_blob(marks).run();
}

// Gives how many of a block's jobs it has removed.
std::uint64_t remove_from(const Database& store, const BlockBounds& old,
                          const std::function<bool(std::size_t, const JobFigures&)>& goes) {
    std::vector<JobFigures> figures;
    std::vector<JobMark> marks;
    store.read_blob("ferry_figures", old.id, figures);
    store.read_blob("ferry_marks", old.id, marks);
    BlockBounds bounds{.id = old.id, .numbers = old.numbers};
    auto remove = store.prepare("DELETE FROM jobs WHERE id = ?");
    for (std::size_t i = 0; i < figures.size(); ++i) {
        if (goes(i, figures[i])) {
            remove.with(marks.at(i).row).run();
            continue;
        }
        std::tie(figures[bounds.jobs], marks[bounds.jobs]) = std::pair(figures[i], marks.at(i));
        bounds.add(figures[i], marks[i]);
    }
    if (bounds.jobs == old.jobs) return 0;
    for (const std::string table : {"ferry_blocks", "ferry_figures", "ferry_marks"})
        store.prepare("DELETE FROM " + table + " WHERE id = ?").with(old.id).run();
    figures.resize(bounds.jobs);
    marks.resize(bounds.jobs);
    if (bounds.jobs > 0) write_block(store, bounds, figures, marks);
    return static_cast<std::uint64_t>(old.jobs - bounds.jobs);
}

// A batch's marks by their hashes.
class MarkIndex {
public:
    explicit MarkIndex(const std::vector<JobMark>& marks)
        : marks_(marks), heads_(std::bit_ceil(4 * marks.size()), kNoJob), next_(marks.size()) {
        for (auto i = static_cast<std::uint32_t>(marks.size()); i-- > 0;)
            next_[i] = std::exchange(head_of(marks[i]), i);
    }

    // Each is found only once.
    std::uint32_t take_same_as(const JobMark& stored) {
        for (auto* link = &head_of(stored); *link != kNoJob; link = &next_[*link]) {
            if (marks_[*link].is_same_job(stored)) return std::exchange(*link, next_[*link]);
        }
        return kNoJob;
    }

private:
    std::uint32_t& head_of(const JobMark& mark) { return heads_[mark.hash & (heads_.size() - 1)]; }

    const std::vector<JobMark>& marks_;
    std::vector<std::uint32_t> heads_;
    std::vector<std::uint32_t> next_;
};

}  // namespace

StoreWriter::StoreWriter(const Database& store)
    : store_(store),
      insert_one_(store.prepare(insertion_of(1))),
      insert_many_(store.prepare(insertion_of(kRowsAtOnce))),
      last_row_(static_cast<std::uint32_t>(store.number_from("SELECT max(id) FROM jobs"))) {
    for (const auto& bounds : blocks_in(store)) blocks_.push_back({bounds});
}

StoreWriter::Intake StoreWriter::add(JobBatch& batch) {
    const auto completed = drop_known(batch);
    if (batch.rows.empty()) return {};
    for (auto& mark : batch.marks) mark.row = ++last_row_;  // as SQLite will number them
    auto bounds = batch.bounds();
    bounds.id = blocks_.empty() ? 1 : blocks_.back().bounds.id + 1;
    insert_rows(batch);
    write_block(store_, bounds, batch.figures, batch.marks);
    blocks_.push_back({.bounds = bounds, .dump = batch.dump});
    return {batch.rows.size() - completed, completed};
}

// A log that comes again meets its blocks in their order, so the search goes on from the last that had a match.
// A record that tells more than the stored one stays, and takes its place. Gives how many those are.
std::uint64_t StoreWriter::drop_known(JobBatch& batch) {
    std::uint64_t completed = 0;
    const auto bounds = batch.bounds();
    std::optional<MarkIndex> index;
    std::vector<bool> is_new(batch.rows.size(), true);
    auto left = batch.rows.size();
    const auto first = last_met_;
    for (std::size_t step = 0; step < blocks_.size() && left > 0; ++step) {
        const auto place = (first + step) % blocks_.size();
        auto& block = blocks_[place];
        if (!block.bounds.may_share_jobs(bounds)) continue;
        if (block.dump != batch.dump)
            std::tie(block.dump, block.met, block.unmet) =
                std::tuple(batch.dump, block.replaced, block.bounds.jobs - std::ranges::count(block.replaced, true));
        if (block.unmet == 0) continue;
        if (!index) index.emplace(batch.marks);
        store_.read_blob("ferry_marks", block.bounds.id, stored_marks_);
        block.met.resize(stored_marks_.size());
        for (std::size_t i = 0; i < stored_marks_.size(); ++i) {
            const auto same = block.met[i] ? kNoJob : index->take_same_as(stored_marks_[i]);
            if (same == kNoJob) continue;
            block.met[i] = true;
            is_new[same] = batch.marks[same].tells_more_than(stored_marks_[i]);
            if (is_new[same]) {
                block.replaced.resize(stored_marks_.size());
                block.replaced[i] = true;
                ++completed;
            }
            --block.unmet;
            --left;
            last_met_ = place;
        }
    }
    if (index) batch.keep_only(is_new);
    return completed;
}

void StoreWriter::insert_rows(const JobBatch& batch) {
    for (std::size_t i = 0; i < batch.rows.size();) {
        const auto end = i + (batch.rows.size() - i >= kRowsAtOnce ? kRowsAtOnce : 1);
        auto& insert = end == i + 1 ? insert_one_ : insert_many_;
        while (i < end) bind_job(insert, batch, i++);
        insert.run();
    }
}

void StoreWriter::finish(const std::deque<Party>& parties) const {
    for (const auto& block : blocks_) {
        if (!block.replaced.empty())
            remove_from(store_, block.bounds, [&](std::size_t i, const JobFigures&) { return block.replaced.at(i); });
    }
    auto insert = store_.prepare("INSERT INTO ferry_parties VALUES (?,?,?,?,?,?)");
    for (auto id = store_.number_from("SELECT count(*) FROM ferry_parties"); id < std::ssize(parties); ++id) {
        insert.with(id);
        for (const auto& name : parties[id]) insert.with(name);
        insert.run();
    }
}

std::uint64_t remove_cluster(const Database& store, const std::string& cluster) {
    const auto parties = parties_in(store);
    std::uint64_t removed = 0;
    for (const auto& block : blocks_in(store))
        removed += remove_from(store, block,
                               [&](std::size_t, const JobFigures& job) { return parties.at(job.party)[0] == cluster; });
    store
        .prepare(
            "UPDATE ferry_parties SET (cluster, user, unix_group, account, queue) = (NULL, NULL, NULL, NULL, NULL) "
            "WHERE cluster = ?")
        .with(cluster)
        .run();
    // A pull may have given its jobs any name, and starting one afresh counts nothing twice.
    store.run("DELETE FROM ferry_pulls");
    return removed;
}

}  // namespace ferry
