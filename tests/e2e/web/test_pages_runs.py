"""The list of runs and a run's page, in Chromium, while real runs go on."""
from selenium.webdriver.common.keys import Keys

from harness.browser import labelled
from harness.client import counts

pytest_plugins = ["harness.browser"]

LOG = "[role=log]"
DIALOG = "[role=dialog]"
GATE = "gate() { until [ -e $1 ]; do sleep 0.1; done; }\n"
# Has the server seem to list its first worker once in each of these states, which `local` cannot reach.
WORKERS_IN_STATES = """
const real = fetch, states = arguments[0]
window.fetch = async (path, options) => {
    const response = await real(path, options)
    if (!path.includes("/workers") || response.status !== 200) return response
    const {now, workers} = await response.json()
    return Response.json({now, workers: states.map(state => ({...workers[0], state}))})
}
"""


def test_a_run_appears_and_advances_without_a_reload(ferry, dashboard, page):
    page.enter(dashboard())
    page.await_text("No runs yet")
    probe = ferry.probe("gate")
    ferry.detach(probe.script, "--each", "i=1..3", "--name", "growing")
    page.await_text("0 of 3 done · 3 running")
    probe.open(1)
    page.await_text("1 of 3 done · 2 running")

    page.click("growing")
    page.await_figures("Progress", Done="1", Running="2")
    probe.open()
    page.await_figures("Progress", Done="3", Running="0")
    page.await_text("Most used", labelled("Asked against used"))
    page.click("Show as a table")
    page.until(lambda: sum(int(row["Done"]) for row in page.rows("Workers")) == 3, "the workers' tasks")


def test_the_list_is_filtered_by_its_address(ferry, dashboard, page):
    ferry.run("--name", "good", "--", "true")
    ferry.run("--name", "bad", "--", "false", code=1)
    page.enter(dashboard(), "/?limit=1")
    page.await_column("Runs", "State", ["Failed"])
    page.click("Show older runs")
    page.await_column("Runs", "State", ["Failed", "Done"])
    page.click("Failed")
    page.await_column("Runs", "State", ["Failed"])
    page.driver.back()
    page.type("Find by name", "goo")
    page.await_query(limit="2", name="goo")
    page.driver.refresh()
    page.await_column("Runs", "State", ["Done"])


def test_failures_are_grouped_and_lead_to_their_logs(ferry, dashboard, page):
    ferry.write("fit.sh", """case $1 in
        3|5) echo "no convergence" >&2; exit 2;;
        8) echo "file is missing" >&2; exit 7;;
        esac; echo "fitted $1"\n""")
    ferry.run("fit.sh", "--each", "i=1..9", "--keep-going", "--mem", "1G", code=1)
    page.enter(dashboard(), "/runs/1")
    page.await_text("no convergence", LOG)
    groups = page.until(lambda: page.texts(f"{labelled('Failures')} article"), "the failures")
    assert len(groups) == 2
    assert all(words in groups[0] for words in ["2 tasks: exited with status 2", "no convergence", "3, 5"])
    page.await_figures("Memory", Asked="1G")

    page.click("Log of task 8 · i=8")
    page.await_text("file is missing", LOG)
    page.click("Next task")
    page.await_text("fitted 9", LOG)
    page.type("Go to task", "2", Keys.ENTER)
    page.await_text("fitted 2", LOG)
    page.driver.back()
    page.await_text("fitted 9", LOG)
    page.visit("/runs/1?task=4")
    page.await_text("fitted 4", LOG)


def test_a_log_follows_its_end_until_the_reader_scrolls_up(ferry, dashboard, page):
    def below():
        return page.js("const log = arguments[0]; return log.scrollHeight - log.scrollTop - log.clientHeight",
                       page.element(LOG))

    ferry.write("talk.sh", GATE + "seq 200; gate one; seq 201 400; gate two; seq 401 600\n")
    ferry.detach("talk.sh")
    page.enter(dashboard(), "/runs/1")
    page.await_text("200", LOG)
    ferry.write("one", "")
    page.await_text("400", LOG)
    page.until(lambda: below() < 2, "the end of the log")

    page.js("arguments[0].scrollTop = 0", page.element(LOG))
    page.await_text("Follow the end")
    ferry.write("two", "")
    assert page.await_text("600", LOG).split() == [str(line) for line in range(1, 601)]
    assert page.element(LOG).get_property("scrollTop") == 0
    page.click("Follow the end")
    page.until(lambda: below() < 2, "the end of the log")


