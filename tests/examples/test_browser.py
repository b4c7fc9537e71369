"""The playground in headless Chromium, through the host that install-host installs."""

import os
import sys
from importlib.util import find_spec

import pytest

from tests.examples.tools import missing, program
from tests.support import ROOT, nodes, run
from trees_service import dispatch

EXTENSION = ROOT / "examples" / "browser"

# Keeps what passes through each port, to compare the page with the wire.
RECORDER = """
const connect = chrome.runtime.connectNative;
Object.assign(window, {sent: [], received: []});
chrome.runtime.connectNative = (name) => {
  const port = connect(name);
  port.onMessage.addListener((message) => received.push(message));
  const post = port.postMessage.bind(port);
  port.postMessage = (message) => { sent.push(structuredClone(message)); post(message); };
  return port;
};
"""

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="would replace the user's own host in the registry"
)


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("profile") / "it's a profile"


@pytest.fixture(scope="module")
def browser(profile):
    chromium = program("chromium", "chromium-browser")
    if not find_spec("playwright"):
        missing("playwright is not installed; it is in the dev extra")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=chromium,
            # Otherwise Playwright passes --no-sandbox, which only root needs.
            chromium_sandbox=os.geteuid() != 0,
            args=[f"--load-extension={EXTENSION}", "--disable-gpu", "--disable-quic"],
            ignore_default_args=["--disable-extensions"],
            viewport={"width": 1180, "height": 680},
        )
        context.add_init_script(RECORDER)
        yield context
        context.close()


@pytest.fixture(scope="module")
def extension_id(browser):
    workers = browser.service_workers or [browser.wait_for_event("serviceworker")]
    return workers[0].url.split("/")[2]


@pytest.fixture
def open_playground(browser, extension_id):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def load():
        page.goto(f"chrome-extension://{extension_id}/playground.html")
        settle(page)
        return page

    yield load
    page.close()
    assert errors == []


@pytest.fixture
def page(open_playground, profile, extension_id):
    host_command(profile, "install-host", "--extension-id", extension_id)
    return open_playground()


def host_command(profile, *arguments):
    result = run(b"", *arguments, "--browser", "chromium", "--user-data-dir", profile)
    assert (result.returncode, result.stderr) == (0, b"")


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def last_request(page):
    settle(page)
    return page.evaluate("sent.at(-1)")


def slide(page, name, value):
    page.locator(f"[name={name}]").fill(str(value))
    settle(page)


def choose(page, text):
    page.locator(".choices label", has_text=text).click()
    settle(page)


def pixel_of(page, x, y):
    box = page.locator(".field").bounding_box()
    return box["x"] + box["width"] * x / 10, box["y"] + box["height"] * (1 - y / 10)


def assert_shows(page, tree, edges, values):
    """The diagram has this tree's nodes, and each cell has its place and its class."""
    drawn = page.locator(".node").evaluate_all("all => all.map(n => [n.dataset.id, n.textContent])")
    assert dict(drawn).keys() == {node["id"] for node in nodes(tree)}
    for node in nodes(tree):
        if split := node["split"]:
            assert dict(drawn)[node["id"]] == f"{'xy'[split['feature']]} ≤ {split['threshold']:g}"

    cells = page.locator(".regions rect").evaluate_all(
        "all => all.map(cell => [cell.getBBox().x, cell.getBBox().y, cell.style.fill])"
    )
    side = float(page.locator(".field").get_attribute("width"))
    expected = [
        (left, top, value)
        for left, column in zip([0, *edges[0]], values)
        for top, value in zip([*edges[1], 10], column)
    ]
    for (x, y, fill), (left, top, value) in zip(cells, expected, strict=True):
        assert (10 * x / side, 10 - 10 * y / side) == pytest.approx((left, top), abs=1e-3)
        assert ("--tint-a" if value < 0.5 else "--tint-b") in fill


def assert_shows_current_tree(page):
    pruned = dispatch(last_request(page))["pruned"]
    assert_shows(page, pruned["tree"], **pruned["surface"])
    return pruned


def test_without_a_host_the_page_gives_a_command_that_works(open_playground, profile):
    host_command(profile, "uninstall-host")
    page = open_playground()
    assert "not found" in page.inner_text("#setup")
    assert page.locator(".node").count() == 0

    name, *arguments = page.inner_text("#setup-command").split()
    assert name == "trees-service"
    assert run(b"", *arguments, "--user-data-dir", profile).returncode == 0
    page.click("#retry")
    assert_shows_current_tree(page)
    assert page.is_hidden("#setup")


def test_a_host_installed_for_another_extension_is_refused(open_playground, profile):
    host_command(profile, "install-host", "--extension-id", "a" * 32)
    assert "forbidden" in open_playground().inner_text("#setup")


def test_dragging_asks_for_compact_replies_and_ends_with_a_full_one(page):
    before = assert_shows_current_tree(page)
    page.mouse.move(*pixel_of(page, *last_request(page)["rows"][0]["x"]))
    page.mouse.down()
    page.mouse.move(*pixel_of(page, 8, 1), steps=12)
    assert last_request(page)["trace"] == "compact"
    assert assert_shows_current_tree(page)["surface"] != before["surface"]
    page.mouse.up()
    page.wait_for_selector("#gains:not(.outdated)")
    request = last_request(page)
    assert (request["trace"], request["rows"][0]["x"], request["rows"][0]["y"]) == (
        "full",
        [8, 1],
        0,
    )


