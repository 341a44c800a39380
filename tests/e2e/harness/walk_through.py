r"""Types the commands of a page of docs/walk-throughs into a real terminal, and checks what the page shows.

    with Page("1-first-script.md", laptop, folder=laptop.copy_example("owls")) as page:
        page.run(before="ferry resume")    # stops there, so that the test can look, or change the scene
        page.run()                         # the rest; leaving with a step not taken is a failure
    assert "3 failed" in page.output("ferry status")

Every code block of a page is fenced, and is one of these. Any other is refused, so none is passed over.

A ```console block is a transcript. One bash serves the whole page, so `cd` and variables last.
  - `$ ` starts a command, which a final backslash continues. It must exit 0, unless it ends with a comment
    that holds `exits N`, such as `ferry run fit.R   # exits 1`.
  - `> `, `+ `, `Browse[1]> `, `(gdb) ` and `alice@node1:...$ ` start a line for a program that a command
    has started. That prompt must appear. The command's status is checked once the page is back at `$ `.
  - `^C` on its own line is Ctrl-C, pressed once the lines above it have appeared.
  - Other lines are output. They must all appear, whole and in that order, but the page may leave out any
    line. `...` stands for any text. Spans of time, sizes, percentages, nodes' names, and the width of spaces
    may differ, as may whatever fits a regular expression in `varying`.
  - A question that fits a key of `answers` gets what that function returns.

A comment on the line before a block says more:
  <!-- from: fit.R -->        The block's lines stand in that file, in order. `...` stands for any text.
  <!-- write: ferry.toml -->  The reader saves the block under that name.
  <!-- on: laptop -->         From this block on, use that sandbox of `others`, in its work folder.
                              `on: first` goes back. Each sandbox keeps its own bash.
Files are named from the shell's current folder. `ferry` on PATH is the program under test.
"""
import contextlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from .client import PROJECT
from .terminal import Terminal
from .waiting import until

PAGES = PROJECT / "docs/walk-throughs"

