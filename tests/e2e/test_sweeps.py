"""--each and placeholders."""
import pytest

from harness.client import counts


@pytest.mark.parametrize("values, expected", [
    ("1..3", ["1", "2", "3"]),
    ("5..5", ["5"]),
    ("-1..1", ["-1", "0", "1"]),
    ("0..20000:10000", ["0", "10000", "20000"]),
    ("1..10:4", ["1", "5", "9"]),
    ("0.8..1.2:0.1", ["0.8", "0.9", "1.0", "1.1", "1.2"]),
    ("008..011", ["008", "009", "010", "011"]),
    ("b,a,b", ["b", "a", "b"]),
    (r"a\,b,c", ["a,b", "c"]),
    ("a..c", ["a..c"]),
    ("../up", ["../up"]),
])
def test_values(ferry, values, expected):
    ferry.run("--each", f"x={values}", "--", "printf", r"%s\n")
    assert ferry.logs().splitlines() == expected
    assert ferry.column("params") == [{"x": value} for value in expected]


def test_a_glob_is_sorted_and_may_climb(ferry):
    for name in "b.csv", "a 1.csv", "c.csv", "d.txt":
        ferry.write(f"data/{name}", name + "\n")
    run = ferry.run("--each", "file=../data/*.csv", "--", "cat", cwd=ferry.folder(ferry.work / "code"))
    assert ferry.logs(run["id"]) == "a 1.csv\nb.csv\nc.csv\n"
    assert ferry.column("params", run["id"])[0] == {"file": "../data/a 1.csv"}


def test_the_last_of_a_cross_product_varies_fastest(ferry):
    ferry.run("--each", "z=1..2", "--each", "a=x,y,z", "--", "echo")
    assert ferry.logs().splitlines() == ["1 x", "1 y", "1 z", "2 x", "2 y", "2 z"]


@pytest.mark.parametrize("arguments, expected", [
    (["fixed"], ["fixed", "1996", "a b"]),
    (["{site}"], ["a b"]),
    (["out/{site}-{year}.{task}", "{year}{year}"], ["out/a b-1996.1", "19961996"]),
    (["{{year}}", "{year}"], ["{year}", "1996"]),
    (["${year}", "${HOME}", "{year}"], ["${year}", "${HOME}", "1996"]),
    (["{print $1}", "{}", "{a,b}", "{", "{year}"], ["{print $1}", "{}", "{a,b}", "{", "1996"]),
], ids=["appended", "named", "embedded", "escaped", "shell variable", "other braces"])
def test_placeholders(ferry, arguments, expected):
    ferry.run("--each", "year=1996", "--each", "site=a b", "--", "printf", r"%s\n", *arguments)
    assert ferry.logs().splitlines() == expected


def test_a_large_sweep_keeps_its_order_and_few_files(ferry):
    run = ferry.run("--each", "i=0..20000:10", "--", "echo")
    assert run["tasks"] == counts(done=2001)
    assert ferry.logs().split() == [str(i) for i in range(0, 20001, 10)]
    assert ferry.column("task") == list(range(1, 2002))
    assert len(list(ferry.home.rglob("*"))) < 300


def test_the_largest_sweep_is_planned_without_being_expanded(ferry):
    plan = ferry.run("--dry-run", "--each", "i=1..10000", "--each", "j=1..10000", "--", "true")
    assert plan["tasks"] == 100_000_000
