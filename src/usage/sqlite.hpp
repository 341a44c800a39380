// SQLite, with errors as exceptions.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace ferry {

class Statement {
public:
    // Each gives the next parameter its value, which must last until the statement has run. Empty text is NULL.
    Statement& with(std::string_view text);
    Statement& with(std::int64_t number);
    Statement& with_real(double number);
    Statement& with_null();
    template <class Element>
    Statement& with_blob(const std::vector<Element>& elements) {
        return with_bytes(std::as_bytes(std::span(elements)));
    }

    // False after the last row, and it can then be used again.
    bool next_row();
    void run() {
        while (next_row()) {}
    }
    [[nodiscard]] std::int64_t number(int column) const;
    [[nodiscard]] std::string text(int column) const;

private:
    friend class Database;
    Statement(sqlite3_stmt* statement, std::string name);
    Statement& with_bytes(std::span<const std::byte> bytes);

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    std::string name_;
    int bound_ = 0;
};

class Database {
public:
    // Neither takes a lock or keeps a journal: a file that is read never changes, and one that is written is a draft.
    // `name` is for messages.
    static Database to_read(const std::string& path);
    static Database to_write(const std::string& path, std::string name);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] Statement prepare(const std::string& sql) const;
    void run(const std::string& sql) const;
    [[nodiscard]] std::int64_t number_from(const std::string& sql) const;

    // Of the column `packed`. Gives it in portions that stay in the processor's cache.
    template <class Element>
    void scan_blob(const char* table, std::int64_t row,
                   const std::function<void(std::span<const Element>)>& visit) const {
        std::vector<Element> portion(kPortion / sizeof(Element));
        scan_bytes(table, row, std::as_writable_bytes(std::span(portion)),
                   [&](std::size_t size) { visit(std::span(portion).first(size / sizeof(Element))); });
    }

    template <class Element>
    void read_blob(const char* table, std::int64_t row, std::vector<Element>& into) const {
        into.clear();
        scan_blob<Element>(table, row, [&](auto portion) { into.insert(into.end(), portion.begin(), portion.end()); });
    }

private:
    Database(const std::string& uri, int flags, std::string name);
    void scan_bytes(const char* table, std::int64_t row, std::span<std::byte> room,
                    const std::function<void(std::size_t)>& filled) const;

    static constexpr std::size_t kPortion = 65'536;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
    std::string name_;
};

}  // namespace ferry