FENCE = re.compile(r"(?:^<!-- (\w+): (\S+) -->\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)
STRAY_CODE = re.compile(r"^(?: *```|~~~|<!-- \w+:|\n(?:    |\t)).*", re.M)
TYPED = re.compile(r"((?:\S*\$|\[\S+ \S+\]\$|[>+]|Browse\[\d+\]>|\(gdb\)) )(.*)", re.S)
EXITS = re.compile(r"\s#.*\bexits (\d+)")
OWN_PROMPT = "$ "
CTRL_C = "^C"

PS1 = "<<$? $PWD>> "
SHOWN_PS1 = re.compile(r"<<(\d+) ([^\n]*)>> \Z")
WINDOW_TITLE = re.compile(r"\x1b\][^\a]*\a")
VARYING = [
    r"(?<![\w.])(?:\d+(?:\.\d+)?(?:ms|[smhd]))+\b",
    r"(?<![\w.])\d+(?:\.\d+)?[BKMGT]\b",
    r"(?<![\w.])\d+(?:\.\d+)?%",
    r"\bnode\d\b",
]


@dataclass
class Step:
    line: int
    place: str
    kind: str  # "type", "from" or "write"
    text: str  # what is typed, or a file's name
    prompt: str = ""
    shown: list = field(default_factory=list)
    output: str = ""


def transcript_steps(body, line, place):
    steps = []
    for text in re.findall(r"(?:.*\\\n)*.*\n", body):
        if typed := TYPED.fullmatch(text[:-1]):
            steps.append(Step(line, place, "type", typed[2], typed[1]))
        else:
            assert steps, f"line {line}: output with no command"
            steps[-1].shown += text.splitlines()
        line += text.count("\n")
    return steps


def read_steps(page):
    stray = STRAY_CODE.search(FENCE.sub("block", page))
    assert not stray, f"this would be passed over: {stray[0].strip()}"
    steps, place = [], "first"
    for block in FENCE.finditer(page):
        note, name, language, body = block.groups()
        line = page.count("\n", 0, block.start(4)) + 1
        if note in ("from", "write"):
            steps.append(Step(line, place, note, name, shown=body.splitlines()))
        else:
            assert language == "console" and note in (None, "on"), f"line {line}: this would be passed over"
            place = name or place
            steps += transcript_steps(body, line, place)
    assert steps, "the page has no commands"
    return steps


def as_on_screen(text):
    """A carriage return lets what follows take the place of its line."""
    lines = WINDOW_TITLE.sub("", text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def first_missing(shown, text, varying=()):
    """The first line of `shown` that `text` lacks after the lines before it, or None."""
    def steady(line):
        for pattern in varying:
            line = re.sub(pattern, "\0", line)
        return " ".join(line.split())

    rest = map(steady, text.split("\n"))
    for line in shown:
        pattern = re.compile(".*".join(re.escape(part.strip()) for part in steady(line).split("...")))
        if line.strip() not in ("", "...") and not any(map(pattern.fullmatch, rest)):
            return line
    return None


class Shell(Terminal):
    """An interactive bash in a sandbox, whose prompt tells its folder and the last exit status."""

    def __init__(self, sandbox, folder, answers):
        self.sandbox = sandbox
        self.answers = answers
        self.folder = folder
        self.command = None
        self._start = self._answered = 0
        link = sandbox.bin / "ferry"
        if not link.exists():
            link.symlink_to(sandbox.program)
        # Set here and not exported, so that a shell on a node has its own prompt.
        start_up = sandbox.write(sandbox.root / "bashrc", f"PS1='{PS1}' PS2=\nunset HISTFILE\nset +H\n")
        super().__init__(sandbox, "--rcfile", start_up, "--noediting", "-i", program="bash", cwd=folder)
        self.wait(SHOWN_PS1.search, "the first prompt")

    def enter(self, text):
        self._start = len(self.text())
        self.type(text + "\r")
        lines = text.count("\n") + 1

        def echo():
            return re.match(r"(?:.*\n){%d}" % lines, self.text()[self._start:])

        self._start += until(echo, f"the echo of {text!r}", self.patience).end()

    def wait(self, is_there, what):
        """Answers questions until the output since the last line typed satisfies `is_there`."""
        def check():
            text = self.text()
            output = as_on_screen(text[self._start:])
            if is_there(output):
                return [output]
            assert not SHOWN_PS1.search(output), f"the command ended before {what}:\n{output}"
            for question, answer in self.answers.items():
                if re.search(f"(?:{question})\\Z", text[max(self._start, self._answered):]):
                    self._answered = len(text)
                    self.type(answer() + "\r")
            return None

        return until(check, what, self.patience)[0]


class Page(contextlib.ExitStack):
    """`folder` is where the first sandbox's shell starts; by default, its work folder."""

    def __init__(self, name, sandbox, folder=None, others=None, varying=(), answers=None):
        super().__init__()
        self.path = PAGES / name
        self.steps = read_steps(self.path.read_text())
        self._taken = 0
        self._places = {"first": (sandbox, folder or sandbox.work),
                        **{key: (other, other.work) for key, other in (others or {}).items()}}
        self._shells = {}
        self._varying = [*varying, *VARYING]
        self._answers = answers or {}

    def __exit__(self, failure, *rest):
        super().__exit__(failure, *rest)
        left = self.steps[self._taken:]
        assert failure or not left, f"{self.path}:{left[0].line}: not run"

    def run(self, before=None):
        """Takes the steps up to the next one that starts with `before`, or all that are left."""
        end = len(self.steps)
        if before:
            later = [index for index in range(self._taken + 1, end)
                     if self.steps[index].text.startswith(before)]
            assert later, f"{self.path} has no later {before!r}"
            end = later[0]
        for index in range(self._taken, end):
            step = self.steps[index]
            try:
                self._take(step, self.steps[index + 1:])
            except AssertionError as failure:
                raise AssertionError(f"{self.path}:{step.line}: {step.text}\n{failure}") from None
            self._taken += 1

    def output(self, start):
        """All that was printed by the last command so far that starts so."""
        return [step for step in self.steps[:self._taken] if step.text.startswith(start)][-1].output

    def _take(self, step, later):
        if step.place not in self._shells:
            self._shells[step.place] = self.enter_context(Shell(*self._places[step.place], self._answers))
        shell = self._shells[step.place]
        if step.kind == "write":
            shell.sandbox.write(shell.folder / step.text, "\n".join(step.shown) + "\n")
        elif step.kind == "from":
            self._compare(step.shown, (shell.folder / step.text).read_text(), ())
        else:
            prompts = (one.prompt for one in later if one.kind == "type" and one.place == step.place)
            self._type(shell, step, next(prompts, OWN_PROMPT))

    def _type(self, shell, step, next_prompt):
        def has_next_prompt(output):
            last = output.rpartition("\n")[2]
            return last.endswith(next_prompt[-2:]) and not first_missing([next_prompt], last, self._varying)

        if step.prompt == OWN_PROMPT:
            shell.command = step.text
        shell.enter(step.text)
        if CTRL_C in step.shown:
            above = step.shown[:step.shown.index(CTRL_C)]
            shell.wait(lambda output: not first_missing(above, output, self._varying), "the time for Ctrl-C")
            shell.type("\x03")
        if next_prompt == OWN_PROMPT:
            step.output, status, folder, _ = SHOWN_PS1.split(shell.wait(SHOWN_PS1.search, "its end"))
            shell.folder = Path(folder)
            wanted = said[1] if (said := EXITS.search(shell.command)) else "0"
            assert status == wanted, f"exited {status}, not {wanted}:\n{step.output}"
        else:
            step.output = shell.wait(has_next_prompt, f"the prompt {next_prompt!r}").rpartition("\n")[0]
        print(f"{step.prompt}{step.text}\n{step.output.rstrip()}")
        shown = [line for line in step.shown if line != CTRL_C]
        self._compare(shown, step.output.replace(CTRL_C, ""), self._varying)

    @staticmethod
    def _compare(shown, text, varying):
        missing = first_missing(shown, text, varying)
        assert missing is None, f"the page shows:\n{missing}\nwhich is not here, or not in its order:\n{text}"
