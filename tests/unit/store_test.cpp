#include "store/claim_log.hpp"
#include "store/journal.hpp"
#include "store/last_attempts.hpp"
#include "store/output_file.hpp"
#include "store/registry.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

class Store : public testing::Test {
protected:
    void SetUp() override { directory.create({}, ""); }
    std::uint64_t write_journal(EntryNumber worker, const std::vector<Record>& records) const {
        JournalWriter writer(real_disk().create(directory.journal(worker)));
        for (const auto& record : records) writer.add(record);
        writer.sync();
        return writer.synced_length();
    }
    [[nodiscard]] std::vector<Record> read_back(EntryNumber worker) const {
        std::vector<Record> records;
        read_journal(real_disk(), directory.journal(worker), 0, kWholeJournal,
                     [&](const Record& record, std::uint64_t /*offset*/) { records.push_back(record); });
        return records;
    }
    TemporaryFolder folder;
    RunDirectory directory{real_disk(), folder.path};
};

TEST_F(Store, AJournalCutAtAnyByteGivesItsWholeRecords) {
    const Attempt attempt{100'000'000, 7, 2, 5 * kGiB};
    const std::vector<Record> records{attempt, Pulse{kGiB},
                                      Result{attempt, Outcome::signal, 139, 11, 2, 1, kMiB, 9, 77}};
    write_journal(1, records);
    const auto bytes = read_file(directory.journal(1));
    for (std::size_t length = 0; length <= bytes.size(); ++length) {
        replace_file(directory.journal(2), bytes.substr(0, length), Durability::cached);
        const auto read = read_back(2);
        ASSERT_EQ(read.size() == records.size(), length == bytes.size());
        ASSERT_TRUE(std::equal(read.begin(), read.end(), records.begin()));
    }
}

TEST_F(Store, TheHighestClaimWinsAndAGoneWorkersLateWordsDoNotCount) {
    auto ledger = ledger_of({}, 70'000);
    const auto first = seat_worker(ledger, RangeSet(1, 70'000));
    const auto seat = ledger.seat_of(first)->id;
    std::vector<Record> records;
    for (TaskId task = 1; task < 70'000; ++task) records.emplace_back(Result{{task, first}, Outcome::exit});
    const auto settled = write_journal(first, records);
    records.emplace_back(Result{{70'000, first}});
    write_journal(first, records);
    ledger.apply(Events{event::Settle{first, {.journal_length = settled}}, event::Leave{seat}});
    const auto second = seat_worker(ledger, RangeSet(69'000, 69'000));
    write_journal(second, {Result{{69'000, second}}});

    LastAttempts attempts(directory);
    ASSERT_TRUE(attempts.update(ledger));
    for (TaskId task = 1; task < 70'000; ++task) ASSERT_EQ(attempts.of(task)->worker, task == 69'000 ? second : first);
    EXPECT_EQ(attempts.of(70'000), nullptr);
}

TEST_F(Store, InterleavedOutputIsTakenApart) {
    OutputWriter writer(real_disk().create(directory.output(1)));
    const Attempt mine{1, 5, 1, writer.length()};
    const std::string large(600 * kKiB, 'x');
    writer.add(mine, Stream::output, large);
    writer.add({2, 5}, Stream::output, "another task");
    writer.add({1, 6}, Stream::output, "another attempt");
    writer.add(mine, Stream::errors, "oops");
    std::map<Stream, std::string> read;
    OutputReader(directory.output(1)).read(mine, mine.output_start, UINT64_MAX, [&](auto stream, auto bytes) {
        read[stream] += bytes;
    });
    EXPECT_EQ(read[Stream::output], large);
    EXPECT_EQ(read[Stream::errors], "oops");
}

TEST_F(Store, ANewcomerLeapsToTheTipOfTheLog) {
    ClaimLog writer(directory, real_clock());
    writer.append(event::Begin{{}, 1000});
    for (TaskId task = 1; task <= 200; ++task) writer.append(event::Abandon{RangeSet(task, task)});
    for (int entry = 10; entry < 190; ++entry) {
        if (entry % 32 != 0) remove_tree(directory.log_folder() + "/" + std::to_string(entry));
    }
    ClaimLog newcomer(directory, real_clock());
    newcomer.catch_up();
    EXPECT_EQ(newcomer.ledger().length, 201);
    EXPECT_EQ(newcomer.ledger().failed.tasks(), RangeSet(1, 200));
}

TEST_F(Store, TheLoserOfARaceDecidesAgain) {
    ClaimLog slow(directory, real_clock());
    ClaimLog quick(directory, real_clock());
    std::vector<EntryNumber> asked_at;
    slow.transact([&](const Ledger& ledger) {
        asked_at.push_back(ledger.length);
        if (ledger.length == 0) quick.append(event::Pardon{});
        return Events{event::Pardon{}};
    });
    EXPECT_THAT(asked_at, ElementsAre(0, 1));
}

TEST_F(Store, ALaterFormatIsRefusedAndNotMisread) {
    replace_file(folder.path + "/spec.json", R"({"format": 2, "tasks": "many"})");
    replace_file(directory.log_folder() + "/0", "ferry-log 2 0\n{}\n");
    replace_file(directory.journal(1), "ferry-journal 2\n");
    EXPECT_THAT(error_of([&] { static_cast<void>(directory.read_spec()); }), HasSubstr("later ferry"));
    EXPECT_THAT(error_of([&] { ClaimLog(directory, real_clock()).catch_up(); }), HasSubstr("later ferry"));
    EXPECT_THAT(error_of([&] { static_cast<void>(read_back(1)); }), HasSubstr("later ferry"));
}

TEST_F(Store, ARunsNumberIsNeverUsedAgain) {
    const Registry registry(folder.path);
    Registration run;
    for (int i = 0; i < 2; ++i) registry.add(run);
    for (const auto number : {2U, 1U}) registry.remove(number);
    registry.add(run);
    EXPECT_EQ(run.number, 3);
    EXPECT_FALSE(registry.find(2));
}

}  // namespace
}  // namespace ferry
