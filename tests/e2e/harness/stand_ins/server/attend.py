"""Stays with an interactive job, and carries its terminal to the caller's."""
import contextlib
import os
import select
import termios
import tty

from .call import write_all


@contextlib.contextmanager
def raw(descriptor):
    before = None
    with contextlib.suppress(termios.error):
        before = termios.tcgetattr(descriptor)
        tty.setraw(descriptor, termios.TCSANOW)
    try:
        yield
    finally:
        if before:
            with contextlib.suppress(termios.error):
                termios.tcsetattr(descriptor, termios.TCSANOW, before)


def copy_size(source, target):
    with contextlib.suppress(termios.error):
        termios.tcsetwinsize(target, termios.tcgetwinsize(source))


def read(descriptor):
    try:
        return os.read(descriptor, 4096)
    except OSError:
        return b""


def relay(call, master):
    keys, screen, _ = call.streams
    sources = [call.link, master, keys]
    with call.unlocked(), raw(keys):
        while call.link not in (ready := select.select(sources, [], [], 0.2)[0]):
            copy_size(keys, master)
            if master in ready:
                if not (shown := read(master)):
                    return
                write_all(screen, shown)
            if keys in ready:
                if not (typed := read(keys)):
                    sources.remove(keys)
                write_all(master, typed or b"\4")


def attend(scheduler, call, job, announce_start, terminal):
    """Returns once the job has ended, or has been cancelled because the caller is gone."""
    task = job.tasks[0]
    master = None
    if terminal:
        master, slave = os.openpty()
        copy_size(call.streams[0], master)
    job.streams, job.terminal = [slave] * 3 if terminal else call.streams, terminal
    call.wait_for(lambda: task.state != "waiting")
    if terminal:
        os.close(slave)
    if task.started:
        announce_start()
        call.flush()
        if terminal:
            relay(call, master)
    if not call.wait_for(lambda: task.state == "ended"):
        scheduler.stop(task, "cancel")
    if terminal:
        os.close(master)
