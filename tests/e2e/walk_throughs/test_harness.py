"""A page that is untrue, or that would be passed over, must fail. These need no cluster."""
import re

import pytest

from harness.walk_through import PAGES, Page

TRUE = r"""
```console
$ mkdir sub && cd sub
$ printf '%s\n' one 'two after 1m5s in 3.5G' \
    three four
two after 7s   in 80M
...
f...r
$ ferry status nothing    # exits 2
$ read -rp 'Code: ' code && echo "got $code"
got 42
$ sh -c 'echo ready; exec sleep 600'    # exits 130
ready
^C
$ R --quiet --no-save
> sum(1,
+     2)
[1] 3
> q()
```

<!-- write: note.txt -->
```
first
second
```

<!-- from: note.txt -->
```
second
```
"""


@pytest.fixture
def page(ferry):
    def make(text):
        return Page(ferry.write(ferry.root / "page.md", text), ferry, answers={"Code: ": lambda: "42"})

    return make


def test_a_true_page_passes(ferry, page):
    with page(TRUE) as true:
        true.run(before="printf")
        assert list((ferry.work / "sub").iterdir()) == []
        true.run()
    assert true.output("printf") == "one\ntwo after 1m5s in 3.5G\nthree\nfour\n"
    assert ferry.read("sub/note.txt") == "first\nsecond\n"


@pytest.mark.parametrize("old, new, said", [
    ("got 42", "got 4", "the page shows"),
    ("f...r", "one", "the page shows"),
    ("[1] 3", "[1] 4", "the page shows"),
    ("```\nsecond", "```\nthird", "the page shows"),
    ("    # exits 2", "", "exited 2, not 0"),
    ("q()", "q(status = 1)", "exited 1, not 0"),
    ("R --quiet --no-save", "true", "ended before the prompt"),
    ("```console", "```sh", "passed over"),
    ("<!-- from: note.txt -->", "    ferry status\n", "passed over"),
    ("<!-- from: note.txt -->", "- A list\n  ```console\n  $ false\n  ```\n", "passed over"),
])
def test_an_untrue_page_fails(page, old, new, said):
    with pytest.raises(AssertionError, match=said), page(TRUE.replace(old, new)) as untrue:
        untrue.run()


def test_a_test_cannot_stop_short(page):
    with pytest.raises(AssertionError, match="not run"), page(TRUE) as true:
        true.run(before="printf")


def test_every_page_has_a_test(request):
    tests = "".join(path.read_text() for path in request.path.parent.glob("test_*.py"))
    assert {path.name for path in PAGES.glob("*.md")} - {"README.md"} <= set(re.findall(r"[\w-]+\.md", tests))
