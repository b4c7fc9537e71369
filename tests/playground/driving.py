"""Using the page as a student would, and reading what it shows."""

from contextlib import contextmanager
from math import tanh

import pytest

from tests.support import FIXTURES, nodes, run, spawn
from trees_service import dispatch

TENNIS = (FIXTURES / "tennis.csv").read_text()

# The request for the state that the address holds, which is all that the page's pictures rest on.
REQUEST = """async () => {
  const [{ stateOf }, { requestFor }] = await Promise.all(
    ["address", "requests"].map((name) => import(`./${name}.js`)),
  );
  return requestFor(stateOf(location.hash));
}"""


@contextmanager
def started(*flags):
    with spawn("playground", "--no-browser", *flags) as process:
        try:
            yield process.stdout.readline().decode().strip(), process
        finally:
            process.kill()


def host_command(profile, *arguments):
    result = run(b"", *arguments, "--browser", "chromium", "--user-data-dir", profile)
    assert (result.returncode, result.stderr) == (0, b"")


def settle(page):
    idle = "body[aria-busy=false]:not(:has([aria-busy=true]))"
    page.wait_for_selector(idle, state="attached", timeout=90_000)


def request_of(page):
    settle(page)
    return page.evaluate(REQUEST)


def points(page):
    return [(row["x"], row["y"]) for row in request_of(page)["rows"]]


def slide(page, name, value):
    page.locator(f"[name={name}]").fill(str(value))
    settle(page)


def choose(page, text):
    page.locator(".choices label", has_text=text).click()
    settle(page)


def load(page, dataset):
    pick(page, "dataset", dataset)


def paste(page, text, target=None):
    if page.is_hidden("#table"):
        page.click("#paste")
    page.fill("#table", text)
    if target:
        page.select_option("#table-target", target)
    page.click("#use-table")
    settle(page)


def pick(page, name, value):
    page.select_option(f"[name={name}]", value)
    settle(page)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def field_of(page):
    field = page.locator(".field")
    return {key: float(field.get_attribute(key)) for key in ("x", "y", "width", "height")}


def pixel_of(page, x, y):
    plot, box = page.locator("#plot").bounding_box(), field_of(page)
    left, top = plot["x"] + box["x"], plot["y"] + box["y"]
    return left + box["width"] * x / 10, top + box["height"] * (1 - y / 10)


def assert_shows(page, tree, edges, values):
    """The diagram has this tree's nodes, and each cell has its place and its shade."""
    drawn = page.locator(".node").evaluate_all("all => all.map(n => [n.dataset.id, n.textContent])")
    assert dict(drawn).keys() == {node["id"] for node in nodes(tree)}
    for node in nodes(tree):
        if split := node["split"]:
            assert dict(drawn)[node["id"]] == f"{'xy'[split['feature']]} ≤ {split['threshold']:g}"

    cells = page.locator(".regions rect").evaluate_all(
        "all => all.map(cell => [cell.getBBox().x, cell.getBBox().y, cell.style.fill])"
    )
    box = field_of(page)
    expected = [
        (left, top, value)
        for left, column in zip([0, *edges[0]], values)
        for top, value in zip([*edges[1], 10], column)
    ]
    for (x, y, fill), (left, top, value) in zip(cells, expected, strict=True):
        place = 10 * (x - box["x"]) / box["width"], 10 - 10 * (y - box["y"]) / box["height"]
        assert place == pytest.approx((left, top), abs=1e-3)
        strength = float(fill.partition(") ")[2].partition("%")[0]) / 100
        lean = -strength if "--tint-a" in fill else strength
        assert lean == pytest.approx(min(max(2 * value - 1, -1), 1), abs=1e-4)


def assert_shows_current_vote(page):
    reply = dispatch(request_of(page))
    surface = reply["surface"]
    shares = [[(1 + tanh(score)) / 2 for score in column] for column in surface["scores"]]
    assert_shows(page, reply["stages"][-1]["tree"], surface["edges"], shares)
    return reply


def assert_shows_current_tree(page):
    pruned = dispatch(request_of(page))["pruned"]
    assert_shows(page, pruned["tree"], **pruned["surface"])
    return pruned
