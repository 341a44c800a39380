"""Runs clang-tidy on many files at once, skipping those that were clean and have not changed.

usage: tidy.py BUILD_FOLDER FILE...

A clean result is an empty file named by the hash of all that decides it: clang-tidy's version, the
.clang-tidy files above the source, its compile command, and the source with its project headers.
Paths count from the checkout, so that another clone shares the results.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# From version 22 it passes over the system's headers, which were most of its work.
# The compile commands are g++'s, and clang does not know all of its warnings.
CLANG_TIDY = ["clang-tidy-22", "--quiet", "--warnings-as-errors=*", "--extra-arg=-Wno-unknown-warning-option"]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def include_folders(command: str) -> list[Path]:
    words = shlex.split(command)
    joined = [word[2:] for word in words if word.startswith("-I") and word != "-I"]
    apart = [folder for flag, folder in zip(words, words[1:]) if flag in ("-I", "-iquote")]
    return [Path(folder) for folder in dict.fromkeys(joined + apart)]


def with_headers(source: Path, folders: list[Path]) -> set[Path]:
    """The source and every project header it may reach. Ignoring #if can only add to them."""
    found = {source}
    unread = [source]
    while unread:
        file = unread.pop()
        for name in INCLUDE.findall(file.read_bytes()):
            candidates = {(folder / os.fsdecode(name)).resolve() for folder in [file.parent, *folders]}
            headers = {header for header in candidates - found if header.is_file()}
            found |= headers
            unread += headers
    return found


class Tidy:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ferry-tidy"
        self.cache.mkdir(parents=True, exist_ok=True)
        self.version = subprocess.check_output([CLANG_TIDY[0], "--version"], text=True)
        entries = json.loads((build / "compile_commands.json").read_text())
        self.commands: dict[Path, str] = {Path(e["file"]).resolve(): e["command"] for e in entries}

    def clean_marker(self, source: Path) -> Path:
        # For a file that this build leaves out, clang-tidy borrows the command of any other.
        command = self.commands.get(source) or " ".join(self.commands.values())
        settings = {folder / ".clang-tidy" for folder in source.parents if (folder / ".clang-tidy").exists()}
        key = hashlib.sha256(repr([self.version, CLANG_TIDY, command.replace(os.getcwd(), "")]).encode())
        for file in sorted(settings | with_headers(source, include_folders(command))):
            key.update(os.fsencode(os.path.relpath(file)) + hashlib.sha256(file.read_bytes()).digest())
        return self.cache / key.hexdigest()

    def check(self, source: Path) -> bool:
        marker = self.clean_marker(source)
        result = subprocess.run([*CLANG_TIDY, "-p", self.build, source], capture_output=True, text=True)
        if result.returncode != 0:
            print(f"{os.path.relpath(source)}:\n{result.stdout}{result.stderr}", flush=True)
            return False
        if marker == self.clean_marker(source):  # not edited meanwhile
            marker.touch()
        return True


def main(build: str, *files: str) -> int:
    tidy = Tidy(Path(build))
    sources = [Path(file).resolve() for file in files]
    unchecked = [source for source in sources if not tidy.clean_marker(source).exists()]
    print(f"clang-tidy: {len(unchecked)} to check, {len(sources) - len(unchecked)} unchanged", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(tidy.check, unchecked)).count(False)
    if failures:
        print(f"clang-tidy: findings in {failures} of {len(sources)} files")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
