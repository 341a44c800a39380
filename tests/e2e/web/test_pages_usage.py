"""The usage page in Chromium, on a real machine's accounting log."""
import csv
import io
import json

import pytest

from harness.accounting import SAMPLES, Job, log_of
from harness.browser import labelled

pytest_plugins = ["harness.browser"]

# 18,239 jobs of 69 users, from October to December 1993.
LOG = SAMPLES / "swf/NASA-iPSC-1993-3.1-cln.swf"


@pytest.fixture
def imported(ferry):
    if not LOG.exists():
        pytest.skip(f"the sample log {LOG} is missing")
    ferry("usage", "import", LOG)


def report(ferry, by, *options):
    return ferry.json("usage", "report", "--by", by, *options)


def keys(usage):
    return [row["key"] for row in usage["rows"]]


def test_drilling_from_faculty_to_user_and_back(ferry, imported, dashboard, page):
    first, second, *others = keys(report(ferry, "user"))
    places = [f"{first},Physics,Science", f"{second},Biology,Science"]
    places += [f"{user},History,Arts" for user in others]
    server = dashboard("--map", ferry.write("map.csv", "\n".join(["user,department,faculty", *places, ""])))
    page.enter(server, "/usage")
    page.await_figures("Totals", Jobs="18,239", Users="69", Core_hours="131,733")
    assert {row["Faculty"] for row in page.rows("Usage by faculty")} == {"Science", "Arts"}

    page.click("Science")
    page.await_column("Usage by department", "Department", ["Physics", "Biology"])
    page.await_figures("Totals", Users="2")
    page.click("Biology")
    [group] = [row["Group"] for row in page.rows("Usage by group")]
    page.click(group, labelled("Usage by group"))
    page.await_column("Usage by user", "User", [second])
    page.await_query(faculty="Science", department="Biology", group=group, by="user")

    page.driver.refresh()
    page.await_column("Usage by user", "User", [second])
    page.click("Science (faculty)")
    page.await_column("Usage by department", "Department", ["Physics", "Biology"])
    page.driver.back()
    page.await_column("Usage by user", "User", [second])
    page.click("Everyone")
    page.await_figures("Totals", Users="69")


def test_a_period_is_picked_by_preset_by_date_and_on_the_chart(ferry, imported, dashboard, page):
    jobs = {row["key"]: f"{row['jobs']:,}" for row in report(ferry, "month")["rows"]}
    page.enter(dashboard(), "/usage?by=month")
    page.click("1993-11")
    page.await_figures("Totals", Jobs=jobs["1993-11"])
    page.await_query(**{"from": "1993-11-01"}, to="1993-11-30", by="day")

    page.type("From", "1001")
    page.type("To", "1031")
    page.await_query(**{"from": "1993-10-01"}, to="1993-10-31", by="day")
    page.await_figures("Totals", Jobs=jobs["1993-10"])
    page.choose("Period", "All time")
    page.await_figures("Totals", Jobs="18,239")

    page.click("Months")
    chart = '[role=img][aria-label^="Core-hours by month"]'
    size = page.element(chart).size
    page.click_at(chart, size["width"] * 0.4, size["height"] * 0.7)
    page.await_figures("Totals", Jobs=jobs["1993-11"])

    page.visit("/usage?from=2020-01-01&to=2020-01-31")
    page.await_text("No job matches")


def test_what_is_shown_is_exported(ferry, imported, dashboard, page):
    users = report(ferry, "user")
    page.enter(dashboard(), "/usage")
    page.await_text("ferry web --map FILE")
    page.choose("Group by", "By user")
    page.await_column("Usage by user", "User", keys(users)[:15])
    page.click("Show more")
    page.await_column("Usage by user", "User", keys(users))

    page.click("CSV", labelled("By user"))
    rows = csv.DictReader(io.StringIO(page.downloaded("usage-by-user.csv").decode()))
    assert [row["user"] for row in rows] == keys(users)
    page.click("JSON", labelled("By user"))
    assert json.loads(page.downloaded("usage-by-user.json"))["rows"] == users["rows"]
    page.element("#trend canvas")
    page.click("PNG")
    assert page.downloaded("usage-by-day.png").startswith(b"\x89PNG")


def test_a_period_in_which_no_job_ends_has_its_hours(usage, dashboard, page):
    usage.take(log_of([Job(1, wall=10 * 86_400)]))
    page.enter(dashboard("--timezone", "UTC"), "/usage?from=2025-03-02&to=2025-03-03&by=day")
    page.await_column("Usage by day", "Core-hours", ["288", "288"])
    page.element("#trend canvas")
