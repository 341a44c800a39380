"""Tab in real bash, zsh and fish, which must find the installed completions by themselves."""
import json

import pytest

from harness.installing import documented
from harness.terminal import Terminal

# What is typed after `ferry`, and what a Tab makes of it.
CASES = {
    "capa": "capacity",
    "--vers": "--version",
    "help setti": "help settings",
    "run --keep": "run --keep-going",
    "run --checkpoint dm": "run --checkpoint dmtcp",
    "run --with rmark": "run --with rmarkdown",
    "run analy": "run analysis.R",
    "run --cold analy": "run --cold analysis.R",
    "run --mem analy": "run --mem analy",
    "run --table cases": "run --table cases.csv",
    "run --table=cases": "run --table=cases.csv",
    "run --in cas": "run --in castle/",
    "run x.R -- --keep": "run x.R -- --keep",
    "run x.R -- analy": "run x.R -- analysis.R",
    "run --on narv": "run --on narval",
    "run --on=narv": "run --on=narval",
    "run --on loc": "run --on local",
    "run --after salm": "run --after salmon",
    "graph -o cases": "graph -o cases.csv",
    "logs salm": "logs salmon",
    "logs --failed las": "logs --failed last",
    "logs analy": "logs analy",
    "logs --keep": "logs --keep",
    "login narv": "login narval",
    "cluster remo": "cluster remove",
    "cluster remove narv": "cluster remove narval",
    "cluster remove --forc": "cluster remove --force",
    "cluster add --forc": "cluster add --forc",
    "cluster add --scheduler grid": "cluster add --scheduler gridengine",
    "usage imp": "usage import",
    "usage import cases": "usage import cases.csv",
    "usage report --by depa": "usage report --by department",
    "usage report --colu": "usage report --colu",
}


def set_up_shells(ferry):
    ferry.write(ferry.home / ".bashrc", "source /usr/share/bash-completion/bash_completion\n")
    ferry.write(ferry.home / ".zshrc", documented("fpath=") + "bindkey -e\nunsetopt auto_remove_slash\n")
    # Without this folder, fish first reads every manual page on the machine.
    ferry.folder(ferry.prefix / "share/fish/generated_completions")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes_and_runs_no_command(installed, shell):
    set_up_shells(installed)
    installed.run("--name", "salmon", "--", "true")
    installed.await_idle()
    installed.write(installed.home / ".config/ferry/clusters/narval.json", json.dumps({"host": "nowhere"}))
    for name in ("analysis.R", "cases.csv", "castle/keep"):
        installed.write(name, "")
    lines, calls = installed.home / "lines", installed.home / "calls"
    installed.write(lines, "")
    installed.write(installed.bin / "record", f'#!/bin/sh\nshift; echo "$*" >>{lines}\n', executable=True)
    installed.write(installed.program, f"#!/bin/sh\necho called >>{calls}\n", executable=True)

    installed.program = "env"  # a Terminal starts the sandbox's program
    with Terminal(installed, shell, "-i") as terminal:
        for count, typed in enumerate(CASES, 1):
            # Ctrl-A goes to the start of the line, to put a command before it that records the rest.
            terminal.type(f"ferry {typed}\t\x01record \r")
            installed.until(lambda: terminal.raw() and lines.read_text().count("\n") == count, typed)
    assert dict(zip(CASES, lines.read_text().splitlines())) == CASES
    assert not calls.exists()
