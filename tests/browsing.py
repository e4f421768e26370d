"""Chromium, for the tests of pages. conftest.py offers these fixtures to every test."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """One a module: while Playwright runs, `asyncio.run` cannot."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A fresh tab. The test fails if a script does, or if the page tries to load anything else."""
    faults = []

    def logged(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.stack or error.message))
        tab.on("console", logged)
        yield tab
    assert faults == []


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
