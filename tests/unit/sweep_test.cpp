#include "model/sweep.hpp"
#include "model/command_template.hpp"
#include "unit/support.hpp"

namespace ferry {
namespace {

std::vector<Strings> rows_of(const Sweep& sweep) {
    Parameters parameters(sweep.axes, [&](auto offset, auto length) { return sweep.rows.substr(offset, length); });
    std::vector<Strings> rows;
    for (TaskId task = 1; task <= sweep.checked_size(); ++task) rows.push_back(parameters.of(task));
    return rows;
}

std::string expand(std::string_view text) {
    auto axis = parse_number_range(text);
    if (!axis) return "no range";
    axis->names = {"x"};
    Strings values;
    for (const auto& row : rows_of({{*axis}})) values.push_back(row[0]);
    return join(values, " ");
}

Strings filled(const Strings& words) {
    return CommandTemplate({.words = words, .axes = {{.names = {"year"}}}}).fill(3, {"{task} $(x)"});
}

TEST(Ranges, KeepDecimalsAndPadding) {
    EXPECT_EQ(expand("0..20000:10000"), "0 10000 20000");
    EXPECT_EQ(expand("0.8..1.1:0.1"), "0.8 0.9 1.0 1.1");
    EXPECT_EQ(expand("008..011"), "008 009 010 011");
    EXPECT_EQ(expand("-0.5..0.5:0.5"), "-0.5 0.0 0.5");
    EXPECT_EQ(expand("3..1"), "3 2 1");
    EXPECT_EQ(expand("1..10:4"), "1 5 9");
    EXPECT_EQ(expand("../a..b"), "no range");
    EXPECT_THAT(error_of([] { expand("1..5:0"); }), HasSubstr("is 0"));
    EXPECT_THAT(error_of([] { expand("1..100000001"); }), HasSubstr("100,000,000"));
}

TEST(Sweep, TheLastAxisVariesFastestAcrossBlocksOfRows) {
    Sweep sweep;
    sweep.open_axis({"a", "b"});
    for (int row = 0; row < 2050; ++row) sweep.add_row({std::to_string(row), ""});
    sweep.open_axis({"c"});
    for (const auto& value : split_list("x\\,y,z")) sweep.add_row({value});
    const auto rows = rows_of(sweep);
    ASSERT_EQ(rows.size(), 4100);
    EXPECT_THAT(rows[1], ElementsAre("0", "", "z"));
    EXPECT_THAT(rows[2048], ElementsAre("1024", "", "x,y"));
    EXPECT_THAT(rows[4099], ElementsAre("2049", "", "z"));
}

TEST(Placeholders, AValueIsNeverExpandedAgain) {
    EXPECT_THAT(filled({"x", "--y={year}", "{task}"}), ElementsAre("x", "--y={task} $(x)", "3"));
    EXPECT_THAT(filled({"x", "{task}"}), ElementsAre("x", "3", "{task} $(x)"));
    EXPECT_THAT(filled({"{{year}} ${year} {print $1} {a,b} {{}}"}),
                ElementsAre("{year} ${year} {print $1} {a,b} {{}}", "{task} $(x)"));
    EXPECT_THAT(error_of([] { filled({"{yaer}"}); }), HasSubstr("{year}"));
}

}  // namespace
}  // namespace ferry
