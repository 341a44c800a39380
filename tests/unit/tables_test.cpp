#include "model/tables.hpp"

#include "unit/support.hpp"
#include "util/cell_format.hpp"

namespace ferry {
namespace {

// `a|b/1|2/`, and after a # what it says.
std::string read(const std::string& bytes, DecimalMark mark = DecimalMark::unsaid) {
    Sweep sweep;
    const auto notes = add_table(sweep, {bytes, "t.csv"}, mark);
    Parameters parameters(sweep.axes, [&](auto offset, auto length) { return sweep.rows.substr(offset, length); });
    auto text = join(sweep.axes[0].names, "|") + "/";
    for (TaskId task = 1; task <= sweep.checked_size(); ++task) text += join(parameters.of(task), "|") + "/";
    return notes.empty() ? text : text + "#" + join(notes, " ");
}

std::string rows(const std::string& bytes) {
    const auto text = read(bytes);
    return text.substr(0, text.find('#'));
}

std::string refusal(const std::string& bytes) {
    return error_of([&] { read(bytes); });
}

TEST(Tables, AreReadAsRAndSpreadsheetsSaveThem) {
    for (const auto* bytes :
         {"a,b\n007,x y\n2,z", "\xef\xbb\xbf\"a\",b\r\n007,x y\r\n2,z\r\n\r\n", "a\tb\r007\tx y\r2\tz\r",
          "a;b\n007;x y\n2;z\n", "a|b\n007|x y\n2|z\n", "sep=;\na;b\n007;x y\n2;z\n", "\"sep=;\";\na;b\n007;x y\n2;z",
          ",,\na,b,,\n007,x y,,\n,,,\n2,z,\n", ",a,b\n,007,x y\n,2,z\n", "a,b\n007,x y,\n2,z,\n",
          "\"a\",\"b\"\n\"007\",\"x y\"\n\"\",\"\"\n\"2\",\"z\"\n",
          // write.csv and write.table
          "\"\",\"a\",\"b\"\n\"1\",007,\"x y\"\n\"2\",2,\"z\"\n", "\"a\",\"b\"\n\"1\",007,\"x y\"\n\"2\",2,\"z\"\n",
          "row.names,a,b\n1,007,x y\n2,2,z\n"}) {
        EXPECT_EQ(read(bytes), "a|b/007|x y/2|z/") << bytes;
    }
    for (const auto* bytes :
         {"\"a\" \"b\"\n\"1\" 007 \"x\"\n\"2\" 2 \"z\"\n", "\"a\" \"b\"\n007 \"x\"\n2 \"z\"\n", "a b\n1 007 x\n2 2 z\n",
          "a   b\n007 x\n  2 z\n", "a\tb\nr\t007\tx\ns\t2\tz\n", "a b\n2 007 x\n4 2 z\n", ",a,b\nr,007,x\ns,2,z\n"}) {
        EXPECT_THAT(read(bytes), testing::StartsWith("a|b/007|x/2|z/#")) << bytes;
    }
    EXPECT_EQ(read("a,b\n1,007,x\n2,2,z\n"), "a|b/007|x/2|z/");
    EXPECT_EQ(rows("\"a\"\n\"1\" 5\n\"2\" 6\n"), "a/5/6/");
}

TEST(Tables, ATitleIsLeftOutAndTold) {
    for (const auto* title : {"Cases\n", "Cases,\n", "Cases for spring\n\n", "Cases, spring 2024\n\n", "# a, b, c\n",
                              "Cases; spring\n", "Study,\n,\nBy:,me\nDate:,2024-03-01\n,\n", "\n\nCases\nand more\n"}) {
        EXPECT_THAT(read(title + std::string("a,b\n1,x\n2,z\n")), testing::StartsWith("a|b/1|x/2|z/#The header is"))
            << title;
    }
    EXPECT_EQ(rows("Cases, spring\n\na;b\n0,5;x\n"), "a|b/0.5|x/");
    EXPECT_EQ(rows("Subjects of the study\nsite;id\nx;y\n"), "site|id/x|y/");
    EXPECT_EQ(rows("Seeds to try\nseed\n1\n2\n"), "seed/1/2/");
    EXPECT_EQ(rows("Our subjects\n\nid\nsub-01\n"), "id/sub-01/");
}

TEST(Tables, NoRowOfValuesIsTakenForTheHeader) {
    EXPECT_EQ(read("a,b\n\nx,y\nz,w\n"), "a|b/x|y/z|w/");
    EXPECT_EQ(read("a,b\n\nx,none\n\ny,2\n\n"), "a|b/x|none/y|2/");
    EXPECT_EQ(read("k\nauto\n1\n2\n"), "k/auto/1/2/");
    EXPECT_EQ(read("step\na;b\nc;d\n"), "step/a;b/c;d/");
    EXPECT_THAT(read("sample name\nplot 1\nplot 2\n"), testing::StartsWith("sample name/plot 1/plot 2/#t.csv is read"));
    EXPECT_THAT(refusal("full name\nSmith, Jo\nDoe, Al\n"), HasSubstr("line 2 of t.csv has 2 values"));
    EXPECT_THAT(refusal("a,b\nx,y,z\n3,4,5\n"), HasSubstr("line 2 of t.csv has 3 values"));
    EXPECT_THAT(refusal("a,b\n1,2\n3\n"), HasSubstr("line 3 of t.csv"));
    for (const auto* values : {"1,2\n3,4\n", "s1,10\ns2,20\n", "sub-01\nsub-02\n"})
        EXPECT_THAT(refusal(values), HasSubstr("no header"));
    EXPECT_THAT(read("oak,10\nash,20\n"), HasSubstr("is taken for the header (oak, 10)"));
    EXPECT_EQ(read("m,c\nx,a;b;c\ny,d;e;f\nz,g;h;i\n"), "m|c/x|a;b;c/y|d;e;f/z|g;h;i/");
    EXPECT_EQ(read("id\nsp|P1|A\nsp|P2|B\nsp|P3|C\n"), "id/sp|P1|A/sp|P2|B/sp|P3|C/");
    EXPECT_EQ(rows("m,n\nrf,5\n\nxgb,None\nxgb,6\n"), "m|n/rf|5/xgb|None/xgb|6/");
    EXPECT_THAT(read("a b c\n1 2 3\n7 8\n"), HasSubstr("one column"));
    EXPECT_THAT(refusal("id,rate\n1,0,5\n2,0,7\n"), HasSubstr("line 2 of t.csv has 3 values"));
    EXPECT_THAT(refusal("\"a\" \"b\"\n\"1\" 5 2024-03-01 10:00:00\n"), HasSubstr("line 2 of t.csv has 4 values"));
    EXPECT_THAT(refusal("a,,b\n1,2,3\n"), HasSubstr("no name"));
    EXPECT_THAT(refusal("a,a\n1,2\n"), HasSubstr("two parameters"));
}

TEST(Tables, DecimalCommasBecomePointsOnlyWhereThatIsPlain) {
    EXPECT_THAT(read("a;b\n0,5;x,y\n-1.234,5;1,2,3\nNA;z\n1,5E-3;w\n"),
                testing::StartsWith("a|b/0.5|x,y/-1234.5|1,2,3/NA|z/1.5E-3|w/#t.csv has decimal commas"));
    EXPECT_EQ(rows("rate\n0,5\n2\n"), "rate/0.5/2/");
    EXPECT_EQ(rows("\"a\";\"b\"\n\"0,5\";\"x\"\n"), "a|b/0.5|x/");
    for (const auto* unclear : {"a\tb\n1,5\t2\n", "a,b\n\"1,5\",2\n", "\"a\";\"b\"\n\"1,5\";2\n"}) {
        EXPECT_THAT(read(unclear), testing::StartsWith("a|b/1,5|2/#warning: line 2"));
        EXPECT_EQ(read(unclear, DecimalMark::comma), "a|b/1.5|2/");
        EXPECT_EQ(read(unclear, DecimalMark::point), "a|b/1,5|2/");
    }
    for (const auto* unclear :
         {"n\n1,000\n500\n", "a;b\nx;0,5\ny;n.d.\nz;n.d.\n", "a;b\nx;1,2\ny;1,2,3\n", "n;p\n1.000;a\n"}) {
        EXPECT_THAT(read(unclear), HasSubstr("--decimal comma"));
        EXPECT_EQ(rows(unclear), read(unclear, DecimalMark::point).substr(0, rows(unclear).size()));
    }
    EXPECT_THAT(refusal("a;b\n0,5;1.234\n"), HasSubstr("could mean 1234 or 1,234"));
    EXPECT_EQ(read("a;b\n0,5;1.234\n", DecimalMark::comma), "a|b/0.5|1234/");
    EXPECT_EQ(read("a;b\n0.5;1.234\n"), "a|b/0.5|1.234/");
}

TEST(Tables, ARowThatIsNoCaseIsPointedOut) {
    EXPECT_THAT(read("a,dose\nunit,mg\nx,1\ny,2\nz,3\n"), HasSubstr("line 2 of t.csv has 'mg' for dose"));
    EXPECT_THAT(read("a,n\nx,1\nTotal,1\n"), HasSubstr("line 3 of t.csv looks like a total"));
}

TEST(Tables, AGuessAtTheEncodingIsShown) {
    EXPECT_THAT(read("a,b\n1,Z\x9frich\n"), HasSubstr("Windows-1252, as in 'ZŸrich'"));
}

TEST(Tables, Utf16ThatEndsInHalfACharacterIsRefused) {
    EXPECT_THAT(refusal(std::string("\xff\xfe"
                                    "a\0\n\0b\0\x3d\xd8",
                                    10)),
                HasSubstr("not a text file"));
}

TEST(CellFormats, TellDatesAndPaddingFromPlainNumbers) {
    const auto text = [](unsigned id, const char* code, double number) {
        return CellFormat(id, code).text_of(number, false);
    };
    EXPECT_EQ(text(0, "", 0.1 + 0.2), "0.3");
    EXPECT_EQ(text(0, "", 100000), "100000");
    EXPECT_EQ(text(164, "General", 7), "7");
    EXPECT_EQ(text(164, "0.0\" days\"", 1.25), "1.25");
    EXPECT_EQ(text(164, "[Red]#,##0;[Blue]0", 1234), "1234");
    EXPECT_EQ(text(164, "0.00E+00", 1e-5), "1e-05");
    EXPECT_EQ(text(164, "000", 7), "007");
    EXPECT_EQ(text(164, "\"sub\"\\-00", 123), "sub-123");
    EXPECT_EQ(text(14, "", 45352), "2024-03-01");
    EXPECT_EQ(text(14, "", 59), "1900-02-28");
    EXPECT_EQ(text(164, "[$-409]d\\-mmm\\-yy h:mm", 45352.5), "2024-03-01 12:00:00");
    EXPECT_EQ(text(164, "[h]:mm", 1.5), "36:00:00");
    EXPECT_EQ(CellFormat(14, "").text_of(43890, true), "2024-03-01");
}

}  // namespace
}  // namespace ferry