def test_a_log_reads_as_it_would_in_a_terminal(ferry, dashboard, page):
    ferry.write("talk.sh", GATE + r"""printf '\033[31mred\033[0m\r\n10%%\r50%%\r100%%\ncaf\303'
        gate one; printf '\251\n'""")
    ferry.detach("talk.sh")
    page.enter(dashboard(), "/runs/1")
    page.await_text("caf", LOG)
    ferry.write("one", "")
    assert page.await_text("café", LOG).split() == ["red", "100%", "café"]


def test_a_long_log_shows_its_end_and_how_to_get_the_rest(ferry, dashboard, page):
    ferry.run("--", "seq", "200000")
    page.enter(dashboard(), "/runs/1")
    page.await_text("ferry logs 1 --task 1")
    lines = page.text(LOG).split()
    assert lines[-1] == "200000" and len(lines) <= 5000


def test_cancel_asks_first_and_resume_runs_the_rest(ferry, dashboard, page):
    probe = ferry.probe('echo "attempt $FERRY_ATTEMPT"; gate')
    probe.open(1)
    ferry.detach(probe.script, "--each", "i=1..3")
    page.enter(dashboard(), "/runs/1?task=2")
    page.await_figures("Progress", Done="1", Running="2")
    page.await_text("attempt 1", LOG)
    page.click("Cancel…")
    page.click("Keep it running")
    assert ferry.status()["state"] == "running"
    page.click("Cancel…")
    page.click("Cancel the run")
    page.await_figures("Progress", Done="1", Cancelled="2")
    assert ferry.status()["state"] == "cancelled"

    probe.open()
    page.excuse("/resume .* 400")
    page.click("Resume…")
    page.type("Memory a task", "6")
    page.click("Resume the run")
    page.await_text("6G", f"{DIALOG} [role=alert]")
    page.type("Memory a task", "00M")
    page.click("Resume the run")
    page.await_figures("Progress", Done="3")
    assert ferry.status()["tasks"] == counts(done=3)
    assert "attempt 1" not in page.await_text("attempt 2", LOG)
    page.await_figures("Memory", Asked="600M")


def test_a_worker_that_the_scheduler_took_back_looks_neither_cancelled_nor_failed(ferry, dashboard, page):
    states = ["requeued", "preempted", "cancelled", "node_failed", "completed"]
    ferry.run("--name", "eventful", "--", "true")
    page.enter(dashboard())
    page.js(WORKERS_IN_STATES, states)
    page.click("eventful")
    page.click("Show as a table")
    page.await_column("Workers", "State", ["Requeued", "Preempted", "Cancelled", "Node failed", "Completed"])
    marks = [page.element(f"td [data-state={state}] path").get_attribute("d") for state in states]
    assert marks[0] == marks[1] and len(set(marks)) == 4
    page.await_text("Requeued or preempted", labelled("Workers"))


def test_a_run_that_does_not_exist_is_an_error_with_a_way_out(dashboard, page):
    page.excuse("/api/runs/99 .* 40[04]")
    page.enter(dashboard(), "/runs/99")
    page.await_text("99", "[role=alert]")
    page.click("All runs")
    page.await_text("No runs yet")


def test_a_page_follows_a_resume_from_the_terminal(ferry, dashboard, page):
    ferry.write("fit.sh", r"test -e mended || { printf '5%%\r\033[31mbroken\033[0m\n' >&2; kill -ABRT $$; }")
    ferry.run("fit.sh", "--name", "reconstruction", code=1)
    page.resize(900, 900)
    page.enter(dashboard())
    page.await_text("reconstruction")
    assert page.js("return arguments[0].getClientRects().length", page.element('a[href="/runs/1"]')) == 1
    page.click("reconstruction")
    page.await_text("killed by signal 6", labelled("Failures"))
    assert page.text(f"{labelled('Failures')} article pre") == "broken"
    ferry.write("mended", "")
    ferry("resume", 1)
    page.await_figures("Progress", Done="1", Failed="0")
