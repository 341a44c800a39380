"""The scripts that ferry starts a task through leave its variables alone, whatever their names."""
import re

import pytest

from harness.client import PROJECT
from harness.matlab_stand_in import StandIn

# Every plain name that one of those scripts sets.
NAMES = {name for path in (PROJECT / "src").rglob("*.sh")
         for name in re.findall(r"(?:^|\s)(?:ferry_)?([a-z][a-z_]*)=", path.read_text())}
THEIRS = dict.fromkeys(sorted(NAMES), "theirs")

IN_R = 'system("env >seen")\n'
IN_MATLAB = "system('env >seen');\n"
WAYS = {
    "plain": ("job.sh", "env >seen\n"),
    "crlf": ("job.sh", "env >seen\r\n"),
    "srun": ("job.sh", "#!/bin/bash\n#SBATCH -c 1\nsrun -n1 env >seen\n"),
    "batch": ("job.R", IN_R),
    "rmarkdown": ("job.Rmd", f"---\noutput: md_document\n---\n```{{r}}\n{IN_R}```\n"),
    "octave": ("job.m", IN_MATLAB),
    "matlab": ("job.m", IN_MATLAB),
    "mcc": ("job.m", IN_MATLAB),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_task_sees_the_values_that_it_was_given(ferry, way):
    StandIn(ferry, licences=1)
    choice = ["--with", way] if way in ("batch", "octave", "mcc") else []
    ferry.run(ferry.write(*WAYS[way]), *choice, env=THEIRS)
    seen = dict(line.partition("=")[::2] for line in ferry.read("seen").splitlines())
    assert {name: seen.get(name) for name in THEIRS} == THEIRS
