"""The page as a student uses it."""

import pytest

from tests.playground.driving import (
    assert_shows,
    assert_shows_current_tree,
    choose,
    load,
    paste,
    pick,
    pixel_of,
    points,
    request_of,
    settle,
    slide,
)
from tests.support import nodes
from trees_service import dispatch


def click(page, x, y, **how):
    page.mouse.click(*pixel_of(page, x, y), **how)


def test_points_are_added_relabelled_and_removed(page):
    load(page, "empty")
    assert page.locator(".point, .node, .regions rect").count() == 0
    page.mouse.dblclick(*pixel_of(page, 2, 3))
    choose(page, "Add B")
    click(page, 6, 3)
    assert points(page) == [([2, 3], 0), ([6, 3], 1)]
    assert page.text_content(".node[data-id=root]") == "x ≤ 4"

    click(page, 2, 3)
    assert points(page) == [([2, 3], 1), ([6, 3], 1)]
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    click(page, 6, 3, button="right")
    assert points(page) == [([2, 3.1], 0)]
    for model in ("Bagging", "Tree"):
        choose(page, model)
        assert page.locator(".node").count() == 1
    choose(page, "Erase")
    page.touchscreen.tap(*pixel_of(page, 2, 3.1))
    assert points(page) == []


def test_a_click_acts_on_the_nearer_of_two_close_points(visit, http_url):
    page = visit(f"{http_url}#axis=x&axis=y&class=A&class=B&box=0_10_0_10&points=a5_5*a5.2_5")
    click(page, 5, 5)
    assert points(page) == [([5, 5], 1), ([5.2, 5], 0)]


def test_the_keyboard_alone_adds_holds_out_and_removes_points(page):
    load(page, "empty")
    page.focus(".field")
    for key in ("Enter", "ArrowRight", "Enter", "ArrowUp", "Enter", "Tab", "h"):
        page.keyboard.press(key)
    assert points(page) == [([5.5, 5], 0), ([5.5, 5.5], 0)]
    for _ in range(3):
        page.keyboard.press("Delete")
    assert page.locator(".point").count() == 0 and page.locator(".field:focus").count() == 1


def test_the_state_survives_a_reload_and_each_edit_can_be_undone(page):
    click(page, 9, 9)
    slide(page, "depth", 2)
    mine = request_of(page)
    page.focus("[name=dataset]")
    page.keyboard.press("ArrowDown")
    other = request_of(page)
    page.reload()
    assert mine != other == request_of(page)
    page.click("#undo")
    page.wait_for_selector(".point[aria-label='A at 9, 9']")
    assert request_of(page) == mine
    assert_shows_current_tree(page)
    page.keyboard.press("Control+z")
    page.wait_for_selector("#undo[aria-disabled=true]")
    assert len(points(page)) == len(mine["rows"]) - 1
    page.click("#redo")
    page.wait_for_selector(".point[aria-label='A at 9, 9']")


@pytest.mark.parametrize(
    "hash",
    ["depth=9", "points=a1", "axis=x&axis=y&box=0_1&points=a1_1", "column=a*x&column=b*y&targ"],
)
def test_a_damaged_address_is_said(visit, http_url, hash):
    page = visit(f"{http_url}#{hash}")
    assert "damaged" in page.inner_text("#notice") and page.locator(".node").count() > 1


def test_a_pasted_table_keeps_its_names_and_units_as_text(page):
    rows = [f"{100 + 7 * n},5\t{n % 9}\t{'Yes' if n > 19 else 'no'}" for n in range(40)]
    paste(page, "\n".join(["<b>kg</b>\tsleep\tpassed", "1\t2", *rows]))
    assert "Line 2" in page.inner_text("#table-fault")
    paste(page, "\n".join(["<b>kg</b>\tsleep\tpassed", *rows]))
    page.reload()
    assert points(page)[0] == ([107.5, 1], 0) and page.locator(".point.held").count() == 8
    assert page.text_content(".node[data-id=root]") == "<b>kg</b> ≤ 240.5"
    assert "Yes" in page.text_content(".leaf >> nth=1")
    paste(page, "1,10\n2,20\n3,40")
    assert points(page) == [([1], 10), ([2], 20), ([3], 40)]


