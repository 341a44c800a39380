"""Fails if two C++ files define one type name. No compiler sees that, and the linker mixes their members."""
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path


def types_in(path: str) -> Iterator[str]:
    namespaces: list[str] = []
    for line in Path(path).read_text().splitlines():
        if opened := re.match(r"namespace ?([\w:]*) ?\{$", line):
            namespaces.append(opened[1] or path)
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif defined := re.match(r"(?:struct|class|enum class) ([\w:]+)[^;]*\{", line):
            yield "::".join([*namespaces, defined[1]])


def main() -> int:
    homes = defaultdict(set)
    for path in sys.argv[1:]:
        for name in types_in(path):
            homes[name].add(path)
    twice = {name: paths for name, paths in homes.items() if len(paths) > 1}
    for name, paths in twice.items():
        print(f"error: {name} is defined in {' and '.join(sorted(paths))}: rename one", file=sys.stderr)
    return 1 if twice else 0


if __name__ == "__main__":
    sys.exit(main())
