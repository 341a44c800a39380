#include "usage/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace ferry {
namespace {

void check(int status, const std::string& name) {
    if (status == SQLITE_OK) return;
    if (status == SQLITE_FULL) throw SystemError("write a new " + name, ENOSPC);
    const bool is_damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR;
    throw Error(
        Blame::system, fmt::format("cannot use {}: {}", name, sqlite3_errstr(status)),
        is_damaged ? "move it away, and import the logs again" : "check its permissions and quota, and try again");
}

std::string uri_of(const std::string& path) {
    return "file:" + replaced(replaced(replaced(path, "%", "%25"), "?", "%3f"), "#", "%23");
}

}  // namespace

Statement::Statement(sqlite3_stmt* statement, std::string name)
    : statement_(statement, sqlite3_finalize), name_(std::move(name)) {}

Statement& Statement::with(std::string_view text) {
    if (text.empty()) return with_null();
    sqlite3_bind_text(statement_.get(), ++bound_, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
    return *this;
}

Statement& Statement::with(std::int64_t number) {
    sqlite3_bind_int64(statement_.get(), ++bound_, number);
    return *this;
}

Statement& Statement::with_real(double number) {
    sqlite3_bind_double(statement_.get(), ++bound_, number);
    return *this;
}

Statement& Statement::with_null() {
    sqlite3_bind_null(statement_.get(), ++bound_);
    return *this;
}

Statement& Statement::with_bytes(std::span<const std::byte> bytes) {
    sqlite3_bind_blob64(statement_.get(), ++bound_, bytes.data(), bytes.size(), SQLITE_STATIC);
    return *this;
}

bool Statement::next_row() {
    if (sqlite3_step(statement_.get()) == SQLITE_ROW) return true;
    bound_ = 0;
    check(sqlite3_reset(statement_.get()), name_);
    return false;
}

std::int64_t Statement::number(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string Statement::text(int column) const {
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
    return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_.get(), column));
}

Database::Database(const std::string& uri, int flags, std::string name)
    : handle_(nullptr, sqlite3_close_v2), name_(std::move(name)) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(uri.c_str(), &handle, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    check(status, name_);
}

Database Database::to_read(const std::string& path) {
    return {uri_of(path) + "?immutable=1", SQLITE_OPEN_READONLY, printable(path)};
}

Database Database::to_write(const std::string& path, std::string name) {
    Database database(uri_of(path) + "?vfs=unix-none", SQLITE_OPEN_READWRITE, std::move(name));
    sqlite3_db_config(database.handle_.get(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    // An exclusive mode lets it leave write-ahead logging, should a user have turned that on, with no shared memory.
    database.run(
        "PRAGMA page_size = 32768; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA synchronous = "
        "OFF");
    return database;
}

Statement Database::prepare(const std::string& sql) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr), name_);
    return {statement, name_};
}

void Database::run(const std::string& sql) const {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr), name_);
}

std::int64_t Database::number_from(const std::string& sql) const {
    auto query = prepare(sql);
    return query.next_row() ? query.number(0) : 0;
}

void Database::scan_bytes(const char* table, std::int64_t row, std::span<std::byte> room,
                          const std::function<void(std::size_t)>& filled) const {
    sqlite3_blob* opened = nullptr;
    check(sqlite3_blob_open(handle_.get(), "main", table, "packed", row, 0, &opened), name_);
    const std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> blob(opened, sqlite3_blob_close);
    for (int offset = 0, size = sqlite3_blob_bytes(opened); offset < size;) {
        const int length = std::min(size - offset, static_cast<int>(room.size()));
        check(sqlite3_blob_read(opened, room.data(), length, offset), name_);
        filled(static_cast<std::size_t>(length));
        offset += length;
    }
}

}  // namespace ferry
