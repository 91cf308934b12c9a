"""Starts a real server and drives it in a real browser, for the tests and the screenshots."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton], [data-card]:empty')
    && [...document.querySelectorAll('.card-plot')].every(plot => !plot.clientWidth || plot.firstChild)"""


class Server:
    """`claimdash` in a process of its own, on a free port unless one is given."""

    def __init__(self, *arguments, port=0, env=None, command=None, cwd=ROOT):
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name) / "server.log"
        command = command or [sys.executable, "-m", "claimdash", "--no-browser", f"--port={port}", *arguments]
        with self._log.open("wb") as log:
            env = os.environ | {"CLAIMDASH_HOME": str(Path(self._folder.name) / "home")} | (env or {})
            self.process = subprocess.Popen(command, cwd=cwd, env=env, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while not (found := re.search(r"running at ((\S+?:\d+[^\s?]*)/(?:\?\S*)?)\s", self.log)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                printed = self.log
                self.stop()
                raise RuntimeError(f"The server did not start:\n{printed}")
            time.sleep(0.1)
        self.link, self.url = found.groups()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Visitor:
    """One person's browser, with its own cookies. `page` is Playwright's."""

    def __init__(self, browser, server, dark=False):
        self.server = server
        self.requests = []
        self.context = browser.new_context(
            viewport={"width": 1366, "height": 768}, color_scheme="dark" if dark else "light"
        )
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()

    def open(self, name=""):
        """Load a page by its address."""
        self.page.goto(f"{self.server.url}/{'' if name == 'data' else name}")
        return self.settle()

    def go(self, name):
        """Change page through the navigation."""
        self.page.get_by_test_id("stTopNavLink").filter(
            has_text=name.capitalize(), visible=True
        ).first.click()
        return self.until_page(name)

    def until_page(self, name):
        self.page.get_by_role("heading", level=1, name=name.capitalize()).wait_for(timeout=180_000)
        self.settle().page.locator(".st-key-provisional").wait_for(state="hidden", timeout=180_000)
        return self.settle()

    def settle(self):
        """Wait until the page has finished drawing."""
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.wait_for_function(IDLE)
        return self

    def upload(self, *paths):
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").first.set_input_files(paths)
        return self.settle()

    def click(self, label):
        self.page.get_by_role("button", name=label).first.click()
        return self.settle()

    def choose(self, label, option):
        """Pick an option in a select box."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def pick(self, option):
        """Press one button of a row of them."""
        self.page.get_by_test_id("stButtonGroup").get_by_text(option, exact=True).first.click()
        return self.settle()

    def type(self, label, number):
        self.page.get_by_role("spinbutton", name=label).fill(str(number))
        self.page.keyboard.press("Enter")
        return self.settle()

    def enter(self, label, text):
        self.page.get_by_role("textbox", name=label).fill(text)
        self.page.keyboard.press("Enter")
        return self.settle()

    def filter(self, text):
        box = self.page.get_by_role("combobox", name="Filter").first
        box.click()
        box.press_sequentially(text)
        self.page.wait_for_timeout(200)
        self.page.keyboard.press("Enter")
        self.settle().page.keyboard.press("Escape")
        return self

    def unfilter(self):
        self.page.locator(".st-key-filter-bar").get_by_role("button", name="Clear all").click()
        self.settle().page.keyboard.press("Escape")
        return self

    def only_models(self, *names):
        for box in self.page.get_by_test_id("stCheckbox").filter(has=self.page.locator("strong")).all():
            if box.locator("input").is_checked() != (box.locator("strong").inner_text() in names):
                box.locator("strong").click()
                self.settle()
        return self

    @property
    def train_button(self):
        return self.page.get_by_test_id("stMain").get_by_role("button", name=re.compile("Train$"))

    def train(self):
        self.train_button.click()
        return self.until_page("compare")

    def card(self, key):
        """The first card whose chart's key starts with this."""
        return self.page.locator(f'[data-card^="{key}"]').first

    def download(self, button):
        with self.page.expect_download() as started:
            button.click()
        return Path(started.value.path()).read_bytes()

    @property
    def text(self):
        """The page's, without the project's header."""
        header = "".join(self.page.locator(".st-key-project").all_inner_texts())
        return self.page.get_by_test_id("stMain").inner_text().replace(header, "", 1)

    def screenshot(self, path, whole=True):
        size = self.page.viewport_size
        if whole:
            height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
            self.page.set_viewport_size({**size, "height": min(height, 8000)})
            self.settle()
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=QUIET)
        yield browser
        browser.close()
