"""Headless Chromium, for the tests of pages."""

import contextlib
import shutil

from tests.support import missing_program

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing_program("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


@contextlib.contextmanager
def visiting(browser, origin, **options):
    """A page that fails the test on a script error, a dialog, a broken policy or a request beyond `origin`."""
    context = browser.new_context(**{"viewport": PHONE} | options)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda m: faults.append(m.text) if m.type == "error" and "status of 4" not in m.text else None)
    page.on("request", lambda request: None if request.url.startswith(origin) else faults.append(request.url))
    yield page
    context.close()
    assert not faults


def fits(page):
    """Whether the page can be read without scrolling it sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def column(page, selector):
    return [text.strip() for text in page.locator(f"tbody tr:visible {selector}").all_inner_texts()]
