"""A real Chromium that reaches no network."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

PATH = shutil.which(os.environ.get("CHROMIUM", "chromium"))
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 320, "height": 740}
_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PATH, args=_FLAGS)
        yield browser
        browser.close()


@contextmanager
def visiting(browser, file):
    """The page must raise no error, log nothing and fetch nothing."""
    with browser.new_context(viewport=DESKTOP, offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or faults.append(r.url))
        page.goto(file.as_uri())
        yield page
    assert faults == []


def askfirst(folder, *arguments):
    """In another process, since Playwright has this thread's event loop."""
    command = [sys.executable, "-m", "askfirst", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return Path(download.value.path()).read_bytes()


def wait_until_in_view(page, selector):
    top = f"document.querySelector({selector!r})?.getBoundingClientRect().top"
    page.wait_for_function(f"() => {top} > -1 && {top} < innerHeight - 20")


def overflow(page):
    """Whatever reaches past the window's edge, or scrolls sideways."""
    return page.evaluate("""() => [...document.querySelectorAll("html, main *:not(svg *)")]
        .filter(each => each.getBoundingClientRect().right > innerWidth + 0.5
            || (each.matches("html, table, th, td") && each.scrollWidth > each.clientWidth + 1))
        .map(each => each.outerHTML.slice(0, 80))""")
