#include "usage/importer.hpp"

#include "util/clock.hpp"
#include "util/encoding.hpp"

namespace ferry {
namespace {

bool is_wanted(const Strings& names, std::string_view name) {
    return names.empty() || std::ranges::count(names, name) > 0;
}

}  // namespace

Importer::Importer(const std::string& store, ImportOrders orders)
    : orders_(std::move(orders)),
      edition_(store),
      packer_(parties_in(edition_.database())),
      writer_(edition_.database()) {}

void Importer::begin(std::string name) {
    end_log();
    logs_.push_back({std::move(name)});
    feed_ = std::make_unique<LogFeed>(
        orders_.format, orders_.reader, [this](const EndedJob& job) { take(job); }, [this] { end_dump(); });
}

bool Importer::add(std::string_view bytes) {
    return feed_ && feed([&](LogFeed& log) { log.add(bytes); });
}

bool Importer::feed(const std::function<void(LogFeed&)>& step) {
    auto& log = logs_.back();
    try {
        step(*feed_);
        return true;
    } catch (const Error& error) {
        const Error named(error.blame(), printable(log.name) + ": " + error.what(), error.next_step());
        if (error.blame() != Blame::input || log.jobs > 0) throw Error(named);
        refuse(named);
        return false;
    }
}

void Importer::refuse(const Error& why) {
    logs_.back().refusal = why;
    feed_.reset();
}

void Importer::take(EndedJob job) {
    if (!is_wanted(orders_.users, job.user) || !is_wanted(orders_.accounts, job.account)) {
        ++logs_.back().unwanted;
        return;
    }
    auto naming = job.cluster.empty() ? Naming::format : Naming::stated;
    if (!orders_.pulled_from.empty())
        std::tie(job.cluster, naming) = std::pair(std::string_view(orders_.pulled_from), Naming::pull);
    if (!orders_.cluster.empty())
        std::tie(job.cluster, naming) = std::pair(std::string_view(orders_.cluster), Naming::stated);
    if (job.cluster.empty()) job.cluster = name_of(feed_->outcome().format.value_or(LogFormat::slurm));
    packer_.add(job, naming, filling_);
    ++logs_.back().jobs;
    logs_.back().used_zone |= job.ended_as_written > 0;
    if (filling_.is_full()) hand_over();
}

void Importer::end_log() {
    if (feed_ && feed([](LogFeed& log) { log.finish(); })) logs_.back().outcome = feed_->outcome();
    feed_.reset();
    end_dump();
}

void Importer::end_dump() {
    hand_over();
    ++dump_;
}

void Importer::hand_over() {
    if (filling_.rows.empty()) return;
    await_writer();
    std::swap(filling_, writing_);
    filling_.clear();
    writing_.dump = dump_;
    writing_.log = logs_.size() - 1;
    written_ = std::async(std::launch::async, [this] { return writer_.add(writing_); });
    edition_.start_syncing();
}

void Importer::await_writer() {
    if (!written_.valid()) return;
    const auto intake = written_.get();
    logs_.at(writing_.log).added += intake.added;
    logs_.at(writing_.log).completed += intake.completed;
}

const std::vector<ImportedLog>& Importer::finish() {
    end_log();
    await_writer();
    return logs_;
}

std::string Importer::filter() const { return join(orders_.users, ",") + "/" + join(orders_.accounts, ","); }

PullMarks Importer::marks_of(const std::string& cluster) const {
    PullMarks marks;
    const auto wanted = filter();
    auto row = edition_.database().prepare("SELECT mark, position FROM ferry_pulls WHERE cluster = ? AND filter = ?");
    for (row.with(cluster).with(wanted); row.next_row();)
        marks[row.text(0)] = static_cast<std::uint64_t>(row.number(1));
    return marks;
}

void Importer::set_marks(const std::string& cluster, const PullMarks& marks) const {
    const auto& store = edition_.database();
    const auto wanted = filter();
    store.prepare("DELETE FROM ferry_pulls WHERE cluster = ? AND filter = ?").with(cluster).with(wanted).run();
    auto insert = store.prepare("INSERT INTO ferry_pulls VALUES (?,?,?,?)");
    for (const auto& [mark, position] : marks)
        insert.with(cluster).with(wanted).with(mark).with(static_cast<std::int64_t>(position)).run();
}

void Importer::publish() {
    if (std::ranges::all_of(logs_, [](const ImportedLog& log) { return log.added + log.completed == 0; })) return;
    writer_.finish(packer_.parties());
    for (const auto& log : logs_) {
        if (log.added + log.completed == 0 || !log.outcome.format) continue;
        const auto name = as_utf8(log.name);
        auto insert = edition_.database().prepare("INSERT INTO imports VALUES (?,?,?,?,?,?,?)");
        insert.with(static_cast<std::int64_t>(calendar_time())).with(name).with(name_of(*log.outcome.format));
        insert.with(log.used_zone ? std::string_view(orders_.reader.zone.name()) : "");
        for (const auto count : {log.added, log.jobs - log.added, log.outcome.unreadable})
            insert.with(static_cast<std::int64_t>(count));
        insert.run();
    }
    edition_.publish();
}

}  // namespace ferry
