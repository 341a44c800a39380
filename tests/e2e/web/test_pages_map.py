"""The map of a run's tasks, and the graph of runs, in Chromium."""
from selenium.webdriver.common.keys import Keys

from harness.browser import labelled

pytest_plugins = ["harness.browser"]

MAP = labelled("Map of tasks")
BOXES = """
return [...document.querySelectorAll("li[data-state]")]
    .map(box => [box.querySelector("a").innerText, box.dataset.state])
"""
RED_PIXELS = """
const canvas = arguments[0]
const bytes = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
return bytes.filter((red, at) => at % 4 === 0 && red > 200 && bytes[at + 1] < 90).length
"""


def test_one_failure_among_a_million_tasks_is_seen_and_reached_by_keyboard(ferry, dashboard, page):
    probe = ferry.probe('[[ $1 != 7 ]] || { echo "unlucky" >&2; exit 1; }; (($1 < 12)) || gate')
    ferry.detach(probe.script, "--each", "i=1..1000000", "-j", 1)
    page.enter(dashboard(), "/runs/1?task=1000000")
    page.await_text("It has not started yet")
    page.await_figures("Progress", Done="10", Failed="1", Running="1")
    page.until(lambda: page.js(RED_PIXELS, page.element(MAP)), "a red square")

    page.element(MAP).send_keys("f")
    page.await_text("10 done, 1 failed, 1 running", labelled("Tasks"))
    page.until(lambda: "A square is" not in page.text(labelled("Tasks")) or page.press("f", Keys.ENTER),
               "a square for each task")
    page.press("f")
    page.await_text("Task 7: failed")
    page.press(Keys.ENTER)
    page.await_text("unlucky", "[role=log]")

    page.visit(page.address())
    page.await_text("Showing 1 to")
    page.await_text("unlucky", "[role=log]")
    page.click("Show all")
    page.await_query(task="7")
    page.element(MAP).send_keys(Keys.END, Keys.ENTER)
    page.until(lambda: page.address().endswith("-1000000"), "the last tasks")
    page.press(Keys.ESCAPE, Keys.ESCAPE, Keys.ESCAPE, Keys.ESCAPE)
    page.await_query(task="7")


def test_a_click_on_a_square_shows_that_task(ferry, dashboard, page):
    ferry.run("--each", "word=one,two,three", "--", "echo", "said", "{word}")
    page.enter(dashboard(), "/runs/1")
    page.await_text("said one", "[role=log]")
    side = page.element(MAP).size["height"]
    page.click_at(MAP, 2.5 * side, side / 2)
    page.await_text("said three", "[role=log]")
    page.await_query(task="3")


def test_the_graph_follows_a_pipeline_and_leads_to_its_runs(ferry, dashboard, page):
    def await_states(**wanted):
        page.until(lambda: dict(page.js(BOXES)) == wanted, wanted)

    probe = ferry.probe("gate")
    ferry.run("--name", "apart", "--", "true")
    ferry.detach(probe.script, "--name", "prepare")
    ferry.detach("--name", "fit", "--after", "prepare", "--", "false")
    ferry.detach("--name", "tidy", "--after-any", "fit", "--", "true")
    page.enter(dashboard(), "/graph")
    await_states(apart="done", prepare="running", fit="waiting", tidy="waiting")
    lefts = [page.element(f'a[title="{name}"]').location["x"] for name in ("prepare", "fit", "tidy")]
    assert lefts == sorted(set(lefts))
    assert "Waits for fit (ends)" in page.element("main").get_property("textContent")
    probe.open()
    await_states(apart="done", prepare="done", fit="failed", tidy="done")

    page.click("fit")
    page.await_text("After the success of prepare")
    page.click("See the graph")
    await_states(prepare="done", fit="failed", tidy="done")
