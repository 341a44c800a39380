"""A terminal on which a shell or a debugger is asked things."""
import re

from .terminal import Terminal
from .waiting import until

SHELL = r"[$#] "
R_DEBUGGER = r"Browse\[\d+\]> "
GDB = r"\(gdb\) "


class Prompt(Terminal):
    def __init__(self, ferry, *args, prompt=SHELL, **options):
        super().__init__(ferry, *args, **options)
        self._prompt = re.compile(prompt + r"\Z")

    def await_prompt(self, start=0):
        """Returns what was shown from `start` up to a prompt."""
        def shown():
            has_exited = self._process.poll() is not None
            text = self.text()[start:]
            if self._prompt.search(text):
                return text.replace("\r", "")
            assert not has_exited, f"it exited with {self._process.returncode} before a prompt"

        return until(shown, "a prompt on the terminal", self.patience)

    def ask(self, line):
        """Types a line, and returns the lines between its echo and the next prompt."""
        self.await_prompt()
        start = len(self.text())
        self.type(line + "\r")
        until(lambda: "\n" in self.text()[start:], "the line's echo", self.patience)
        return "\n".join(self.await_prompt(self.text().index("\n", start) + 1).split("\n")[:-1])

    def leave(self, line="exit"):
        """Returns ferry's exit status."""
        self.await_prompt()
        self.type(line + "\r")
        return self.finish()
