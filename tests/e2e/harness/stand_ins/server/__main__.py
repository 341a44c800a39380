"""Serves commands on a socket, and the test's controls on standard input until that closes."""
import importlib
import json
import os
import signal
import socket
import sys
import threading
import traceback

from .call import Call, Refusal, Unmodelled
from .controls import Controls
from .site import Site

SCHEDULERS = {"pbs": (".pbs.pro", "PbsPro"), "torque": (".pbs.torque", "Torque"),
              "lsf": (".lsf.batch", "Lsf")}


def note_fault(scheduler):
    with (scheduler.site.root / "faults").open("a", errors="backslashreplace") as file:
        traceback.print_exc(file=file)


def serve(scheduler, link):
    with link, Call(link, scheduler.changed) as call:
        try:
            scheduler.commands[call.name](scheduler, call)
        except Refusal as refusal:
            call.fail(*refusal.args)
        except Unmodelled as gap:
            call.fail(f"{call.name}: the stand-in does not model {gap}", 99)
        except Exception:
            note_fault(scheduler)
            call.fail(traceback.format_exc(), 99)
        scheduler.changed.notify_all()


def accept(scheduler, listener):
    while True:
        threading.Thread(target=serve, args=(scheduler, listener.accept()[0]), daemon=True).start()


def dispatch(scheduler):
    with scheduler.changed:
        while True:
            try:
                scheduler.cycle()
            except Exception:
                note_fault(scheduler)
                return
            scheduler.changed.wait(0.03 if scheduler.running else 0.5)


def start(settings):
    module, name = SCHEDULERS[settings["kind"]]
    scheduler = getattr(importlib.import_module(module, __package__), name)(Site(**settings))
    os.chdir(scheduler.site.root)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind("socket")
    listener.listen(128)
    threading.Thread(target=accept, args=(scheduler, listener), daemon=True).start()
    threading.Thread(target=dispatch, args=(scheduler,), daemon=True).start()
    return scheduler


def reply(**fields):
    print(json.dumps(fields), flush=True)


def main():
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):  # jobs must not inherit them ignored
        signal.signal(number, signal.SIG_DFL)
    scheduler = start(json.loads(sys.stdin.readline()))
    reply(value={"variables": scheduler.variables, "host": scheduler.site.host,
                 "commands": list(scheduler.commands)})
    for line in sys.stdin:
        request = json.loads(line)
        with scheduler.changed:
            try:
                reply(value=getattr(Controls(scheduler), request.pop("control"))(**request))
            except Exception as error:
                reply(error=repr(error), unmodelled=isinstance(error, Unmodelled))
            scheduler.changed.notify_all()
    with scheduler.changed:
        scheduler.shut_down()
        os.unlink("socket")
        os._exit(0)


main()
