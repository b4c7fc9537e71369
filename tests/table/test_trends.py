"""Boosting carries on a steady trend in time, and `predict` says when a model cannot."""

import numpy as np
import pytest

from tests.support import validator
from tests.table.documented_scorer import score
from tests.table.samples import numbers_in
from trees_service import InvalidRequest, compare, evaluate, explain, fit, predict

BY_TIME = {"split": {"time": "day"}}
PAST, FUTURE = np.arange(300), np.arange(300, 450)


def table_of(steps, level, seed=0):
    random = np.random.default_rng(seed)
    promo = random.integers(0, 2, len(steps))
    return {
        "day": (np.datetime64("2021-01-01") + steps).astype(str).tolist(),
        "promo": promo.tolist(),
        "y": level + 5 * promo + random.normal(size=len(steps)),
    }


def rising(steps, slope=0.1):
    return table_of(steps, 50 + slope * steps)


def has_trend(reply):
    return "terms" in reply["model"]["members"][0]


def error_of(reply, table):
    return np.mean((numbers_in(reply) - table["y"]) ** 2) ** 0.5


@pytest.mark.parametrize(
    "keys", [{}, {"model": "stack"}, {"metric": "mae"}, {"interval": 0.9}, {"monotone": {"day": 1}}]
)
def test_a_steady_trend_goes_on(keys):
    reply, new = fit(rising(PAST), "y", **BY_TIME, **keys), rising(FUTURE)
    validator("fit.reply").validate(reply)
    found = predict(reply, new)
    assert error_of(found, new) < 2 and not found["warnings"]
    assert score(reply["model"], new)["predictions"] == pytest.approx(found["predictions"])
    assert "steady trend" in str(reply) and "steady trend" in reply._repr_html_()


def test_the_time_may_be_a_number():
    old, new = (rising(steps) | {"day": steps / 2} for steps in (PAST, FUTURE))
    assert error_of(predict(fit(old, "y", **BY_TIME), new), new) < 2
    assert "lies after" in predict(fit(old, "y", model="forest", **BY_TIME), new)["warnings"][0]


def test_seasons_do_not_hide_a_trend():
    old, new = (
        table_of(steps, steps / 100 + 6 * np.sin(steps * 2 * np.pi / 365))
        for steps in (np.arange(1100), np.arange(1100, 1465))
    )
    assert error_of(predict(fit(old, "y", **BY_TIME), new), new) < 1.6


def test_counts_grow_by_a_factor_and_chances_by_their_odds():
    random, new = np.random.default_rng(0), rising(FUTURE)
    counts = rising(PAST) | {"y": random.poisson(20 * np.exp(PAST / 200))}
    found = numbers_in(predict(fit(counts, "y", metric="poissonDeviance", **BY_TIME), new))
    assert found[-1] == pytest.approx(20 * np.exp(449 / 200), rel=0.15)
    steps = PAST.repeat(20)
    chances = rising(steps) | {"y": random.logistic(size=len(steps)) < steps / 100 - 3}
    found = numbers_in(predict(fit(chances, "y", **BY_TIME), new))
    assert found[-1] == pytest.approx(1 / (1 + np.exp(-1.49)), abs=0.1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shape", ["walk", "shift", "ended", "noise"])
def test_what_is_not_steady_is_not_extrapolated(shape, seed):
    level = {
        "walk": np.random.default_rng(seed + 50).normal(size=300).cumsum(),
        "shift": 20.0 * (70 + 40 * seed < PAST),
        "ended": PAST.clip(0, 220) / 5,
        "noise": 0,
    }[shape]
    assert not has_trend(fit(table_of(PAST, level, seed), "y", **BY_TIME))


def test_a_trend_never_goes_against_monotone():
    new = rising(np.arange(450)) | {"promo": [0] * 450}
    found = predict(fit(rising(PAST), "y", monotone={"day": -1}, **BY_TIME), new)
    assert (np.diff(found["predictions"]) <= 0).all()


@pytest.mark.parametrize("kind", ["boosting", "stack"])
def test_explanations_add_up_and_give_the_trend_to_the_date(kind):
    reply = explain(fit(rising(PAST), "y", model=kind, **BY_TIME), rising(FUTURE), rows=[149])
    (row,) = reply["contributions"]
    assert row["base"] + sum(row["features"].values()) == pytest.approx(row["prediction"])
    assert row["features"]["day"] == pytest.approx(30, abs=2)


def test_compare_scores_the_model_that_fit_gives():
    reply = compare(rising(np.arange(375)), "y", models=["boosting"], checks=False, **BY_TIME)
    (model,) = reply["models"]
    assert model["scores"]["test"] < 1.5 and model["scores"]["validation"] < 1.5
    assert all(one["share"] > 0.2 for one in model["importance"])


@pytest.mark.parametrize("keys", [{}, {"model": "tree"} | BY_TIME, {"model": "forest"} | BY_TIME])
def test_a_model_that_cannot_follow_says_so(keys):
    model = fit(rising(PAST), "y", **keys)
    for operation in predict, evaluate:
        warnings = operation(model, rising(FUTURE[:5]))["warnings"]
        assert "end at 2021-10-27, in 5 of 5 rows" in warnings[0]
    assert not predict(model, rising(PAST))["warnings"]


def test_later_dates_without_a_trend_get_no_warning():
    model = fit(rising(PAST, 0), "y", model="forest")
    assert not predict(model, rising(np.arange(300, 1000), 0))["warnings"]


def test_a_forest_may_not_have_terms():
    model = fit(rising(PAST), "y", **BY_TIME)["model"]
    model["kind"] = model["members"][0]["kind"] = "forest"
    with pytest.raises(InvalidRequest, match="terms"):
        predict(model, rising(FUTURE))
