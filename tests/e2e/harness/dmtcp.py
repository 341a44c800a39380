"""The real DMTCP, if it is on PATH. No distribution that the tests use has a package of it."""
import shutil
from pathlib import Path

import pytest


def put_on_path(ferry):
    found = shutil.which("dmtcp_launch")
    if not found:
        pytest.skip("DMTCP is not on PATH")
    ferry.env["PATH"] += f":{Path(found).parent}"


def intercept(ferry, command, script):
    """Puts a bash script in place of one of DMTCP's commands. Within it, the name means the real one."""
    put_on_path(ferry)
    ferry.write(f"racy/{command}", "#!/bin/bash\nPATH=${PATH#*:}\n" + script, executable=True)
    ferry.env["PATH"] = f"{ferry.work}/racy:{ferry.env['PATH']}"
