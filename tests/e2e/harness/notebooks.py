"""A notebook's server as a person meets it: by plain HTTP, and in headless Chromium."""
import re
import urllib.error
import urllib.request

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from . import samples
from .browser import Chromium
from .waiting import until

ADDRESS = re.compile(r"http://[\w.]+:\d+/\S*")
RSESSION = "#!/bin/sh\nexec Rscript -e 'cat(getwd(), Sys.getenv(\"COLOUR\"), Sys.info()[[\"nodename\"]])'\n"


def request(url, data=None, method=None):
    """Returns the status and the text, or (None, "") if nothing answers."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, data and data.encode(), method=method),
                         timeout=30) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""
    except (urllib.error.URLError, ConnectionError):
        return None, ""


def api(url, path, data=None, method=None):
    """Asks Jupyter's API, with the token if the address has one."""
    base, mark, query = url.partition("?")
    return request(f"{base}api/{path}{mark}{query}", data, method)


def await_address(command):
    """What a `ferry notebook` in the background prints."""
    def address():
        has_exited = command.process.poll() is not None
        found = ADDRESS.search(command.text())
        assert found or not has_exited, command.text()
        return found

    return until(address, "the notebook's address", command.patience)[0]


def install_rstudio_stand_in(write):
    """`write` puts a program on PATH. The session prints its folder, $COLOUR and its host."""
    write("rserver", samples.text("rserver_stand_in.py"))
    write("rsession", RSESSION)


class Browser(Chromium):
    """It knows the pages of Jupyter Notebook 6."""

    def new_r_notebook(self):
        self.shown("#new-dropdown-button").click()
        self.shown("#kernel-ir a").click()
        until(lambda: len(self.driver.window_handles) == 2, "a second tab")
        self.driver.switch_to.window(self.driver.window_handles[1])

    def run_cell(self, code):
        """Types into the last cell, and returns what that prints."""
        def outputs():
            return [one.text for one in self.driver.find_elements(By.CSS_SELECTOR, ".output_subarea")]

        self.shown("#kernel_indicator_icon.kernel_idle_icon")
        before = len(outputs())
        self.shown(".code_cell .CodeMirror").click()
        self.driver.switch_to.active_element.send_keys(code, Keys.SHIFT, Keys.ENTER)
        return until(lambda: "".join(outputs()[before:]), "the cell's output")

    def save(self):
        self.shown("#save-notbook button").click()  # Jupyter's own spelling
        until(lambda: not self.driver.execute_script("return Jupyter.notebook.dirty"), "the save")

    def quit_jupyter(self):
        self.driver.switch_to.window(self.driver.window_handles[0])
        self.shown("#shutdown").click()
