"""AdaBoost and log loss on the plane."""

import pytest

from tests.playground.driving import (
    assert_shows,
    assert_shows_current_vote,
    choose,
    load,
    pixel_of,
    request_of,
    settle,
    slide,
    texts,
)
from trees_service import dispatch

PLANE = "axis=x&axis=y&class=A&class=B&box=0_10_0_10&points="
# Li Hang's example 8.1.
TEN_POINTS = PLANE + "*".join(f"{mark}{x}_5" for x, mark in enumerate("bbbaaabbba"))


def test_adaboost_works_a_textbooks_example(visit, http_url):
    page = visit(f"{http_url}#model=adaboost&{TEN_POINTS}")
    assert texts(page, "#stage-list td:nth-child(n + 2)") == [
        *("x ≤ 2.5: B, else A", "0.3", "½ ln(0.7 / 0.3) ≈ 0.424"),
        *("x ≤ 8.5: B, else A", "0.214", "½ ln(0.786 / 0.214) ≈ 0.65"),
        *("x ≤ 5.5: A, else B", "0.182", "½ ln(0.818 / 0.182) ≈ 0.752"),
    ]
    assert "4 × 0.0455 ≈ 0.182" in page.inner_text("#stage-list")
    assert "0.424 h₁ + 0.65 h₂ + 0.752 h₃" in " ".join(page.inner_text("#stage-list").split())
    assert page.locator(".point.wrong").count() == 4
    assert "training 0 of 10" in page.inner_text("#errors-note")
    assert_shows_current_vote(page)


def test_a_stump_of_ones_own_has_opposite_sides_too(visit, http_url):
    page = visit(f"{http_url}#model=adaboost&adaStages=1&{TEN_POINTS}")
    slide(page, "threshold", 6.2)
    assert texts(page, ".yours p")[1:] == [
        *("wrong weight 0.4 + 0.1 ≈ 0.5", "gain 0.4 − 0.5 ≈ -0.1", "Another split gains more."),
    ]
    slide(page, "threshold", 8.2)
    assert "No split gains more" in page.inner_text(".yours")


def test_a_points_area_is_its_weight_and_any_can_be_dragged(visit, http_url):
    page = visit(f"{http_url}#model=adaboost&adaStages=12")
    weights = dispatch(request_of(page))["stages"][-1]["weights"]
    sizes = page.locator(".point:not(.held)").evaluate_all(
        "all => all.map(point => +getComputedStyle(point.querySelector('.a')).scale)"
    )
    assert [size**2 / len(sizes) for size in sizes] == pytest.approx(weights, rel=1e-4)
    for weight, offset, height in (max(weights), 15, 9.5), (min(weights), 9, 0.3):
        columns, row = request_of(page)["table"]["columns"], weights.index(weight)
        x, y = pixel_of(page, columns["x0"][row], columns["x1"][row])
        page.mouse.move(x + offset, y)
        page.mouse.down()
        page.mouse.move(*pixel_of(page, 0.5, height), steps=2)
        page.mouse.up()
        assert request_of(page)["table"]["columns"]["x1"][row] == height


@pytest.mark.parametrize(
    ("points", "why"), [("a1_1*b5_5", "alpha is infinite"), ("a1_1*b1_1", "error is ½")]
)
def test_adaboost_says_why_it_stopped(visit, http_url, points, why):
    page = visit(f"{http_url}#model=adaboost&{PLANE}{points}")
    assert why in page.inner_text("#stopped") and page.locator(".regions rect").count()


def test_a_split_of_a_node_with_one_class_names_that_class(visit, http_url):
    page = visit(f"{http_url}#model=adaboost&{PLANE}a1_1*b5_5*b7_5")
    page.click(".node[data-id=rootR]")
    slide(page, "threshold", 6)
    assert "0.667 B" in page.inner_text(".yours")


def test_log_loss_shades_by_probability_and_works_out_its_leaves(visit, http_url):
    page = visit(f"{http_url}#model=boosting&{TEN_POINTS}")
    reply = dispatch(request_of(page))
    surface = reply["surface"]
    assert_shows(page, reply["stages"][-1]["tree"], surface["edges"], surface["probabilities"])
    assert "ln(6/4) ≈ 0.405" in page.inner_text("#tree-note")
    assert texts(page, ".leaves p") == ["yes 1.2 / 0.72 ≈ 1.67", "no -1.2 / 1.68 ≈ -0.714"]
    slide(page, "stages", 0)
    page.focus(".point")
    assert "residual 1 − 0.6 ≈ 0.4" in page.inner_text("#point-note")
    assert (
        "training 4 of 10" in page.inner_text("#errors-note")
        and page.locator(".regions rect").count()
    )


@pytest.mark.parametrize("model", ["boosting", "adaboost"])
def test_points_that_a_booster_cannot_fit_get_a_note(visit, http_url, model):
    page = visit(f"{http_url}#model={model}&{PLANE}b1_1*b2_2*A3_3")
    assert "both classes" in page.inner_text("#regions-note") and page.is_hidden("#setup")
    page.mouse.click(*pixel_of(page, 8, 8))
    settle(page)
    assert page.locator(".node").count() == 3
    load(page, "empty")
    assert "no points" in page.inner_text("#regions-note") and page.is_hidden("#setup")
    assert page.locator(".node, #stage-list *, #arithmetic *").count() == 0


def test_adaboost_on_a_curve_offers_classes(page):
    load(page, "curve")
    choose(page, "AdaBoost")
    assert "two classes" in page.inner_text("#regions-note") and page.is_hidden("#setup")
    page.click("#to-classes")
    assert_shows_current_vote(page)


def test_a_link_with_every_setting_of_the_first_release_opens(visit, http_url):
    settings = "model=boosting&criterion=entropy&depth=5&stageDepth=2&leaves=3&trees=2&stages=6"
    page = visit(f"{http_url}#{settings}&rate=1&{TEN_POINTS}")
    request = request_of(page)
    assert (request["stages"], request["rate"], request["options"]["maxDepth"]) == (6, 1, 2)
    assert page.inner_text("#notice") == "" and page.locator(".node").count()
