"""Reads a topic of src/cli/help.txt as blocks, by its layout."""
import re
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["usage", "example", "heading", "text", "rows"]

# An option, or a piece in backticks.
LITERAL = re.compile(r"(`[^`]*`|(?<![\w-])--[a-z][a-z0-9-]*|(?<![\w-])-[a-z]\b)")


@dataclass
class Row:
    term: str
    text: str


@dataclass
class Block:
    kind: Kind
    lines: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def row_in(line: str, commands: list[str]) -> Row | None:
    found = re.fullmatch(r"  (-\S.*?)  +(.*)", line)
    if not found and line.startswith("  ") and line.split()[0] in commands:
        found = re.fullmatch(r"  (\w+) +(.*)", line)
    return Row(found[1], found[2]) if found else None


def is_heading(lines: list[str], at: int) -> bool:
    follows_a_break = at == 0 or not lines[at - 1] or lines[at - 1].startswith(" ")
    return follows_a_break and not lines[at].startswith(" ") and lines[at + 1].startswith(" ")


def parse(topic: str, commands: list[str]) -> list[Block]:
    """An indented line is a row if it starts with one of `commands`, or with options and then a gap."""
    lines = [*topic.splitlines(), ""]
    blocks: list[Block] = []
    for at, line in enumerate(lines):
        last = blocks[-1] if blocks else Block("heading")
        goes_on = at > 0 and bool(lines[at - 1])
        if last.kind == "example" and line[:1] in ("", " "):
            if line:
                last.lines += [line[2:]] if goes_on else ["", line[2:]]
        elif not line:
            continue
        elif line.startswith("usage: "):
            blocks.append(Block("usage", [line.removeprefix("usage: ")]))
        elif re.fullmatch("Examples?:", line):
            blocks += [Block("heading", [line]), Block("example")]
        elif goes_on and last.kind == "usage":
            last.lines.append(line.strip())
        elif goes_on and last.kind == "rows" and line.startswith("   "):
            last.rows[-1].text += " " + line.strip()
        elif row := row_in(line, commands):
            if last.kind != "rows":
                blocks.append(Block("rows"))
            blocks[-1].rows.append(row)
        elif is_heading(lines, at):
            blocks.append(Block("heading", [line]))
        elif goes_on and last.kind == "text":
            last.lines.append(line.strip())
        else:
            blocks.append(Block("text", [line.strip()]))
    return blocks
