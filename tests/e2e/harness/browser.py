"""Headless Chromium, and the dashboard as a person meets it there.

It is also the pytest plugin that gives `page`, and is imported before pytest loads it: PYTEST_DONT_REWRITE.
"""
import os
import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from .waiting import until

# The last two keep the browser from every host but this one.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1200,900",
         "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# A live page may redraw, or still be moving, between finding an element and using it.
PASSING = (exceptions.StaleElementReferenceException, exceptions.ElementClickInterceptedException,
           exceptions.ElementNotInteractableException)

TEXT = "return [...document.querySelectorAll(arguments[0])].map(one => one.innerText)"
NAMED = """
const nameOf = one => one.ariaLabel ?? (one.labels?.[0] ?? one).innerText.trim()
return [...document.querySelectorAll(`${arguments[0]} :is(${arguments[1]})`)]
    .find(one => nameOf(one) === arguments[2] && one.checkVisibility() && !one.disabled)
"""
# If the page shifts under the pointer, the click does nothing, and is tried again.
AIM = """
const control = arguments[0]
window.missed = true
addEventListener("click", event => {
    window.missed = !control.contains(event.target)
    if (window.missed) { event.preventDefault(); event.stopPropagation() }
}, {capture: true, once: true, signal: (window.aim = new AbortController()).signal})
"""
ROWS = """
return [...document.querySelectorAll(`table[aria-label="${arguments[0]}"] tr`)]
    .map(row => [...row.cells].map(cell => cell.innerText.trim()))
"""
FIGURES = """
return [...document.querySelectorAll(`${arguments[0]} dt`)]
    .map(term => [term.innerText, term.nextSibling.innerText])
"""


def labelled(label):
    """The selector of a card, or of anything else with this name."""
    return f'[aria-label="{label}"]'


class Chromium:
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.ignore_local_proxy_environment_variables()
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in [*FLAGS, f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, url):
        self.driver.get(url)

    def shown(self, selector):
        """Waits for what the selector names to be visible, and returns the last such."""
        def visible():
            return [one for one in self.driver.find_elements(By.CSS_SELECTOR, selector) if one.is_displayed()]

        return until(visible, f"{selector} in the browser")[-1]


class Page:
    """One test's use of the shared browser. Controls are found by the names that a person sees or hears."""

    def __init__(self, chromium, downloads):
        self.driver = chromium.driver
        self.js = self.driver.execute_script
        self._downloads = downloads
        self._server = None
        self._excused = []
        self._command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.resize(1200, 900)
        self.prefer("light")

    def _command(self, name, **parameters):
        return self.driver.execute_cdp_cmd(name, parameters)

    # Setting the scene

    def resize(self, width, height):
        self._command("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                      mobile=False)

    def prefer(self, scheme):
        """Without motion, nothing is clicked while it slides into place."""
        wishes = {"prefers-color-scheme": scheme, "prefers-reduced-motion": "reduce"}
        self._command("Emulation.setEmulatedMedia",
                      features=[{"name": name, "value": value} for name, value in wishes.items()])

    def forget_cookies(self):
        self._command("Network.clearBrowserCookies")

    def excuse(self, pattern):
        """Allows the console errors that match."""
        self._excused.append(pattern)

    def enter(self, server, path="/"):
        """Opens a page with the token that the server printed."""
        self._server = server
        self.visit(f"{path}{'&' if '?' in path else '?'}{urlsplit(server.url).query}")

    def visit(self, path):
        """As from a bookmark."""
        self.driver.get(self._server.origin + path)

    # Looking

    def until(self, condition, what):
        def check():
            try:
                return condition()
            except PASSING:
                return None

        try:
            return until(check, what)
        except AssertionError as error:
            raise AssertionError(f"{error}, at {self.address()}:\n{self.text('body')[:3000]}") from None

    def address(self):
        return self.js("return location.pathname + location.search")

    def await_query(self, **wanted):
        self.until(lambda: dict(parse_qsl(urlsplit(self.address()).query)) == wanted, f"the query {wanted}")

    def texts(self, selector):
        return self.js(TEXT, selector)

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def await_text(self, words, within="main"):
        return self.until(lambda: words in (text := self.text(within)) and text, f"{words!r} in {within}")

    def element(self, selector):
        return self.until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector), selector)[0]

    def rows(self, table):
        """Waits for the table, and gives each row by its headings."""
        headings, *rows = self.until(lambda: self.js(ROWS, table), f"the table {table}")
        return [dict(zip(headings, row)) for row in rows]

    def await_column(self, table, heading, cells):
        self.until(lambda: [row[heading] for row in self.rows(table)] == cells, f"{cells} under {heading}")

    def await_figures(self, card, **wanted):
        """`Idle_cores` stands for the label "Idle cores", and `Core_hours` for "Core-hours"."""
        def figures():
            return {re.sub(r"\W", "_", label): value for label, value in self.js(FIGURES, labelled(card))}

        self.until(lambda: wanted.items() <= figures().items(), f"{wanted} in {card}")

    def await_loaded(self):
        self.until(lambda: self.texts("h1") and not self.texts("[aria-busy]"), "every part of the page")

    def focused(self):
        return self.js("return document.activeElement.ariaLabel ?? document.activeElement.innerText.trim()")

    def downloaded(self, name):
        path = self._downloads / name
        self.until(lambda: path.exists() and path.stat().st_size, f"the download {name}")
        return path.read_bytes()

    # Acting

    def _use(self, kinds, name, within, act):
        def attempt():
            if control := self.js(NAMED, within, kinds, name):
                act(control)
            return control

        self.until(attempt, f"the control {name!r}")

    def click(self, name, within="body"):
        def press(control):
            self.js(AIM, control)
            try:
                control.click()
            finally:
                missed = self.js("window.aim?.abort(); return window.missed")
            if missed:
                raise exceptions.ElementClickInterceptedException()

        self._use("a, button, summary, label", name, within, press)

    def type(self, name, *keys):
        self._use("input", name, "body", lambda control: control.send_keys(*keys))

    def choose(self, name, option):
        self._use("select", name, "body", lambda control: Select(control).select_by_visible_text(option))

    def click_at(self, selector, x, y):
        """At so many pixels from an element's top left corner."""
        self.await_loaded()
        left, top = self.js("""arguments[0].scrollIntoView({block: "center"})
                               const box = arguments[0].getBoundingClientRect()
                               return [box.left, box.top]""", self.element(selector))
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(left + x), round(top + y)).click()
        actions.perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def close(self):
        """Returns the console's errors. A request for any other server is one, since none can be reached."""
        self.js("try { localStorage.clear() } catch {}")
        self.driver.get("about:blank")
        self.forget_cookies()
        errors = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        return [error for error in errors if not any(re.search(each, error) for each in self._excused)]


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with Chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def page(chromium, tmp_path_factory):
    """Name it after the server's fixture, so that the page is closed while the server still answers."""
    opened = Page(chromium, tmp_path_factory.mktemp("downloads"))
    yield opened
    errors = opened.close()
    assert not errors, f"errors in the browser's console: {errors}"
