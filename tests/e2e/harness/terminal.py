"""Runs ferry on a pseudo-terminal, so that Ctrl-C and hanging up behave as they do for a person."""
import os
import re
import select
import subprocess
import termios

from .waiting import until

COLOUR = re.compile(r"\x1b\[[0-9;]*[1-9][0-9;]*m")
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Terminal:
    def __init__(self, ferry, *args, env=None, cwd=None, program=None):
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (24, 100))
        # Tests that were started under nohup, or in the background, would pass on ignored signals.
        command = ["env", "--default-signal", "setsid", "--ctty", program or ferry.program, *args]
        self._process = subprocess.Popen(**ferry.launch_options(command, cwd, env),
                                         stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)
        self._seen = b""
        self.patience = ferry.patience

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        self._process.kill()
        self._process.wait()
        print(f"the terminal showed: {self._seen!r}")

    def raw(self):
        while self._master is not None and select.select([self._master], [], [], 0)[0]:
            try:
                self._seen += os.read(self._master, 65536)
            except OSError:  # the other side has closed
                break
        return self._seen.decode(errors="replace")

    def text(self):
        return ESCAPE.sub("", self.raw())

    def await_match(self, pattern):
        until(lambda: re.search(pattern, self.text()), f"{pattern!r} on the terminal", self.patience)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def hang_up(self):
        if self._master is not None:
            self.raw()
            os.close(self._master)
            self._master = None

    def finish(self):
        def exited():
            self.raw()  # a full terminal would block the program
            return self._process.poll() is not None

        until(exited, "the program on the terminal to exit", self.patience)
        return self._process.returncode
