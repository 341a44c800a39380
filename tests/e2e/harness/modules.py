"""A tree of modules, served by real Lmod or real Environment Modules, on a machine with no R on PATH."""
from . import tools

LMOD = "/usr/share/lmod/lmod/libexec/lmod"
R_PROGRAMS = ["R", "Rscript", "r"]


class ModuleTree:
    """The files are in Tcl, which both systems read."""

    def __init__(self, ferry, system, programs):
        self.ferry = ferry
        self.root = ferry.folder(ferry.root / "modules")
        self.calls = ferry.root / "module-calls"
        self.calls.touch()
        real = LMOD if system == "lmod" else tools.folder_of("environment-modules") / "bin/modulecmd"
        tool = ferry.write(ferry.root / "tool", f'#!/bin/sh\necho "$*" >>{self.calls}\nexec {real} "$@"\n',
                           executable=True)
        ferry.env.update({"LMOD_CMD" if system == "lmod" else "MODULES_CMD": str(tool)},
                         MODULEPATH=str(ferry.folder(self.root / "core")), PATH=f"{ferry.bin}:{programs}")

    def add(self, path, *lines):
        self.ferry.write(self.root / path, "\n".join(["#%Module", *lines, ""]))

    def add_parent(self, path, revealed):
        self.add(path, f"prepend-path MODULEPATH {self.ferry.folder(self.root / revealed)}")

    def add_r(self, path, *lines):
        """This machine's R, which tells by WHICH_R what module it came from."""
        self.add(path, "prepend-path PATH /usr/lib/R/bin", f"setenv WHICH_R {path}", *lines)

    def add_refusing(self, path, why):
        self.add(path, f'if {{[module-info mode load]}} {{ puts stderr "{why}"; exit 1 }}')

    def add_hierarchy(self):
        self.add_parent("core/StdEnv/2020", "2020")
        self.add_parent("core/StdEnv/2023", "2023")
        self.add_parent("2020/gcc/9.3.0", "gcc9")
        self.add_r("gcc9/r/4.2.2")
        self.add("gcc9/gdal/3.5.1", "setenv HAS_GDAL 3.5.1")
        self.add("gcc9/proj/9.0.1", "setenv HAS_PROJ 9.0.1")
        self.add_refusing("2023/r/4.4.0", "needs avx512")

    def searches(self):
        return sum("spider" in line or "avail" in line for line in self.calls.read_text().splitlines())
