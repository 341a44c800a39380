"""From a laptop to a Slurm that asks for a code, has R only in a module, and lacks data.table."""
import tarfile

import pytest

from harness.modules import R_PROGRAMS
from harness.schedulers.base import link_programs
from harness.walk_through import Page

HOST = "narval.alliancecan.ca"
VARYING = [r"(?<=data\.table )[\d.]+", r"\d\.\d(?= +resamples=)"]  # its version; the cores that were used


def make_mirror(laptop):
    """A folder that only the laptop can read. It offers the installed data.table, so nothing is compiled."""
    contrib = laptop.folder(laptop.root / "cran/src/contrib")
    code = 'cat(find.package("data.table"), format(packageVersion("data.table")))'
    folder, version = laptop.shell("Rscript", "-e", code).out.split()
    with tarfile.open(contrib / f"data.table_{version}.tar.gz", "w:gz", dereference=True) as archive:
        archive.add(folder, "data.table")
    laptop.write(contrib / "PACKAGES", f"Package: data.table\nVersion: {version}\n")
    return str(laptop.root / "cran")


@pytest.mark.timeout(900)  # a dozen commands, each with its own limit
def test_a_first_script(laptop, alice):
    alice.enable_modules()
    programs = link_programs(alice.folder("programs"), but=R_PROGRAMS)
    alice.on_login(f"export PATH={programs} R_LIBS_SITE=/nowhere CC_CLUSTER=narval")
    laptop.ssh_options(HOST, Port=laptop.slurm.key_port + 1)
    laptop.remove_askpass()
    laptop.configure(mirror=make_mirror(laptop))
    project = laptop.copy_example("swallows")
    codes = []

    def next_code():
        codes.append(laptop.shell(laptop.slurm.ssh / "askpass").out.strip())
        return codes[-1]

    answers = {r"One-time password .*: ": next_code}
    with Page("1-first-script.md", laptop, project, varying=VARYING, answers=answers) as page:
        page.run(before="ferry wait")
        assert len(codes) == 1
        laptop.until(lambda: not laptop.slurm.live_jobs(), "the job to end with the laptop away")
        page.run()

    assert len(set(codes)) == 2
    assert "Installing" not in page.output("ferry run laying.R 2000")
    assert (project / "results/trend.csv").read_text().endswith(",2000\n")