def test_points_are_added_relabelled_and_removed(page):
    def points():
        return [(row["x"], row["y"]) for row in last_request(page)["rows"]]

    page.select_option("[name=dataset]", "empty")
    assert page.locator(".point, .node, .regions rect").count() == 0
    page.mouse.click(*pixel_of(page, 2, 3))
    choose(page, "Add B")
    page.mouse.click(*pixel_of(page, 6, 3))
    assert points() == [([2, 3], 0), ([6, 3], 1)]
    assert page.text_content(".node[data-id=root]") == "x ≤ 4"

    page.mouse.click(*pixel_of(page, 2, 3))
    assert points() == [([2, 3], 1), ([6, 3], 1)]
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    assert points() == [([2, 3.1], 0), ([6, 3], 1)]
    page.mouse.click(*pixel_of(page, 6, 3), button="right")
    assert points() == [([2, 3.1], 0)]
    for model in ("Bagging", "Boosting", "Tree"):
        choose(page, model)
        assert (page.locator(".node").count(), page.inner_text("#notice")) == (1, "")


def test_a_point_over_the_limit_is_explained(page):
    page.select_option("[name=dataset]", "alternating")
    page.mouse.click(*pixel_of(page, 1, 9))
    assert "32 points is the limit" in page.inner_text("#notice")
    assert page.locator(".point").count() == 32


def test_depth_and_each_notch_of_alpha(page):
    slide(page, "depth", 5)
    request = last_request(page)
    assert request["options"]["maxDepth"] == 5
    path = dispatch(request)["pruningPath"]
    assert len(path) > 2
    for notch, step in enumerate(path):
        slide(page, "alpha", notch)
        assert_shows_current_tree(page)
        assert page.locator(".leaf").count() == step["leaves"]


@pytest.mark.parametrize(("model", "members"), [("Bagging", "trees"), ("Boosting", "stages")])
def test_stepping_through_an_ensemble_needs_no_request(page, model, members):
    choose(page, model)
    request = last_request(page)
    reply = dispatch(request)
    for step in (1, 3, 6):
        slide(page, "step", step)
        edges, values = reply["surface"]["edges"], reply["surface"]["steps"][step - 1]
        assert_shows(page, reply[members][step - 1]["tree"], edges, values)
    assert last_request(page) == request


def test_clicking_a_node_shows_its_candidates(page):
    node = nodes(assert_shows_current_tree(page)["tree"])[1]
    page.click(f".node[data-id={node['id']}]")
    titles = page.locator(".candidate title").all_text_contents()
    gains = [candidate["gain"] for candidate in node["candidates"]]
    assert len(gains) > 1
    assert [float(title.split()[-1]) for title in titles] == pytest.approx(gains, rel=0.01)
    assert page.text_content(".candidate.taken") in page.inner_text("#gains-note")
    assert page.locator(".point:not(.outside)").count() == node["stats"]["n"]


def test_alphas_that_are_close_are_shown_apart(page):
    page.select_option("[name=dataset]", "alternating")
    slide(page, "depth", 5)
    shown = []
    for notch in range(len(dispatch(last_request(page))["pruningPath"])):
        slide(page, "alpha", notch)
        shown.append(page.inner_text("#alpha-value"))
    assert len(set(shown)) == len(shown) > 2


def test_no_note_is_cut_off_in_a_narrow_window(page):
    cut_off = "all => all.filter(p => p.scrollWidth > p.clientWidth).map(p => p.textContent)"
    for model in ("Bagging", "Boosting"):
        choose(page, model)
        for width in (360, 600, 861, 900, 1000, 1100, 1150):
            page.set_viewport_size({"width": width, "height": 680})
            assert page.locator("header p").evaluate_all(cut_off) == [], width


def test_a_refusal_has_a_code_and_a_path(page):
    refusal = page.evaluate(
        """async () => {
          const { Host } = await import("./host.js");
          return new Host().call({ operation: "tree", alpha: 11 }).catch((error) => ({ ...error }));
        }"""
    )
    assert refusal == {"name": "ServiceError", "code": "invalid_request", "path": "/alpha"}


def test_a_chunked_reply_is_joined_and_drawn(page):
    page.select_option("[name=dataset]", "alternating")
    slide(page, "depth", 5)
    choose(page, "Boosting")
    request = last_request(page)
    pieces = page.evaluate(
        "id => received.filter(m => m.requestId === id).map(m => m.chunk)", request["requestId"]
    )
    assert len(pieces) > 1
    assert pieces == [{"index": index, "count": len(pieces)} for index in range(len(pieces))]
    reply = dispatch(request)
    tree = reply["stages"][-1]["tree"]
    assert_shows(page, tree, reply["surface"]["edges"], reply["surface"]["values"])
    assert page.locator(".candidate").count() == len(tree["candidates"])
