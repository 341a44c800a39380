"""docs/commands.md."""
import re

from .help_text import LITERAL, Block
from .program import Program, Setting

OPENING = """# Commands

<!-- Made by `./dev reference` from src/cli/help.txt and the program's tables. Edit those. -->

This is what `ferry --help` and `ferry COMMAND --help` print. It is also `man ferry`."""

KINDS = {"flag": "true or false", "count": "number from 0", "positive": "number from 1", "seed": "number",
         "core_hours": "core hours", "words": "list", "names": "list", "assignments": "section",
         "gpus": "`[TYPE:]N`"}
PLACES = {"anywhere": "Anywhere", "top": "At the top", "cluster": "`[cluster.NAME]`"}


def prose(text: str) -> str:
    pieces = LITERAL.split(text)
    pieces[::2] = [re.sub(r"([*<$[])", r"\\\1", piece) for piece in pieces[::2]]
    pieces[1::2] = [f"`{piece.strip('`')}`" for piece in pieces[1::2]]
    return "".join(pieces)


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def paragraph(block: Block) -> str:
    if block.kind in ("usage", "example"):
        return "\n".join(f"    {line}".rstrip() for line in block.lines)
    if block.kind == "heading":
        return f"**{prose(block.text.removesuffix(':'))}**"
    if block.kind == "text":
        return "\n".join(prose(line) for line in block.lines)
    if block.rows[0].term.startswith("-"):
        return table(["Option", "Meaning"], [[f"`{row.term}`", prose(row.text)] for row in block.rows])
    return table(["Command", "Meaning"],
                 [[f"[`{row.term}`](#ferry-{row.term})", prose(row.text)] for row in block.rows])


def setting_row(setting: Setting) -> list[str]:
    value = ", ".join(f"`{choice}`" for choice in setting.choices) or KINDS.get(setting.kind, setting.kind)
    return [f"`{setting.name}`", f"`--{setting.option}`" if setting.option else "", value,
            PLACES.get(setting.scope, setting.scope)]


def write(program: Program) -> str:
    parts = [OPENING, *map(paragraph, program.topics["ferry"])]
    for command in program.summaries():
        parts += [f"## ferry {command}", *map(paragraph, program.topics[command])]
    parts += ["## Settings", "Every key. [Settings](settings.md) has their meanings and defaults.",
              table(["Key", "Option", "Value", "Where"], [setting_row(key) for key in program.settings])]
    return "\n\n".join(parts) + "\n"
