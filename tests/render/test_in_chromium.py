"""Pages in headless Chromium."""

import os
from collections import Counter
from importlib.util import find_spec
from io import BytesIO

import pytest

import trees_service
from tests.exact.tables import textbook
from tests.examples.tools import missing, program
from tests.render.pages import HOSTILE, deep_tree, every_operation, many_ways
from tests.support import answer, nodes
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


@pytest.mark.parametrize("width", [390, 700, 1200])
@pytest.mark.parametrize("request_", [deep_tree(criterion="sse"), many_ways()])
def test_no_node_of_a_large_tree_is_out_of_view(show, request_, width):
    page = show([request_], width)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    boxes = [node.bounding_box() for node in page.locator(".node").all()]
    assert len(boxes) > 20 and all(0 <= box["x"] <= width - box["width"] for box in boxes)


def test_a_phone_shows_a_tables_names_and_results_first(show):
    page = show([next(r for r in every_operation("a") if r.get("operation") == "compare")], 390)
    cells = page.locator("table").first.locator("th").all()
    for box in (cell.bounding_box() for cell in (cells[0], *cells[-2:])):
        assert 0 <= box["x"] <= 390 - box["width"]


def test_paper_gets_every_row_leaf_and_stage(show):
    from pypdf import PdfReader

    request = deep_tree(criterion="sse") | {"operation": "boosting", "rate": 0.5, "stages": 3}
    page = show([request], 1200)
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    text = " ".join(
        sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages
    )
    words, stages = Counter(text.split()), answer(request)["stages"]
    assert all(words[row["id"]] > len(stages) for row in request["rows"])
    leaves = Counter(n["id"] for stage in stages for n in nodes(stage["tree"]) if not n["split"])
    assert all(words[leaf] >= 2 * count for leaf, count in leaves.items())  # drawn, and as a rule
    splits = [n for stage in stages for n in nodes(stage["tree"]) if n["split"]]
    assert words["At"] >= len(splits)
    assert words["candidate"] >= sum(n["stats"]["n"] > 2 for n in splits)  # each has its table
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, less its margins
    assert page.evaluate("document.documentElement.scrollWidth") == 718


@pytest.mark.parametrize("method", ["bagging", "adaboost"])
def test_the_most_trees_fit_the_width_of_paper(show, method):
    count = {"count" if method == "bagging" else "stages": 20}
    page = show([textbook("restaurant", method, **count)], 718)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 718


def test_a_report_in_a_notebook_styles_nothing_around_it(browser):
    page, own = browser.new_page(), "<h1>Mine</h1><table><tr><td class=note>1</td></tr></table>"
    styles = """[...document.querySelectorAll('body, body > h1, body > table td')].map(
        (e) => ['margin', 'padding', 'font', 'color'].map((key) => getComputedStyle(e)[key]))"""
    page.set_content(own)
    before = page.evaluate(styles)
    page.set_content(own + trees_service.tree({"x": [1, 2], "y": [0, 1]}, "y")._repr_html_())
    assert page.evaluate(styles) == before
    assert page.locator(".leaf").first.evaluate("e => getComputedStyle(e).borderRadius") == "8px"


def test_the_page_follows_the_colour_scheme(show):
    page = show([{}], 800)
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) == "rgb(20, 24, 29)"