def test_the_limit_is_in_view_in_a_short_window(page):
    load(page, "alternating")
    page.set_viewport_size({"width": 900, "height": 400})
    click(page, 1, 9)
    box = page.locator("#notice").bounding_box()
    assert "32 points is the limit" in page.inner_text("#notice") and box["y"] + box["height"] < 400
    assert len(points(page)) == 32


def test_each_notch_of_alpha_and_a_change_of_depth(page):
    load(page, "alternating")
    slide(page, "depth", 5)
    path, shown = dispatch(request_of(page))["pruningPath"], set()
    for notch, step in enumerate(path):
        slide(page, "alpha", notch)
        assert assert_shows_current_tree(page)["leaves"] == step["leaves"]
        shown.add(page.inner_text("#alpha-value"))
    assert len(shown) == len(path) > 2
    slide(page, "alpha", 1)
    slide(page, "depth", 2)
    assert (page.input_value("[name=alpha]"), page.inner_text("#alpha-value")) == ("0", "0")


def test_overfitting_shows_in_the_held_out_error(page):
    load(page, "noisy")
    slide(page, "depth", 5)
    assert page.inner_text("#errors-note") == "wrong: training 1 of 28 · held out 5 of 24"
    by_depth = page.get_attribute("#by-depth", "aria-label")
    assert "2: 21% and 8%" in by_depth and by_depth.endswith("5: 4% and 21%")


def test_bagging_shows_vote_shares_and_bags(page):
    choose(page, "Bagging")
    slide(page, "trees", 2)
    reply = dispatch(request_of(page))
    member, shares = reply["trees"][-1], reply["surface"]["voteFractions"]
    assert any(0.5 in column for column in shares)
    assert_shows(page, member["tree"], reply["surface"]["edges"], shares)
    counts = [entry["count"] for entry in member["sample"]["counts"]]
    assert page.locator(".out-of-bag").count() == counts.count(0)
    draws = page.locator(".point:not(.held) .draws").all_text_contents()
    assert draws == [f"×{count}" * (count > 1) for count in counts]
    assert "13 of 15 right out of bag" in page.inner_text("#regions-note")
    page.focus(".point")
    assert "votes" in page.inner_text("#point-note")


def test_boosting_opens_on_stumps_and_shows_small_leaves_and_residuals(page):
    choose(page, "Boosting")
    assert page.locator(".leaf").count() == 2 and "ln(13/13) ≈ 0" in page.inner_text("#tree-note")
    for name, value in ("depth", 5), ("rate", 0.8), ("stages", 5):
        slide(page, name, value)
    assert "0" not in page.locator(".leaf rect + text").all_text_contents()
    page.click("#to-curve")
    stage = dispatch(request_of(page))["stages"][-1]
    stems = page.locator(".residual").evaluate_all("all => all.map(s => +s.dataset.residual)")
    assert stems == pytest.approx(stage["residuals"], rel=0.01)
    slide(page, "stages", 0)
    assert (page.locator(".node").count(), page.locator(".curve").count()) == (0, 1)


@pytest.mark.parametrize("model", ["Tree", "Bagging", "Boosting", "AdaBoost"])
def test_any_candidate_or_a_dragged_split_is_worked_out_beside_the_best(page, model):
    choose(page, model)
    if model == "AdaBoost":
        pick(page, "criterion", "gini")
        load(page, "noisy")
    slide(page, "depth", 3)
    reply = dispatch(request_of(page))
    member = reply.get("pruned") or (reply.get("trees") or reply["stages"])[-1]
    node = next(node for node in nodes(member["tree"])[1:] if node["split"])
    page.click(f".node[data-id={node['id']}]")
    settle(page)
    assert page.locator(".point:not(.outside)").count() == len(set(node["sourceIds"]))
    for place, candidate in list(enumerate(node["candidates"], 1))[::4]:
        page.select_option("[name=candidate]", index=place)
        settle(page)
        gain = page.inner_text(".yours p:has-text('gain ')").split()[-1]
        assert float(gain) == pytest.approx(candidate["gain"], rel=0.01, abs=1e-12)

    page.select_option("[name=feature]", "1")
    page.select_option("[name=feature]", "0")
    page.hover(".handle")
    page.mouse.down()
    page.mouse.move(*pixel_of(page, 0.1, 5), steps=3)
    page.mouse.up()
    settle(page)
    assert "x ≤ 0.1" in page.inner_text(".yours") and "no split" in page.inner_text(".yours")


