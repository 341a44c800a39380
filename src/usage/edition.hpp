// The next edition of a usage store. SQLite's locks and journals cannot be trusted on a network file system, so the
// store is never changed: a copy is, and then takes its place by rename. Writers on one host take turns by a lock.
// Between hosts, whoever first links the claim on an edition is the one who may replace it.
#pragma once

#include <memory>

#include "usage/sqlite.hpp"
#include "util/error.hpp"
#include "util/file.hpp"

namespace ferry {

class Edition {
public:
    explicit Edition(const std::string& path);
    Edition(const Edition&) = delete;
    Edition& operator=(const Edition&) = delete;
    // Unless it was published, nothing is left of it.
    ~Edition();

    [[nodiscard]] const Database& database() const { return *database_; }
    // Lets the disk get on with what has been written so far.
    void start_syncing() const;
    // Throws if another host has replaced the store meanwhile.
    void publish();

private:
    void sweep() const;
    void copy_store();
    [[nodiscard]] Error overtaken() const;

    std::string path_;
    std::string folder_;
    File lock_;
    std::string draft_path_;
    File draft_;
    std::string base_;  // the id of the edition that it began as; empty if it is the first
    std::unique_ptr<Database> database_;
};

}  // namespace ferry
