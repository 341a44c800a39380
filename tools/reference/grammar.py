"""What may be typed after each command. The program's tables give the options, and its help the rest."""
import re
from dataclasses import dataclass

from .help_text import Block, Row
from .program import Option, Program

# What completes a placeholder of the help. Each shell's script knows these sources by name.
SOURCES = {"FILE": "files", "SCRIPT": "files", "IMAGE": "files", "PACKAGE": "files", "COMMAND": "files",
           "DIR": "folders", "RUN": "runs", "CLUSTER": "clusters"}


@dataclass
class Values:
    source: str = "nothing"
    words: tuple[str, ...] = ()


@dataclass
class Flag:
    option: Option
    meaning: str
    values: Values

    @property
    def spellings(self) -> list[str]:
        return [f"--{self.option.name}"] + ([f"-{self.option.letter}"] if self.option.letter else [])


@dataclass
class Context:
    name: str  # such as "run" or "cluster add"
    operands: Values
    flags: list[Flag]


def usages(blocks: list[Block]) -> list[str]:
    return [line.split(maxsplit=2)[2] for block in blocks if block.kind == "usage" for line in block.lines]


def verbs_of(blocks: list[Block]) -> list[str]:
    return [found[0] for usage in usages(blocks) if (found := re.match("[a-z]+", usage))]


def operands_in(lines: list[str]) -> Values:
    without_options = re.sub(r"(?<!\w)--?[a-z][\w-]* [A-Z]+", "", " ".join(lines))
    known = [word for word in re.findall("[A-Z]+", without_options) if word in SOURCES]
    return Values(SOURCES[known[0]]) if known else Values()


def rows_for(blocks: list[Block], verb: str) -> list[Row]:
    """Rows under a heading such as `import and report:` are for those verbs alone."""
    rows, applies = [], True
    for block in blocks:
        if block.kind == "heading" and verb:
            applies = verb in re.findall(r"\w+", block.text)
        if applies:
            rows += block.rows
    return rows


def row_of(option: Option, rows: list[Row]) -> Row | None:
    return next((row for row in rows if f"--{option.name}" in re.split("[ ,]+", row.term)), None)


def choices_in(meaning: str) -> tuple[str, ...]:
    """The words of a meaning such as `a, b (the default) or c; and so on`."""
    listed = re.sub(r" \(.*?\)", "", meaning).split(";")[0]
    return tuple(re.split(", | or ", listed)) if re.fullmatch(r"(\w+, )+\w+ or \w+", listed) else ()


def values_of(option: Option, row: Row) -> Values:
    if option.name == "on":
        return Values("clusters", ("local",))
    if words := tuple(option.choices) or choices_in(row.text):
        return Values(words=words)
    placeholder = re.search(rf"--{option.name} ([A-Z]+)", row.term)
    return Values(SOURCES.get(placeholder[1], "nothing")) if placeholder else Values()


def flags_of(program: Program, command: str, verb: str = "") -> list[Flag]:
    blocks = program.topics[command]
    own, of_any_verb = rows_for(blocks, verb), rows_for(blocks, "")
    # Other commands only name the options that they share with these.
    shared = [row for topic in ("run", "shell") for row in rows_for(program.topics[topic], "")]
    common = [Row("--json", "print JSON"), Row("--help", "show the help"), Row("--on", "the cluster")]
    flags = []
    for option in program.options[command]:
        if row_of(option, own) or not row_of(option, of_any_verb):
            row = row_of(option, own + common + shared) or Row("", "")
            flags.append(Flag(option, row.text, values_of(option, row)))
    return flags


def contexts(program: Program) -> list[Context]:
    """A command's verbs come before the command itself, so the first match is the best."""
    found = [Context("help", Values(words=(*program.options, "settings")), [])]
    for command in program.options:
        blocks = program.topics[command]
        verbs = verbs_of(blocks)
        for verb in verbs:
            operands = operands_in([line for line in usages(blocks) if line.split()[0] == verb])
            found.append(Context(f"{command} {verb}", operands, flags_of(program, command, verb)))
        if verbs:
            found.append(Context(command, Values(words=tuple(verbs)), []))
        else:
            found.append(Context(command, operands_in(usages(blocks)), flags_of(program, command)))
    return found
