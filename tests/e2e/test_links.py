"""Every relative link in the Markdown files leads to a file, and to a heading in it."""
import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

PROJECT = Path(__file__).resolve().parents[2]


def pages():
    for folder, folders, files in os.walk(PROJECT):
        folders[:] = [name for name in folders if not re.match(r"\.|build|node_modules$", name)]
        yield from (Path(folder, name) for name in files if name.endswith(".md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    headings = re.findall(r"^#+ +(.*)", re.sub(r"\]\(.*?\)", "", prose(page)), re.M)
    counts = Counter(re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-") for title in headings)
    return {name + (f"-{n}" if n else "") for name, count in counts.items() for n in range(count)}


def links(page):
    """Pairs of a path and an anchor."""
    text = re.sub(r"`[^`\n]*`|^    .*", "", prose(page), flags=re.M)
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", text):
        path, _, anchor = unquote(target).partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    found = [(page, *link) for page in pages() for link in links(page)]
    assert len(found) > 100
    broken = [f"{page.relative_to(PROJECT)}: {os.path.relpath(target, page.parent)}#{anchor}"
              for page, target, anchor in found
              if not target.exists() or (anchor and anchor not in anchors(target))]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(PROJECT / "README.md")}
    assert set((PROJECT / "docs").rglob("*.md")) - listed == set()
