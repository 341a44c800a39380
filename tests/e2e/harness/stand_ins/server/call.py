"""One use of a command: its arguments, its streams, and the ways it can fail."""
import contextlib
import marshal
import os
import select
import socket


class Refusal(Exception):
    """The scheduler's words for standard error, and its exit status."""


class Unmodelled(Exception):
    """The real scheduler would do this, but the stand-in cannot."""


def write_all(descriptor, data):
    with contextlib.suppress(OSError):
        while data:
            select.select([], [descriptor], [])
            data = data[os.write(descriptor, data[:select.PIPE_BUF]):]


class Call:
    """Holds the scheduler's lock while entered, except when it waits for the caller."""

    def __init__(self, link, lock):
        self.link = link
        self.lock = lock
        size, self.streams, _, _ = socket.recv_fds(link, 10, 3)
        with link.makefile("rb") as file:
            self.name, self.args, env, self.cwd, self.umask = marshal.loads(file.read(int(size)))
        self.env = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        self.code = 0
        self._unwritten = []

    def __enter__(self):
        self.lock.acquire()
        return self

    def __exit__(self, *_):
        self.flush()
        self.lock.release()
        for descriptor in self.streams:
            os.close(descriptor)
        with contextlib.suppress(OSError):
            self.link.send(bytes([self.code % 256]))

    @contextlib.contextmanager
    def unlocked(self):
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()

    def out(self, *lines):
        self._unwritten += [(1, line) for line in lines]

    def err(self, line):
        self._unwritten.append((2, line))

    def fail(self, line, code):
        """Complains, but lets the command go on to its other arguments."""
        self.err(line)
        self.code = code

    def flush(self):
        with self.unlocked():
            for stream, line in self._unwritten:
                write_all(self.streams[stream], os.fsencode(line + "\n"))
        self._unwritten.clear()

    def read_input(self):
        with self.unlocked(), open(self.streams[0], "rb", closefd=False) as file:
            return os.fsdecode(file.read())

    def on_terminal(self):
        return os.isatty(self.streams[0]) and os.isatty(self.streams[1])

    def wait_for(self, condition):
        """Returns false if the command was killed first."""
        self.lock.notify_all()
        self.flush()
        while not condition():
            with self.unlocked():
                if select.select([self.link], [], [], 0.03)[0]:
                    return False
        return True
