"""A sweep from a table on a login node, with failures, a summary that waits, and foreach.

The page's 20,000 R tasks take minutes of CPU time. So the table is cut to its first 1,000 rows, and the
figures that follow from its length may differ. With FERRY_TEST_FULL_SIZE=1 it is whole, and they may not.
"""
import os

import pytest

from harness.r_package import Sessions
from harness.walk_through import Page

IS_FULL = os.environ.get("FERRY_TEST_FULL_SIZE") == "1"
pytestmark = [pytest.mark.timeout(3600)] * IS_FULL
FROM_THE_LENGTH = [
    r"\b(20|1),?000\b",
    r"\b(19,\d{3}|99\d)(?=/)",
    r"\d+(?= failed$| tasks failed| tasks on slurm$)",
    r"(?<=about )(2,000|100)\b",
    r"\b[01]\.\d\d\b",
]


def test_a_simulation_study(slurm_site, r_library):
    ferry = slurm_site.ferry
    slurm_site.configure(mem=None, time=None)
    project = ferry.copy_example("ratings")
    ferry.env["R_LIBS"] = str(Sessions(ferry, r_library).library)
    if IS_FULL:
        ferry.patience = 1800
    else:
        design = project / "make-cases.R"
        design.write_text(design.read_text().replace("trials <- 1000", "trials <- 50"))

    with Page("2-simulation-study.md", ferry, project, varying=() if IS_FULL else FROM_THE_LENGTH) as page:
        page.run(before="ferry resume")
        failed = ferry.json("tasks", "simulate", "--failed")
        kept = {path: path.stat().st_mtime_ns for path in (project / "results").iterdir()}
        page.run()

    assert f": {len(failed)} tasks" in page.output("ferry resume")
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    assert f"{len(kept) + len(failed)} trials" in page.output("ferry run summarise.R")
