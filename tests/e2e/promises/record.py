"""Has today's ferry write a new folder of stored_homes/. No part of the suite; as root:

    FERRY_RECORD=tests/e2e/stored_homes/2 python3 -m pytest tests/e2e/promises/record.py
"""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import notebooks, processes

# Large, and safe to lose.
LEFT_OUT = ["spare", "*/.ferry/bin", "cache", "R", "logins", "config.toml", "mail"]
NEUTRAL = re.compile(rb"(?!FERRY_R_|R_LIBS_)\w+=/mnt/[^:]*|PATH=/mnt/bin:.*|(LANG|USER)=.*")

JOB_SCRIPT = """#!/bin/bash
#SBATCH --job-name=subjects --array=10,20 --time=0:10:00 --mem=200M --output=subject-%a.out
echo "subject $SLURM_ARRAY_TASK_ID"
[[ $SLURM_ARRAY_TASK_ID == 10 || -e mended ]]
"""
SAVER = """[[ -e $FERRY_CHECKPOINT_DIR/count ]] || { echo 41 >"$FERRY_CHECKPOINT_DIR/count"; exit 85; }
[[ -e mended ]] && echo "from $(<"$FERRY_CHECKPOINT_DIR/count")"
"""
R_LOOP = """library(ferry)
set.seed(1)
state <- ferry_restore(list(i = 0, draws = NULL))
cat("from", state$i, "\\n")
while (state$i < 4) {
  if (state$i == 2 && !file.exists("mended")) stop("not yet")
  state <- list(i = state$i + 1, draws = c(state$draws, sample(100, 1)))
  ferry_checkpoint(state, every = 0)
}
cat(state$draws, "\\n")
"""


@pytest.fixture
def folder():
    path = Path(os.environ["FERRY_RECORD"]).resolve()
    path.mkdir(exist_ok=True)
    return path


@pytest.fixture
def ferry(box, r_library):
    """With nothing of this machine in what it writes."""
    del box.env[processes.MARK]
    box.write(box.root / "boot", "00000000-0000-0000-0000-000000000000\n")
    box.shell("mount", "--bind", "/mnt/boot", "/proc/sys/kernel/random/boot_id")
    box.lend_r_package(r_library)
    return box


def pack(ferry, archive, *parts):
    for path in ferry.root.rglob("environment-*"):  # less what R and a login shell add here
        path.write_bytes(b"\0".join(filter(NEUTRAL.fullmatch, path.read_bytes().split(b"\0"))))
    with archive.open("xb") as file:
        subprocess.run(["tar", "--create", "--gzip", "--format=posix", "--sort=name", "--numeric-owner",
                        *(f"--exclude={name}" for name in LEFT_OUT), "--exclude=*.so", *parts],
                       cwd=ferry.root, stdout=file, check=True)


def await_no_job(ferry):
    ferry.until(lambda: all(b'"jobs"' not in table.read_bytes() for table in ferry.root.rglob("jobs.json")),
                "the jobs to end")


def test_here(ferry, folder):
    ferry.write("fit.sh", 'echo "fit $1"; echo note >&2; [[ $1 == a || -e $1.mended || -e mended ]]\n')
    ferry.run("fit.sh", "--each", "model=a,b,c", "--env", "COLOUR=red", "--keep-going", code=1)
    ferry.write("b.mended", "")
    ferry("resume", "fit", "--mem", "300M", code=1)
    ferry.run("--name", "summary", "--after-any", "fit", "--", "echo", "summed")
    ferry.run("--name", "plot", "--after-each", "fit", "--", "echo", "plot", "{model}", code=1)
    ferry.run(ferry.write("subjects.sh", JOB_SCRIPT), "--keep-going", code=1)
    ferry.run(ferry.write("saver.sh", SAVER), "--checkpoint", "signal", code=1)
    ferry.run(ferry.write("loop.R", R_LOOP), "--checkpoint", "signal", code=1)
    ferry.run("--name", "long", "--retries", 70, "--", "sh", "-c", 'test "$FERRY_ATTEMPT" = 70')
    ferry.r("""offset <- 100
        add <- function(x) if (x == 2 && !file.exists("mended")) stop("not yet") else x + offset
        stopifnot(inherits(try(ferry_lapply(c(a = 1, b = 2), add, .name = "calls")), "try-error"))""")
    ferry.run("--name", "uneven", "--each", "n=1..12", "--", "sh", "-c", "test {n} != 5 || sleep 3")
    ferry("estimate", ferry.write("hog.sh", "python3 -c 'import time; x = b\"x\" * 2**28; time.sleep(1)'\n"))
    await_no_job(ferry)
    pack(ferry, folder / "here.tar.gz", "--exclude=work/bin", "home", "work")


def test_interrupted(ferry, folder):
    """As a power cut would leave it: task 1 done, 2 running, 3 waiting, and a run that waits for them."""
    ferry.write("slow.sh", """echo "task $1"; touch "began.$1"
        until [[ $1 == 1 || -e open ]]; do sleep 0.1; done""")
    ferry.detach("slow.sh", "--each", "i=1..3", "-j", 1)
    ferry.detach("--name", "next", "--after", "slow", "--", "echo", "at last")
    ferry.await_status("slow", lambda run: run["tasks"]["done"] == run["tasks"]["running"] == 1, "task 2")
    copy = ferry.root / "copy"
    ferry.shell("cp", "-a", "/mnt/home", "/mnt/work", "/mnt" / ferry.folder(copy).relative_to(ferry.root))
    for program in copy.glob("home/state/ferry/work/bin/ferry-*"):
        program.unlink()
        program.symlink_to(ferry.program)
    pack(ferry, folder / "interrupted.tar.gz", "--directory=copy", "home", "work")


def test_laptop(ferry, folder):
    ferry.add_cluster()
    ferry.write("data/input", "3\n")
    ferry.write("fit.sh", 'echo "fit $1"; [[ $1 == 1 || -e mended ]] && cat data/input >"out.$1"\n')
    ferry.run("fit.sh", "--each", "i=1,2", "--keep-going", "--on", "hpc", code=1)
    ferry.write("data/input", "4\n")
    ferry.run("--name", "kept", "--after-any", "fit", "--no-fetch", "--on", "hpc", "--",
              "sh", "-c", "cat out.1 data/input >both")
    ferry.r('ferry_lapply(c(a = 1, b = 2), function(x) x * 10, .name = "calls", .on = "hpc")')
    await_no_job(ferry)
    pack(ferry, folder / "laptop.tar.gz", "home", "work", "cluster")

    frames = ferry.folder(folder / "frames")
    for command in "status", "tasks", "logs", "report", "cancel":
        (ferry.root / "ended").unlink(missing_ok=True)
        ferry.write(ferry.root / "far-end",
                    '(tee /mnt/requests | "$@" | tee /mnt/answers; touch /mnt/ended)\nexit\n')
        ferry.json(command, 1)
        ferry.until((ferry.root / "ended").exists, "the session to end")
        for side in "requests", "answers":
            shutil.copy(ferry.root / side, frames / f"{command}.{side}")
    ferry("logout", "hpc")


def test_notebook(ferry, folder):
    notebooks.install_rstudio_stand_in(lambda name, text: ferry.write(ferry.bin / name, text, True))
    run = ferry.json("notebook", "--rstudio", "--detach")["id"]
    shutil.copyfile(ferry.directory_of(run) / "notebook/address.json", folder / "address.json")
    ferry("notebook", "--stop")
