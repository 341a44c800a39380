"""Includes point down the table of rooms in docs/architecture.md."""
import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def test_no_include_points_up_or_along_a_row():
    rows = re.findall(r"^\| (`\w+/`.*?) \|", (PROJECT / "docs/architecture.md").read_text(), re.MULTILINE)
    depth = {room: index for index, row in enumerate(rows) for room in re.findall(r"\w+", row)}
    assert set(depth) == {folder.name for folder in (PROJECT / "src").iterdir()}
    wrong = [(source.name, other)
             for room in depth for source in (PROJECT / "src" / room).rglob("*.[ch]pp")
             for other in re.findall(r'#include "(\w+)/', source.read_text())
             if other != room and depth[other] <= depth[room]]
    assert wrong == []
