"""Each shell's completion: its script in this folder, with the grammar written in at the marks."""
import re
from pathlib import Path
from shlex import quote

from .grammar import Context, Flag, Values, contexts
from .program import Program


def filled(script: str, **parts: list[str]) -> str:
    text = (Path(__file__).parent / script).read_text()
    return re.sub(r"^( *)# @(\w+)$", lambda mark: "\n".join(mark[1] + line for line in parts[mark[2]]), text,
                  flags=re.MULTILINE)


def commands(program: Program) -> dict[str, str]:
    return {**program.summaries(), "help": "explain a command, or the settings"}


def offer(values: Values) -> str:
    return " ".join(["_ferry_offer", values.source, *values.words])


def pattern(context: Context) -> str:
    """Matches the command, a space and the next word."""
    return quote(context.name) if " " in context.name else f"'{context.name} '*"


def bash(program: Program) -> str:
    cases = []
    for context in contexts(program):
        cases += [f"{pattern(context)})", "  case $option in"]
        cases += [f"    {' | '.join(flag.spellings)}) {offer(flag.values)} ;;"
                  for flag in context.flags if flag.option.takes_value]
        options = Values(words=tuple(f"--{flag.option.name}" for flag in context.flags))
        either = f"if [[ $word == -* ]]; then {offer(options)}; else {offer(context.operands)}; fi"
        cases += [f"    *) {either} ;;", "  esac ;;"]
    first = Values(words=(*commands(program), "--help", "--version"))
    return filled("completion.sh", commands=[offer(first)], contexts=cases)


def zsh_specs(flag: Flag) -> list[str]:
    meaning = re.sub(r"([][\\:])", r"\\\1", flag.meaning)
    if not flag.option.takes_value:
        return [f"{spelling}[{meaning}]" for spelling in flag.spellings]
    value = f"value:{{{offer(flag.values)}}}"
    return [f"*{spelling}{'=' if spelling.startswith('--') else '+'}[{meaning}]:{value}"
            for spelling in flag.spellings]


def zsh(program: Program) -> str:
    cases = []
    for context in contexts(program):
        specs = [spec for flag in context.flags for spec in zsh_specs(flag)]
        specs.append(f"*:operand:{{{offer(context.operands)}}}")
        cases += [f"{pattern(context)}) specs=(", *(f"  {quote(spec)}" for spec in specs), "  ) ;;"]
    return filled("completion.zsh", contexts=cases,
                  commands=[quote(f"{name}:{meaning}") for name, meaning in commands(program).items()])


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish_values(values: Values) -> str:
    if values.source == "files":
        return "-F"
    words = [*values.words] + ([] if values.source == "nothing" else [f"(__ferry_{values.source})"])
    return f"-f -a {fish_quote(' '.join(words))}" if words else "-f"


def fish(program: Program) -> str:
    lines = [f"complete -c ferry -n '__ferry_at' -f -a {name} -d {fish_quote(meaning)}"
             for name, meaning in commands(program).items()]
    for context in contexts(program):
        # A command with verbs has no options of its own, and its words stand only right after it.
        start = f"complete -c ferry -n '__ferry_{'in' if context.flags else 'at'} {context.name}'"
        lines.append(f"{start} {fish_values(context.operands)}")
        for flag in context.flags:
            letter = f" -s {flag.option.letter}" if flag.option.letter else ""
            value = f" -r {fish_values(flag.values)}" if flag.option.takes_value else ""
            lines.append(f"{start} -l {flag.option.name}{letter}{value} -d {fish_quote(flag.meaning)}")
    return filled("completion.fish", contexts=lines)
