"""The library that keeps a trial task from changing anything outside its own folders, tried without ferry."""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src/preload/divert.cpp"
FLAGS = """-O2 -std=c++20 -Wall -Wextra -Wshadow -Werror -fPIC -shared -fno-exceptions -fno-rtti
    -fno-stack-protector -fno-threadsafe-statics -U_FORTIFY_SOURCE -nostdlib -s
    -Wl,--no-as-needed,--hash-style=both,-z,nodelete -l:libdl.so.2""".split()
# Root may write anything, so the scripts run as someone else.
USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
PYTHON = shutil.which("python3", path=os.defpath) or sys.executable
FILES = {"a.txt": "old a\n", "b.txt": "old b\n", "sub/c.txt": "old c\n", "sub/deep/d.txt": "old d\n",
         "locked.txt": "locked\n", "closed/e.txt": "old e\n"}


@pytest.fixture(scope="session")
def program_is_built():
    """These tests need no ferry."""


@pytest.fixture(scope="session")
def library():
    with tempfile.TemporaryDirectory(prefix="ferry-divert-") as folder:
        os.chmod(folder, 0o755)
        subprocess.run(["g++", SOURCE, *FLAGS, "-o", f"{folder}/divert.so"], check=True)
        yield f"{folder}/divert.so"


