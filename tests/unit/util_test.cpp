#include <random>
#include <set>

#include "unit/support.hpp"
#include "util/process.hpp"

namespace ferry {
namespace {

TEST(Units, SizesArePowersOf1024) {
    EXPECT_EQ(parse_size("500M"), 500 * kMiB);
    for (const auto* text : {"4G", "4gb", "4GiB"}) EXPECT_EQ(parse_size(text), 4 * kGiB);
    EXPECT_EQ(parse_size("1.5G"), 1536 * kMiB);
    EXPECT_THAT(error_of([] { parse_size("4"); }), HasSubstr("4G for gigabytes, or 4M"));
    for (const auto* text : {"", "G", "-1G", "4X", "1e400G", "nanG"}) {
        EXPECT_NE(error_of([&] { parse_size(text); }), "") << text;
    }
}

TEST(Units, SpansThatSchedulersReadDifferentlyAreRefused) {
    EXPECT_EQ(parse_span("90s"), 90);
    EXPECT_EQ(parse_span("1h30m"), 5400);
    EXPECT_EQ(parse_span("4:00:00"), 4 * kHour);
    EXPECT_EQ(parse_span("1-12:00:00"), 36 * kHour);
    EXPECT_THAT(error_of([] { parse_span("1:30"); }), testing::AllOf(HasSubstr("1h30m"), HasSubstr("1m30s")));
    EXPECT_THAT(error_of([] { parse_span("30"); }), testing::AllOf(HasSubstr("30m"), HasSubstr("30s")));
}

TEST(RangeSet, AgreesWithAPlainSet) {
    std::mt19937 random(1);
    RangeSet set;
    std::set<unsigned> plain;
    for (int step = 0; step < 2000; ++step) {
        const unsigned first = random() % 60;
        const unsigned last = first + random() % 6;
        const bool adds = random() % 2 == 0;
        adds ? set += RangeSet(first, last) : set -= RangeSet(first, last);
        for (auto value = first; value <= last; ++value) {
            if (adds) plain.insert(value);
            if (!adds) plain.erase(value);
        }
        ASSERT_EQ(set.size(), plain.size());
        for (unsigned value = 0; value < 70; ++value) ASSERT_EQ(set.contains(value), plain.contains(value));
        ASSERT_EQ(RangeSet::parse(set.text()), set);
    }
}

TEST(Text, AnyWordSurvivesTheShell) {
    std::mt19937 random(2);
    const std::string_view alphabet = "a '\"\\$`(){}[]*?~#!;&|<>=-\n\t\xc3\xa9\xff";
    Strings words(300);
    std::string expected;
    for (auto& word : words) {
        for (auto length = random() % 8; length > 0; --length) word += alphabet[random() % alphabet.size()];
        expected += word + '\0';
    }
    const auto result = run_command({{"sh", "-c", "printf '%s\\0' " + shell_line(words)}, current_environment()});
    EXPECT_EQ(result.output, expected);
    EXPECT_EQ(split_words(shell_line(words)), words);
}

TEST(Text, ControlCharactersCannotReachTheTerminal) {
    EXPECT_THAT(printable("a\x1b[2J\nb"), testing::Not(testing::ContainsRegex("[\x1b\n]")));
    EXPECT_EQ(printable("é"), "é");
}

TEST(Process, ACommandThatHangsIsKilled) {
    const auto result = run_command({.words = {"sleep", "60"}, .environment = current_environment(), .timeout = 0.05});
    EXPECT_TRUE(result.timed_out);
    EXPECT_FALSE(result.ok());
}

TEST(File, OnlyTheFirstCreatorWins) {
    const TemporaryFolder folder;
    EXPECT_TRUE(create_once(folder.path + "/0", "first"));
    EXPECT_FALSE(create_once(folder.path + "/0", "second"));
    EXPECT_EQ(read_file(folder.path + "/0"), "first");
}

}  // namespace
}  // namespace ferry
