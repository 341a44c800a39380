"""What holds on every page: first steps, the keyboard, small and dark screens, and names as text."""
import pytest
from selenium.webdriver.common.keys import Keys

from harness.browser import labelled

pytest_plugins = ["harness.browser"]

MARKUP = "<img src=x onerror=alert(1)><b>%41&amp;"
PAGES = ["/", "/runs/1", "/runs/2", "/clusters", "/share", "/graph", "/usage", "/usage?by=user"]
SACCT = """JobID|User|Group|Account|Partition|Submit|Start|End|Elapsed|AllocCPUS|State
1|{0}|{0}|lab|main|2025-03-01T10:00:00|2025-03-01T11:00:00|2025-03-01T13:00:00|02:00:00|4|COMPLETED
"""
OVERHANG = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture
def filled(ferry):
    """Something on every page, under names that are long and look like markup."""
    name = MARKUP + "x" * 60
    ferry.write("fail.sh", 'echo "$1"; echo "$1" >&2; exit 1\n')
    ferry.run("fail.sh", "--name", name, "--each", f"word={name},plain", "--keep-going", code=1)
    ferry.run("--after-any", 1, "--each", "i=1..4", "--", "true")
    ferry("usage", "import", ferry.write("jobs.sacct", SACCT.format(name)))
    return name


def test_each_empty_page_says_what_to_do_first(dashboard, page):
    page.enter(dashboard())
    page.await_text("ferry run analysis.R")
    assert page.address() == "/"
    for name, command in [("Clusters", "ferry cluster add"), ("Fair share", "ferry cluster add"),
                          ("Graph", "--after prepare"), ("Usage", "ferry usage import FILE")]:
        page.click(name)
        page.await_text(name, "h1")
        page.await_text(command)
        page.await_loaded()
        assert page.texts("[role=alert]") == [] and page.texts("[aria-current=page]") == [name]


def test_names_and_logs_are_text_and_nothing_comes_from_elsewhere(filled, dashboard, page):
    server = dashboard()
    page.enter(server)
    for path, parts in [("/", ["table"]), ("/runs/1", ["h1", "[role=log]", labelled("Failures")]),
                        ("/graph", ["li"]), ("/usage", ["table"])]:
        page.visit(path)
        for part in parts:
            page.await_text(filled, part)
        assert page.texts("main img, main b") == []
        loaded = page.js("return performance.getEntriesByType('resource').map(entry => entry.name)")
        assert loaded and all(url.startswith(f"{server.origin}/") for url in loaded)
    page.click(filled)
    page.await_column("Usage by user", "User", [filled])
    page.await_query(group=filled, by="user")


def test_no_page_scrolls_sideways_on_a_phone(filled, dashboard, page):
    page.resize(375, 700)
    page.enter(dashboard())
    for path in PAGES:
        page.visit(path)
        page.await_loaded()
        assert page.js(OVERHANG) == 0, path


def test_colours_follow_the_system_until_the_user_chooses(dashboard, page):
    def await_dark(wanted):
        red = "return parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
        page.until(lambda: page.texts("h1") and (page.js(red) < 128) == wanted, "the colours")

    page.prefer("dark")
    page.enter(dashboard())
    await_dark(True)
    page.click("Use light colours")
    await_dark(False)
    page.driver.refresh()
    await_dark(False)


def test_a_run_is_found_and_cancelled_by_keyboard_alone(ferry, dashboard, page):
    def tab_to(name):
        page.until(lambda: page.press(Keys.TAB) or page.focused() == name, f"the focus on {name}")

    ferry.detach(ferry.probe("gate").script, "--name", "endless")
    page.enter(dashboard())
    page.await_text("endless")
    page.press(Keys.TAB)
    assert page.focused() == "Skip to the page"
    page.press(Keys.ENTER)
    tab_to("endless")
    page.press(Keys.ENTER)
    page.await_figures("Progress", Running="1")
    tab_to("Cancel…")
    page.press(Keys.ENTER)
    page.until(lambda: page.focused() == "Keep it running", "the safe choice to have the focus")
    tab_to("Cancel the run")
    page.press(Keys.ENTER)
    page.await_figures("Progress", Cancelled="1")


def test_a_page_says_when_its_server_is_gone_and_keeps_what_it_has(ferry, dashboard, page):
    page.excuse("Failed to load resource")
    ferry.run("--name", "kept", "--", "true")
    server = dashboard()
    page.enter(server)
    page.await_text("kept")
    page.forget_cookies()
    assert "kept" in page.await_text("ferry web has stopped or was restarted")

    page.enter(server)
    assert "has stopped" not in page.await_text("kept")
    server.stop()
    assert "kept" in page.await_text("open the address that it printed")
