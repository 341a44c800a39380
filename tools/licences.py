"""Gathers the licences of what the program links or embeds.

usage: licences.py FOLDER NPM_FOLDER DEBIAN_PACKAGE...
"""
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

OPENING = """\
The ferry program is statically linked with these libraries, and its dashboard is bundled from these npm
packages. Each has a file here with its copyright and licence. The licences that a library's file refers to
as /usr/share/common-licenses/NAME are in common-licenses/.

The GNU C Library is under the LGPL. Its source is Debian's source package of the version below. To link
ferry with another build of it, build ferry from its own source.
"""
NOTICE = re.compile(r"licen[cs]e|notice|copying|copyright", re.IGNORECASE)


def from_debian(package: str, folder: Path) -> str:
    """Returns its line in the index."""
    text = Path("/usr/share/doc", package, "copyright").read_bytes()
    (folder / f"{package}.txt").write_bytes(text)
    for name in set(re.findall(rb"/usr/share/common-licenses/([\w.+-]*\w)", text)):
        if (common := Path("/usr/share/common-licenses", name.decode())).exists():
            shutil.copyfile(common, folder / "common-licenses" / common.name)
    sources = subprocess.run(["dpkg-query", "-W", "-f=${source:Package} ${source:Version}\n", package],
                             stdout=subprocess.PIPE, text=True, check=True).stdout
    return f"{package}.txt: {sources.splitlines()[0]}"


def from_npm(package: Path, folder: Path) -> str:
    """Returns its line in the index."""
    about = json.loads((package / "package.json").read_text())
    notices = [file for entry in sorted(package.iterdir()) if NOTICE.match(entry.name)
               for file in (sorted(entry.iterdir()) if entry.is_dir() else [entry])]
    texts = [f"== {file.relative_to(package)}\n\n{file.read_text(errors='replace')}" for file in notices]
    if not texts:
        texts = [f"{about['name']} comes with no licence file. Its package.json says:\n",
                 *(f"{key}: {about[key]}" for key in ("license", "author") if key in about), ""]
    name = f"npm/{about['name'].lstrip('@').replace('/', '-')}-{about['version']}.txt"
    (folder / name).write_text("\n".join(texts))
    return f"{name}: {about['license']}"


def bundled(npm: Path) -> list[Path]:
    """esbuild only makes the bundle, and its builds for each machine are the optional packages."""
    locked = json.loads((npm / "package-lock.json").read_text())["packages"]
    return [npm / path for path, about in locked.items()
            if path not in ("", "node_modules/esbuild") and not about.get("dev")
            and not about.get("optional")]


def main(folder: Path, npm: Path, debian_packages: list[str]) -> None:
    for inner in ("common-licenses", "npm"):
        (folder / inner).mkdir(parents=True)
    if not (npm / "node_modules").is_dir():
        sys.exit(f"error: the dashboard's packages are not in {npm}: run ./dev build")
    index = [from_debian(package, folder) for package in debian_packages]
    index += [from_npm(package, folder) for package in bundled(npm)]
    (folder / "README").write_text("\n".join([OPENING, *index, ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