class Trial:
    """Originals in out/, and a mirror with symlinks to them. Scripts find them by $OUT."""

    def __init__(self, root, library):
        self.root, self.out, self.mirror = root, root / "home/out", root / "private/mirror"
        self.divert, tmp = root / "private/divert", root / "private/tmp"
        for folder in self.mirror, self.divert, tmp, self.out / "empty":
            folder.mkdir(parents=True)
        for name, text in FILES.items():
            (self.out / name).parent.mkdir(parents=True, exist_ok=True)
            (self.out / name).write_text(text)
        (self.out / "to_a").symlink_to("a.txt")
        (self.out / "dangling").symlink_to("later.txt")
        (self.mirror / "linked").symlink_to(self.out)
        (self.mirror / "large.txt").symlink_to(self.out / "a.txt")
        os.mkfifo(self.out / "fifo")
        (self.out / "locked.txt").chmod(0o444)
        (self.out / "closed").chmod(0o555)
        for path in [root, *root.rglob("*")] if USER else []:
            os.lchown(path, USER["user"], USER["group"])
        self.environment = {
            "PATH": os.environ["PATH"] if not USER else "/usr/local/bin:/usr/bin:/bin", "LC_ALL": "C",
            "HOME": str(root / "home"), "TMPDIR": str(tmp), "OUT": str(self.out), "LD_PRELOAD": library,
            "FERRY_DIVERT": str(self.divert),
            "FERRY_WRITABLE": f"{self.mirror}\n{tmp}\n{self.divert}\n/dev\n/proc"}

    def originals(self):
        """A change of mode, owner, links or attributes shows in the ctime."""
        return {path: (about.st_mode, about.st_mtime_ns, about.st_ctime_ns,
                       path.is_file() and path.read_bytes())
                for path in [self.out.parent, *self.out.parent.rglob("*")] for about in [path.lstat()]
                if not path.is_fifo()}

    def output(self, *command):
        done = subprocess.run(command, cwd=self.mirror, env=self.environment, text=True, capture_output=True,
                              timeout=60, **USER)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def run(self, *command):
        before = self.originals()
        try:
            return self.output(*command)
        finally:
            assert self.originals() == before

    def bash(self, script):
        return self.run("bash", "-ec", script)

    def compare(self, *command):
        """The command, and a look at what it left, must print just what they do without the library."""
        look = ("bash", "-c", r"""cd "$OUT" && { find . -type d; find . ! -type d -printf '%p %y %m %s %l\n'
                                  find . -type f -exec cksum {} +; } | sort""")
        diverted = self.run(*command), self.run(*look)
        del self.environment["LD_PRELOAD"]
        for path in self.mirror.glob("mine*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        assert diverted == (self.output(*command), self.output(*look))


@pytest.fixture
def trial(library):
    with tempfile.TemporaryDirectory(prefix="ferry-divert-") as root:
        yield Trial(Path(root).resolve(), library)


@pytest.fixture(params=["absolute", "dots", "symlink"])
def routed(request, trial):
    if request.param != "absolute":
        trial.environment["OUT"] = "../../home/out" if request.param == "dots" else "linked"
    return trial


SHELL = {
    "redirect": "echo 1 > $OUT/a.txt; echo 2 >> $OUT/b.txt; echo 3 > $OUT/new; cat $OUT/{*.txt,new}",
    "links": """echo 1 >> large.txt; echo 2 >> $OUT/to_a; echo 3 > $OUT/dangling; cat large.txt
        ln $OUT/b.txt mine; echo 4 >> mine; ln -s sub $OUT/s; echo 5 > $OUT/s/deep/../c.txt
        ln -sf b.txt $OUT/to_a; cat $OUT/to_a; realpath $OUT/s/c.txt""",
    "remove": """rm -rf $OUT/sub $OUT/a.txt; rmdir $OUT/empty; ls $OUT; test ! -e large.txt
        mkdir $OUT/sub; ls -a $OUT/sub; echo 1 >> $OUT/sub/c.txt""",
    "move": """echo 1 > mine; mv mine $OUT/a.txt; mv $OUT/b.txt mine2; echo 2 >> mine2; cat mine2
        mv $OUT/sub $OUT/moved; mkdir mine3; touch mine3/f; mv -T mine3 $OUT/empty""",
    "copy": "cp $OUT/a.txt $OUT/b.txt; cp -a $OUT/sub $OUT/again; install -D $OUT/a.txt $OUT/x/y/z",
    "edit": "sed -i s/old/new/ $OUT/{a,b}.txt; truncate -s 2 $OUT/sub/c.txt; mktemp $OUT/XXXX | xargs rm",
    "folders": """mkdir -p $OUT/x/y $OUT/sub; cd -P $OUT/x/y; /bin/pwd; echo 1 > f; echo 2 >> ../../a.txt
        mv ../../x ../../z; cat ../../b.txt; ls -l f > /dev/null""",
    "modes": """touch -d @1000 $OUT/a.txt $OUT/new; chmod 600 $OUT/b.txt; chown -R $(id -u) $OUT/sub
        touch -h $OUT/to_a $OUT/sub; chmod u+w $OUT/locked.txt; echo 1 >> $OUT/locked.txt
        stat -c %Y $OUT/a.txt""",
    "tar": "tar -C $OUT -cf $OUT/t sub to_a; echo 1 > $OUT/sub/c.txt; tar -C $OUT -xf $OUT/t; rm $OUT/t",
    "programs": r"""printf '#!/bin/sh\ncat "$(dirname "$0")/a.txt"' > $OUT/run; chmod +x $OUT/run; $OUT/run
        env -i sh -c "echo 1 > $OUT/b.txt"; LD_PRELOAD=libm.so.6 sh -c "echo 2 > $OUT/a.txt" """,
    "pipes": """cat $OUT/fifo & echo 1 > $OUT/fifo; wait; mkfifo $OUT/f; cat $OUT/f & echo 2 > $OUT/f; wait
        cat <(echo 3); exec 3< $OUT/a.txt; echo 4 >> /dev/fd/3; { echo 5 > /dev/stdout; } | cat""",
    "together": "for i in {1..20}; do echo 1 >> $OUT/a.txt & done; wait",
    "refusals": """set +e; echo > $OUT/locked.txt; touch $OUT/closed/new $OUT/no/new $OUT/a.txt/new
        rm -f $OUT/closed/e.txt $OUT/sub; rmdir $OUT/sub $OUT/empty/. $OUT/a.txt; mkdir $OUT/sub $OUT/dangling
        mv -T $OUT/empty $OUT/sub; mv $OUT/a.txt $OUT/closed; ln -s loop $OUT/loop; echo > $OUT/loop
        set -C; echo > $OUT/a.txt; true""",
}


@pytest.mark.parametrize("name", SHELL)
def test_shell(routed, name):
    routed.compare("bash", "-ec", SHELL[name])


def test_r(routed):
    routed.compare("Rscript", "-e", """
        at <- function(...) file.path(Sys.getenv("OUT"), ...)
        write.csv(cars, at("a.txt")); saveRDS(1:3, at("x.tmp")); dir.create(at("p/q"), recursive = TRUE)
        file.rename(at("x.tmp"), at("b.txt")); file.copy(at("sub/c.txt"), at("p")); readRDS(at("b.txt"))
        unlink(at("sub"), recursive = TRUE); list.files(at(), recursive = TRUE); Sys.glob(at("*/*.txt"))
        setwd(at("p/q")); getwd(); cat("more", file = "../../a.txt", append = TRUE); normalizePath("..")""")


def test_data_table(trial):
    if subprocess.run(["Rscript", "-e", "library(data.table)"], capture_output=True).returncode != 0:
        pytest.skip("needs data.table")
    trial.compare("Rscript", "-e", """data.table::fwrite(cars, "large.txt")
        data.table::fwrite(cars, "large.txt", append = TRUE); dim(data.table::fread("large.txt"))""")


def test_python(routed):
    routed.compare(PYTHON, "-c", """if True:
        import _ctypes, concurrent.futures, ctypes, os, pathlib, shutil, sqlite3, subprocess, tempfile
        out = pathlib.Path(os.environ["OUT"])
        with tempfile.NamedTemporaryFile("w", dir=out, delete=False) as draft:
            draft.write("new")
        os.replace(draft.name, out / "a.txt")
        with open(out / "b.txt") as file:
            os.fchmod(file.fileno(), 0o600)
            os.utime(file.fileno(), (5, 5))
        print((out / "b.txt").stat().st_mtime, (out / "a.txt").read_text())
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda i: (out / f"sub/deep/{i}").write_text("x"), range(200)))
        print(len(os.listdir(out / "sub/deep")))
        shutil.rmtree(out / "sub")
        with sqlite3.connect(out / "db") as db:
            db.executescript("create table t(x); insert into t values (7)")
        print(sqlite3.connect(out / "db").execute("select x from t").fetchall())
        os.close(os.open("new", os.O_CREAT, dir_fd=os.open(out / "empty", os.O_RDONLY)))
        opens = [(os.POSIX_SPAWN_OPEN, 1, out / "closed/e.txt", os.O_WRONLY | os.O_TRUNC, 0)]
        os.waitpid(os.posix_spawnp("echo", ["echo", "spawned"], {}, file_actions=opens), 0)
        subprocess.run(["/bin/rm", out / "to_a"], env={}, check=True)
        shutil.copy(_ctypes.__file__, out / "code.so")
        ctypes.CDLL(str(out / "code.so"))
        print(sorted(map(str, out.rglob("*"))))""")


def test_c(trial):
    """A library is still found by the program's RUNPATH, and the less usual ways to write are guarded."""
    (trial.root / "lib").mkdir()
    subprocess.run(["gcc", "-shared", "-xc", "/dev/null", "-o", trial.root / "lib/libown.so"], check=True)
    subprocess.run(["g++", "-xc++", "-", "-o", trial.root / "program", "-Wl,-rpath,$ORIGIN/lib", "-ldl"],
                   check=True, text=True, input="""
        #include <dlfcn.h>
        #include <fcntl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        #include <fstream>
        int main() {
            std::ofstream("linked/b.txt", std::ios::app) << "more";
            fclose(freopen(nullptr, "w", fopen("large.txt", "r")));
            if (syscall(SYS_renameat2, AT_FDCWD, "linked/b.txt", AT_FDCWD, "linked/z", 0) != 0)
                rename("linked/b.txt", "linked/z");
            return remove("linked/empty") != 0 || truncate("linked/z", 8) != 0 || !dlopen("libown.so", 1);
        }""")
    trial.compare(trial.root / "program")


def test_reading_and_writing_inside_divert_nothing(trial):
    trial.bash("cat large.txt > copy; ls -R $OUT; mv copy $TMPDIR; rm large.txt linked; echo > /dev/null")
    assert list(trial.divert.iterdir()) == []


def test_a_change_is_kept_under_its_real_path(trial):
    trial.bash("echo more >> large.txt")
    assert Path(f"{trial.divert}{trial.out}/a.txt").read_text() == "old a\nmore\n"


def test_an_original_folder_keeps_its_mode(trial):
    trial.bash("chmod -R go-rwx $OUT; touch $OUT/sub")


def test_changes_fail_with_nowhere_to_go(trial):
    trial.divert.rmdir()
    said = trial.bash("echo > large.txt || rm $OUT/b.txt || chmod 600 large.txt || mkdir $OUT/x || true")
    assert said.count("Read-only file system") == 4


def test_the_library_names_no_version_and_needs_no_cpp_runtime(library):
    symbols = subprocess.run(["nm", "-D", library], check=True, text=True, capture_output=True).stdout
    assert "@" not in symbols and " _Z" not in symbols and "__cxa" not in symbols
