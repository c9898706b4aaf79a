"""A real browser. A script error, a breach of the policy or a request to another host fails the test."""

import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest

# The first loads a page in half the time.
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None
)
PATIENCE = 120_000  # The first query of each kind may compile kernels.
_PASTE = """(editor, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


class Workbench:
    """What a user does on a page."""

    def __init__(self, page, url):
        self.page, self.url = page, url

    def new_tab(self):
        return Workbench(self.page.context.new_page(), self.url)

    def open(self, path="", **query):
        """Follow a link that holds the query, and wait for its results. With no query, just visit."""
        self.page.goto(self.url + path + ("#" + urlencode({"v": 1} | query) if query else ""))
        self.page.wait_for_selector("#download:enabled" if query else "#query [type=submit]:enabled")

    def without_banner(self):
        """For tests that measure places: the banner of a slow request would shift the page."""
        self.page.route("**/health", lambda route: route.fulfill(json={"status": "ok"}))

    def type(self, editor, text):
        """Replace an editor's text. `fill` selects unknown to CodeMirror, whose next redraw may undo that."""
        self.page.press(f"#{editor}", "ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def text(self, editor):
        """The lines that an editor has in view."""
        lines = self.page.locator(f"#{editor} .cm-line:not(:has(.cm-placeholder))")
        return "\n".join(lines.all_text_contents())

    def paste(self, editor, text):
        """Paste over all of an editor's text."""
        self.page.press(f"#{editor}", "ControlOrMeta+a")
        self.page.locator(f"#{editor}").evaluate(_PASTE, text)

    def open_file(self, name, content):
        self.page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})

    def states(self):
        """The state of each property in the list."""
        return self.page.locator("#properties .state")

    def choose(self, number):
        """Show the card of the property with this place in the list."""
        self.page.locator("#properties .choose").nth(number).click()

    def check(self, example=None):
        if example:
            self.page.select_option("#examples", example)
        self.page.click("#query [type=submit]")
        self.page.wait_for_selector("#download:enabled")

    def download(self, control):
        """The bytes that a click on the control saves."""
        with self.page.expect_download() as download:
            control.click()
        return Path(download.value.path()).read_bytes()


@pytest.fixture(scope="session")
def expect():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
    playwright.expect.set_options(timeout=PATIENCE)
    return playwright.expect


@pytest.fixture(scope="package")
def browser(expect):
    from playwright.sync_api import sync_playwright

    if not CHROMIUM:
        pytest.skip("the browser tests need chromium on PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A blank tab."""
    complaints = []
    own = ("http://127.0.0.1:", "blob:")
    context = browser.new_context()
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: complaints.append(error.error))
    context.on("console", lambda line: "Content Security" in line.text and complaints.append(line.text))
    context.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent.url))
    yield context.new_page()
    context.close()
    assert not complaints


@pytest.fixture
def workbench(page, server):
    return Workbench(page, server.url)
