"""The programs in samples/, and what the MPI one prints."""
import functools
import re
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "samples"
COMPILERS = {"hybrid": ["mpicc", "-fopenmp"], "divide": ["cc"]}
MPI_AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}

Rank = namedtuple("Rank", "number size host threads hosts")


@functools.cache
def _built(name):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*COMPILERS[name], "-g", "-o", f"{folder}/{name}", f"{name}.c"], cwd=FOLDER,
                       check=True)
        return Path(folder, name).read_bytes()


def program(ferry, name):
    """Puts a compiled sample in the work folder, and returns the command that starts it."""
    return "./" + ferry.write(name, _built(name), executable=True)


def text(name):
    return (FOLDER / name).read_text()


def script(ferry, name):
    return ferry.write(name, text(name))


def ranks_in(output):
    found = re.findall(r"rank (\d+) of (\d+) on (\S+) with (\d+) threads among (\S+)", output)
    return sorted(Rank(int(number), int(size), host, int(threads), hosts.split(","))
                  for number, size, host, threads, hosts in found)


def backtraces_in(text):
    """Maps each heading of `ferry debug`, such as `ranks 0,2`, to what follows it."""
    return dict(re.findall(r"^(ranks? [\d,-]+): (.*\n(?:  #.*\n)*)", text.replace("\r", ""), re.M))
