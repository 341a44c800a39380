// One log, from its bytes to its jobs. It finds the format, and keeps count of the lines that cannot be read.
#pragma once

#include "usage/line_stream.hpp"
#include "usage/readers/reader.hpp"

namespace ferry {

struct UnreadLine {
    std::uint64_t number = 0;
    std::string why;
    std::string start;
};

struct LogOutcome {
    std::optional<LogFormat> format;  // nothing if it has no record
    std::uint64_t readable = 0;
    std::uint64_t unreadable = 0;
    std::vector<UnreadLine> shown;  // the first of them
    Strings remarks;
};

class LogFeed {
public:
    static constexpr std::size_t kMostShown = 100;

    // `on_restart` is called where one dump follows another in the same stream.
    LogFeed(std::optional<LogFormat> format, const ReaderOrders& orders, JobSink sink,
            std::function<void()> on_restart);

    // Both throw if it is no log that ferry can use.
    void add(std::string_view bytes) { lines_.add(bytes); }
    void finish();
    [[nodiscard]] const LogOutcome& outcome() const { return outcome_; }

private:
    void take(std::string_view line, LineEnd end);
    void gather(std::string_view line, LineEnd end);
    void read_apart();
    void read(std::string_view line, LineEnd end);
    void complain(std::string_view line, std::string_view why);
    [[noreturn]] void give_up() const;

    std::vector<std::pair<LogFormat, std::unique_ptr<RecordReader>>> candidates_;
    RecordReader* reader_ = nullptr;
    std::vector<std::pair<std::string, LineEnd>> opening_;  // until the format is known
    std::size_t opening_size_ = 0;
    JobSink sink_;
    std::function<void()> on_restart_;
    LineStream lines_;
    std::string broken_;  // the lines so far of a record that may go on, each with its newline
    std::uint64_t number_ = 0;
    bool is_at_a_cut_ = false;
    LogOutcome outcome_;
};

}  // namespace ferry
