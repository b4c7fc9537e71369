"""Pages in headless Chromium."""

import os
from importlib.util import find_spec

import pytest

from tests.examples.tools import missing, program
from tests.render.pages import HOSTILE, deep_tree, every_operation
from tests.support import answer
from trees_service.render.asking import for_pictures
from trees_service.render.html import as_html


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser")
    if not find_spec("playwright"):
        missing("playwright is not installed; it is in the dev extra")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=["--disable-gpu", "--disable-quic"],
        )


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page for some requests, which must load nothing else and log nothing."""
    page, file, fetched, logged = browser.new_page(), tmp_path / "report.html", set(), []
    page.on("request", lambda request: fetched.add(request.url))
    page.on("console", lambda message: logged.append(message.text))

    def load(requests, width):
        pairs = [(request, answer(for_pictures(request))) for request in requests]
        file.write_text(as_html(pairs), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        return page

    yield load
    page.close()
    assert (fetched, logged) == ({file.as_uri()}, [])


def test_no_page_scrolls_sideways_on_a_phone(show):
    page = show(every_operation(HOSTILE + "W" * 120), 390)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate("document.scripts.length") == 0


def test_a_deep_tree_is_folded_until_clicked(show):
    page = show([deep_tree()], 1200)
    shown = page.locator(".node:visible")
    folded = shown.count()
    assert folded <= 15
    page.locator(".tree summary").first.click()
    assert shown.count() > folded


def test_the_page_follows_the_colour_scheme(show):
    page = show([{}], 800)
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) == "rgb(20, 24, 29)"
