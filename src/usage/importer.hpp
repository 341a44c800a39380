// One import: any number of logs go into one new edition of the store. The caller's thread reads, while another writes.
#pragma once

#include <future>
#include <map>

#include "usage/edition.hpp"
#include "usage/log_feed.hpp"
#include "usage/store_writer.hpp"

namespace ferry {

struct ImportOrders {
    std::optional<LogFormat> format;
    ReaderOrders reader;
    std::string cluster;      // as the user has named it
    std::string pulled_from;  // the added cluster, which names its jobs unless the user has
    Strings users;            // if any are given, others' jobs are left out
    Strings accounts;
};

struct ImportedLog {
    std::string name;
    LogOutcome outcome;
    std::uint64_t jobs = 0;
    std::uint64_t added = 0;
    std::uint64_t completed = 0;  // of those that were known
    std::uint64_t unwanted = 0;
    bool used_zone = false;
    std::optional<Error> refusal;  // it is no log
};

// How far each of a cluster's logs has been pulled.
using PullMarks = std::map<std::string, std::uint64_t>;

class Importer {
public:
    Importer(const std::string& store, ImportOrders orders);

    // Ends the log before.
    void begin(std::string name);
    // False once the log is known to be none.
    bool add(std::string_view bytes);

    // In place of its bytes, if they cannot be had.
    void refuse(const Error& why);

    [[nodiscard]] PullMarks marks_of(const std::string& cluster) const;
    // Ends the last log.
    const std::vector<ImportedLog>& finish();
    void set_marks(const std::string& cluster, const PullMarks& marks) const;
    // The store stays as it is if no job was new.
    void publish();

private:
    bool feed(const std::function<void(LogFeed&)>& step);
    void take(EndedJob job);
    void end_log();
    void end_dump();
    void hand_over();
    void await_writer();
    [[nodiscard]] std::string filter() const;

    ImportOrders orders_;
    Edition edition_;
    Packer packer_;
    StoreWriter writer_;
    std::vector<ImportedLog> logs_;
    std::unique_ptr<LogFeed> feed_;
    std::uint64_t dump_ = 1;
    JobBatch filling_;
    JobBatch writing_;
    std::future<StoreWriter::Intake> written_;  // last, so that it is waited for before the rest goes
};

}  // namespace ferry
