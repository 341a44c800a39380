"""ferry(1)."""
from .help_text import LITERAL, Block
from .program import Program

FILES = {
    "ferry.toml": "A project's settings.",
    "~/.config/ferry/": "Your settings, in config.toml, and the clusters that you have added.",
    "~/.local/state/ferry/": "The records of your runs.",
    "PREFIX/share/doc/ferry/": "The whole manual, from README.md on, and its examples.",
}

# Left alone, groff prints some of these as their typographic twins, which a shell does not take.
ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"})


def plain(text: str) -> str:
    return r"\&" + text.translate(ESCAPES)


def bold(text: str) -> str:
    return rf"\fB{text.translate(ESCAPES)}\fR"


def prose(text: str) -> str:
    return r"\&" + "".join(bold(piece.strip("`")) if at % 2 else piece.translate(ESCAPES)
                           for at, piece in enumerate(LITERAL.split(text)))


def paragraph(block: Block) -> list[str]:
    if block.kind == "usage":
        return [".PP", "\n.br\n".join(map(bold, block.lines))]
    if block.kind == "example":
        return [".RS 2", ".EX", *map(plain, block.lines), ".EE", ".nh", ".RE"]
    if block.kind == "heading":
        return [".PP", rf"\fI{block.text.translate(ESCAPES)}\fR"]
    if block.kind == "text":
        return [".PP", prose(block.text)]
    return [line for row in block.rows for line in (".TP", bold(row.term), prose(row.text))]


def paragraphs(blocks: list[Block]) -> list[str]:
    return [line for block in blocks for line in paragraph(block)]


def write(program: Program) -> str:
    about, usage, *overview = program.topics["ferry"]
    lines = [f'.TH FERRY 1 "" "ferry {program.version}" "User Commands"', ".nr HY 0", ".nh", ".ad l",
             ".SH NAME", r"ferry \- run a script, or a sweep of it, here or on a cluster",
             ".SH SYNOPSIS", *paragraph(usage),
             ".SH DESCRIPTION", *paragraphs([about, *overview]), ".SH COMMANDS"]
    for command in program.summaries():
        lines += [f".SS ferry {command}", *paragraphs(program.topics[command])]
    lines += [".SH SETTINGS", *paragraphs(program.topics["settings"]), ".SH FILES"]
    for path, meaning in FILES.items():
        lines += [".TP", bold(path), plain(meaning)]
    return "\n".join(lines) + "\n"
