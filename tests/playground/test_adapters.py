"""The one page over HTTP, in a worker, and by Native Messaging."""

import json
import random
import signal
import sys

import pytest

from tests.playground.driving import (
    TENNIS,
    assert_shows,
    assert_shows_current_tree,
    assert_shows_current_vote,
    choose,
    load,
    paste,
    pick,
    pixel_of,
    request_of,
    settle,
    slide,
    started,
    texts,
)
from tests.support import request_for
from trees_service import dispatch

CLIENTS = {"http": ("http", "Http"), "worker": ("engine", "Engine"), "native": ("host", "Host")}


def client(kind):
    return "new (await import('./{}.js')).{}()".format(*CLIENTS[kind])


@pytest.mark.parametrize("kind", CLIENTS)
def test_the_page_works_through_each(visit, request, kind):
    url, fetched = request.getfixturevalue(f"{kind}_url"), []
    visit.page.on("request", lambda asked: fetched.append(asked.url))
    page = visit(url)
    before = assert_shows_current_tree(page)
    page.mouse.move(*pixel_of(page, *request_of(page)["rows"][0]["x"]))
    page.mouse.down()
    page.mouse.move(*pixel_of(page, 8, 1), steps=12)
    page.wait_for_selector("#gains.outdated")
    page.mouse.up()
    page.wait_for_selector("#gains:not(.outdated)")
    assert request_of(page)["rows"][0]["x"] == [8, 1]
    assert assert_shows_current_tree(page)["surface"] != before["surface"]

    load(page, "alternating")  # whose reply is too long for one native message
    choose(page, "Boosting")
    slide(page, "depth", 5)
    slide(page, "stages", 6)
    reply = dispatch(request_of(page))
    surface = reply["surface"]
    assert_shows(page, reply["stages"][-1]["tree"], surface["edges"], surface["probabilities"])

    load(page, "moons")
    choose(page, "AdaBoost")
    slide(page, "depth", 1)
    slide(page, "stages", 20)
    assert len(assert_shows_current_vote(page)["stages"]) == 20
    slide(page, "depth", 2)
    pick(page, "feature", "1")
    assert "gain" in page.inner_text(".yours")

    paste(page, TENNIS.replace("Sunny", "", 1))
    assert "is a gap" in page.inner_text("#table-fault")
    paste(page, TENNIS)
    assert texts(page, ".node:not(.leaf) rect + text") == ["Outlook", "Wind", "Humidity"]
    assert all(address.startswith(url.rpartition("/")[0]) for address in fetched)

    refused = f"async () => ({client(kind)}).call({{alpha: 11}}).catch(e => [e.code, e.path])"
    assert page.evaluate(refused) == ["invalid_request", "/alpha"]


def generated(seed):
    """With few distinct values, so with many ties."""
    chance = random.Random(seed)
    operation = chance.choice(["tree", "bagging", "boosting"])
    criterion = "sse" if operation == "boosting" else chance.choice(["gini", "entropy", "sse"])
    rows, width = chance.randint(1, 32), chance.randint(1, 4)
    xs = [[chance.randint(0, 9) / 10 for _ in range(width)] for _ in range(rows)]
    ys = [chance.randint(0, 9) / 10 if criterion == "sse" else chance.randint(0, 1) for _ in xs]
    own = {
        "tree": {"pruneTo": chance.randint(1, 9)},
        "bagging": {"seed": seed, "count": 3},
        "boosting": {"rate": 0.3, "stages": 4},
    }
    keys = {"operation": operation, "ties": "exact", "trace": "compact", **own[operation]}
    mtry = 0 if operation == "boosting" else chance.randint(0, width)
    return request_for(xs, ys, criterion, depth=chance.randint(1, 5), mtry=mtry, **keys)


def generated_by_columns(seed):
    chance = random.Random(seed)
    rows = chance.randint(4, 60)
    columns = {
        "word": chance.choices(["é", "b", "None", "d"], k=rows),
        "number": chance.choices(range(9), k=rows),
        "class": ["no", "yes", *chance.choices(["no", "yes"], k=rows - 2)],
    }
    own = chance.choice(
        [
            {"operation": "tree", "criterion": "gainRatio", "explain": True},
            {"operation": "bagging", "criterion": "entropy"},
            {"operation": "boosting", "loss": "log", "method": "newton", "l2": 1},
            {"operation": "adaboost", "stages": 8},
            {"operation": "split", "feature": "number", "threshold": 3.5},
        ]
    )
    splits = chance.choice(["binary", "multiway"])
    table = {"table": {"columns": columns}, "target": "class"}
    return {**table, "splits": splits, "trace": "compact", **own}


def shape(value):
    """All but the figures, whose last bits depend on the machine."""
    if isinstance(value, dict):
        kept = value.keys() - {"requestId"}
        return {key: value[key] if key == "threshold" else shape(value[key]) for key in kept}
    if isinstance(value, list):
        return list(map(shape, value))
    return pytest.approx(value, abs=1e-9) if isinstance(value, float) else value


def test_the_browsers_engine_grows_the_same_trees(visit, worker_url):
    requests = [*map(generated, range(300)), *map(generated_by_columns, range(40))]
    script = f"""async (requests) => {{
      const engine = {client("worker")};
      const replies = await Promise.all(requests.map((request) => engine.call(request)));
      return JSON.stringify(replies, (key, value) => (key === "requestId" ? undefined : value));
    }}"""
    replies = json.loads(visit(worker_url).evaluate(script, requests))
    for request, reply in zip(requests, replies, strict=True):
        assert reply == shape(dispatch(request))


def test_the_site_shows_its_loading_and_a_file_that_is_lost(visit, worker_url, other_site):
    visit.page.goto(worker_url)
    visit.page.wait_for_selector("#setup-progress:visible")
    settle(visit.page)
    assert visit.page.is_hidden("#setup")
    (wasm,) = other_site[0].rglob("*.wasm")
    visit.page.context.new_cdp_session(visit.page).send("Network.clearBrowserCache")
    try:
        moved = wasm.rename(wasm.with_suffix(".lost"))
        visit.page.reload()
        visit.page.wait_for_selector("#setup-reason:has-text('.wasm could not be loaded')")
    finally:
        moved.rename(wasm)
    visit.page.click("#retry")
    assert_shows_current_tree(visit.page)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_stalled_or_lost_service_is_shown_and_moves_nothing(visit):
    with started() as (url, process):
        page = visit(url)
        place = page.locator("#plot").bounding_box()
        process.send_signal(signal.SIGSTOP)
        page.mouse.click(*pixel_of(page, 9, 9))
        page.wait_for_selector("body.stale #setup:has-text('Waiting')")
        process.send_signal(signal.SIGCONT)
        assert_shows_current_tree(page)
        assert page.is_hidden("#setup")
    page.mouse.click(*pixel_of(page, 1, 1))
    page.wait_for_selector("body.stale #setup:has-text('still running')")
    assert page.locator("#plot").bounding_box() == place


def test_another_sites_page_may_call_only_if_it_is_allowed(visit, other_site, http_url):
    folder, origin = other_site
    (folder / "own.html").write_text("<body aria-busy=false>")
    script = """(url) => fetch(url + "call", {
      method: "POST", headers: {"Content-Type": "application/json"}, body: "{}",
    }).then((response) => response.json()).then((reply) => reply.tree.id, () => "refused")"""
    page = visit(f"{origin}/own.html")
    with started("--allow-origin", f"{origin}/own.html") as (url, _):
        assert [page.evaluate(script, one) for one in (url, http_url)] == ["root", "refused"]
