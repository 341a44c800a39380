"""A laptop that cannot run the cluster's build, and carries it."""
import os
import shutil

import pytest

from harness.client import POSIX_TWIN, PROGRAM, PROJECT, counts

# setarch has the kernel call this machine an i686.
KINDS = {"posix": ("setarch i686", POSIX_TWIN)}
if "FERRY_TEST_AARCH64" in os.environ:
    KINDS["aarch64"] = (PROJECT / "tests/e2e/portability/as_aarch64", os.environ["FERRY_TEST_AARCH64"])


@pytest.mark.parametrize("kind", KINDS)
def test_the_clusters_build_is_sent_in_place_of_the_laptops(laptop, alice, kind):
    starter, build = KINDS[kind]
    prefix = laptop.root / "prefix"
    own = shutil.copy(build, laptop.folder(prefix / "bin") / "ferry")
    laptop.program = laptop.write(laptop.bin / "ferry", f'#!/bin/sh\nexec {starter} {own} "$@"\n', True)
    carried = laptop.folder(prefix / "libexec/ferry") / "ferry-linux-x86_64"
    assert str(carried) in laptop("cluster", "add", "hpc", "cluster", code=3).err

    shutil.copy(PROGRAM, carried)
    laptop.add(scheduler=None)
    script = laptop.write("a.sh", 'uname -m >"made.$1"\n')
    assert laptop.run(script, "--each", "i=1..2", "--mem", "100M", "--time", "5m")["tasks"] == counts(done=2)
    assert laptop.read("made.2") == "x86_64\n"
    assert (alice.workspace / "bin/ferry").read_bytes() == PROGRAM.read_bytes()
