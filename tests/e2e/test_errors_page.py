"""docs/errors.md quotes what the source says, and has every reason and exit status."""
import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PAGE = (PROJECT / "docs/errors.md").read_text()


def source(path):
    return (PROJECT / "src" / path).read_text()


def column(heading, text=PAGE):
    """The words in backticks under that heading, in every table that has it."""
    quoted = []
    for table in re.findall(r"(?:^\|.*\n)+", text, re.M):
        header, _, *rows = [line.split(" | ") for line in re.findall(r"^\| ?(.*)\|$", table, re.M)]
        if heading in header:
            quoted += [words for row in rows for words in re.findall("`(.+?)`", row[header.index(heading)])]
    return quoted


def section(title):
    return PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]


def names_of(kind):
    [names] = re.findall(rf"names_of\({kind} [^{{]*\{{\s*return name_list\(([^)]*)\)",
                         "".join(path.read_text() for path in (PROJECT / "src/model").glob("*.hpp")))
    return set(re.findall(r"\w+", names))


@pytest.fixture(scope="module")
def statements():
    """Each statement's string literals, end to end, without comments or the code between them."""
    found = []
    for path in [*(PROJECT / "src").rglob("*.[ch]pp"), *(PROJECT / "r/R").glob("*.R")]:
        comment, end = ("#", r"\n\n") if path.suffix == ".R" else ("//", ";")
        pieces = re.findall(rf"""{comment}.*|'\\?.'|"((?:[^"\\\n]|\\.)*)"|({end})""", path.read_text())
        found += "".join(text or "\n" * bool(ended) for text, ended in pieces).splitlines()
    return "\n".join(found)


def test_the_quoted_words_are_in_the_source(statements):
    quoted = column("ferry says")
    assert len(quoted) > 50
    gone = [words for words in quoted
            if not re.search(".{0,4}".join(map(re.escape, words.split("…"))), statements)]
    assert gone == []


def test_every_reason_of_a_failed_task_is_there():
    told_as_another = set(re.findall(r"case Outcome::(\w+): return Outcome::",
                                     source("service/task_table.cpp")))
    reasons = names_of("Outcome") - told_as_another - {"done"} | {"dependency"}
    assert set(column("Reason", section("Why a task failed"))) == reasons


def test_every_reason_of_a_stopped_run_is_there():
    assert set(column("Reason", section("Why a run stopped"))) == names_of("StopReason")


def test_every_exit_status_is_there():
    statuses = re.findall(r"int kExit\w+ = (\d+)", source("cli/commands.hpp"))
    assert re.findall(r"^\| (\d+) ", section("Exit status"), re.M) == ["0", *statuses]