@pytest.mark.parametrize("model", ["Tree", "Bagging", "Boosting", "AdaBoost"])
def test_nothing_is_cut_off_or_tiny_in_a_narrow_window(page, model):
    load(page, "alternating")
    choose(page, model)
    slide(page, "depth", 5)
    for width in (360, 600, 861, 1000, 1150):
        page.set_viewport_size({"width": width, "height": 680})
        page.wait_for_timeout(50)
        settle(page)
        overflowing = (
            "all => all.filter(h => h.scrollHeight > h.clientHeight).map(h => h.innerText)"
        )
        assert page.locator("header").evaluate_all(overflowing) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".node[data-id=root] text").bounding_box()["height"] >= 12


def test_a_finger_drags_inspects_and_holds_out(visit, http_url):
    page = visit(
        f"{http_url}#model=bagging&axis=x&axis=y&class=A&class=B&points=a5_8*b2_2&box=0_10_0_10"
    )
    page.set_viewport_size({"width": 375, "height": 667})
    settle(page)
    touch = page.context.new_cdp_session(page)
    for kind, heights in ("touchStart", [8]), ("touchMove", range(7, 2, -1)), ("touchEnd", [3]):
        for height in heights:
            spot = dict(zip("xy", pixel_of(page, 5, height)))
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [spot]})
    assert points(page) == [([5, 3], 0), ([2, 2], 1)]
    choose(page, "Inspect")
    page.touchscreen.tap(*pixel_of(page, 2, 2))
    assert "B at 2, 2: votes" in page.inner_text("#point-note")
    choose(page, "Hold out")
    page.touchscreen.tap(*pixel_of(page, 2, 2))
    assert points(page) == [([5, 3], 0)]


def test_undo_keeps_the_settings_and_passes_a_walk_through_the_menu(page):
    click(page, 9, 9)
    mine = points(page)
    assert page.input_value("[name=dataset]") == "" and page.is_disabled("#redo")
    for name in ("noisy", "ring", "moons"):
        load(page, name)
    choose(page, "Bagging")
    page.click("#undo")
    page.wait_for_selector(".point[aria-label='A at 9, 9']")
    assert (points(page), request_of(page)["operation"]) == (mine, "bagging")


def test_a_limit_that_prunes_nothing_is_dropped(page):
    slide(page, "alpha", 1)
    click(page, 3.6, 5.7)
    settle(page)
    assert page.inner_text("#alpha-value") == "0" and "leaves" not in page.url


@pytest.mark.parametrize(
    "text",
    [
        "  wt mpg\n1 2.5 21\n2 3 18",
        '"","wt","mpg"\n"Mazda, RX4",2.5,21\n"Valiant",3,18',
        "\twt\tmpg\n0\t2.5\t21\n1\t3\t18",
    ],
)
def test_the_row_names_of_r_and_pandas_are_dropped(page, text):
    paste(page, text)
    assert points(page) == [([2.5], 21), ([3], 18)]


def test_leaves_show_close_targets_and_no_rounding_noise(page):
    paste(page, "1,98.61\n2,98.64\n3,98.68")
    assert page.locator(".leaf rect + text").all_text_contents() == ["98.61", "98.64", "98.68"]
    paste(page, "1,1,a\n1,1,b\n1,1,a")
    choose(page, "Boosting")
    assert page.locator(".leaf rect + text").all_text_contents() == ["0"]
