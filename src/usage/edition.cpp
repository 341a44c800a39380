#include "usage/edition.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/copying.hpp"
#include "usage/store.hpp"
#include "util/hash.hpp"
#include "util/platform.hpp"

namespace ferry {
namespace {

constexpr const char* kSchema =
#include "usage/schema.txt.inc"
    ;
constexpr Seconds kClaimLasts = 10 * kMinute;  // longer than any host goes on seeing a file that was replaced
constexpr Seconds kDraftLasts = kDay;

bool has_content(const std::string& path) {
    struct stat about{};
    return stat(path.c_str(), &about) == 0 && about.st_size > 0;
}

std::string id_of(const Database& store) {
    auto row = store.prepare("SELECT hex(id) FROM ferry_edition");
    return row.next_row() ? row.text(0) : "none";
}

std::string own_suffix() { return "." + to_hex(hash_of(platform::host_name())); }

}  // namespace

Edition::Edition(const std::string& path) : path_(real_path(path).value_or(path)), folder_(path_ + ".work") {
    if (has_content(path_)) check_store(Database::to_read(path_));
    if (has_content(path_ + "-wal") || has_content(path_ + "-journal"))
        throw Error(Blame::system, "another program is changing " + printable(path_), "close it there, and try again");
    make_folders(folder_);
    lock_ = lock_on_this_host(folder_ + "/lock" + own_suffix());
    sweep();
    draft_path_ = folder_ + "/draft" + own_suffix();
    draft_ = File::open_to_change(draft_path_);
    try {
        copy_store();
    } catch (...) {
        unlink(draft_path_.c_str());
        throw;
    }
}

Edition::~Edition() { unlink(draft_path_.c_str()); }

// With the lock held, nothing that this host has left is in use.
void Edition::sweep() const {
    for (const auto& name : list_folder(folder_)) {
        const auto path = folder_ + "/" + name;
        const auto lasts = name.starts_with("claim") ? kClaimLasts : kDraftLasts;
        if (name == "draft" + own_suffix() || (!name.starts_with("lock") && age_of(path) > lasts)) unlink(path.c_str());
    }
}

void Edition::copy_store() {
    struct stat about{};
    const auto store = File::open_if_present(path_);
    const bool exists = store && fstat(store->fd(), &about) == 0 && about.st_size > 0;
    if (exists) {
        copy_content(*store, draft_, static_cast<Bytes>(about.st_size));
        fchmod(draft_.fd(), about.st_mode & 0666U);
        // Only root can keep the owner too.
        static_cast<void>(!fchown(draft_.fd(), geteuid() == 0 ? about.st_uid : geteuid(), about.st_gid));
    }
    database_ = std::make_unique<Database>(Database::to_write(draft_path_, printable(path_)));
    database_->run("BEGIN");
    if (exists) {
        check_store(*database_);
        base_ = id_of(*database_);
    } else {
        database_->run(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}", kUsageApplication,
                                   kUsageFormat, kSchema));
    }
    database_->run(
        fmt::format("DELETE FROM ferry_edition; INSERT INTO ferry_edition VALUES ('{}')", to_hex(random_number())));
}

void Edition::start_syncing() const { platform::start_syncing(draft_.fd()); }

void Edition::publish() {
    database_->run("COMMIT");
    database_.reset();
    draft_.sync();
    // Of the first edition, a claim would outlast a store that the user has removed.
    if (base_.empty() && link(draft_path_.c_str(), path_.c_str()) == 0) return;
    const auto current = has_content(path_) ? id_of(Database::to_read(path_)) : "";
    if (base_.empty() && current == id_of(Database::to_read(draft_path_))) return;
    // This host's own claim is from an import that was killed, or from before a backup was restored.
    const auto claim = folder_ + "/claim." + base_;
    if (current != base_ || (!create_once(claim, own_suffix()) && read_if_present(claim) != own_suffix()))
        throw overtaken();
    if (rename(draft_path_.c_str(), path_.c_str()) != 0) {
        const int code = errno;
        unlink(claim.c_str());
        throw SystemError("write " + path_, code);
    }
}

Error Edition::overtaken() const {
    return {Blame::system,
            fmt::format("{} has just been replaced, perhaps from another host, so nothing was saved", printable(path_)),
            "the same command again, in a minute or at most ten"};
}

}  // namespace ferry
