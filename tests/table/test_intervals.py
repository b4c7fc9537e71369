"""Prediction intervals, on new rows."""

import numpy as np
import pytest

from benchmarks import intervals
from tests.support import validator
from tests.table.samples import KINDS, RISKS, policies
from trees_service import InvalidRequest, InvalidTable, evaluate, fit, predict


@pytest.mark.parametrize("noise", intervals.NOISES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_90_percent_interval_covers_so_many_at_low_and_high_predictions(kind, noise):
    overall, quarters = intervals.measured(seed=0, rows=3000, noise=noise, kind=kind)
    assert 0.87 <= overall <= 0.93 and min(quarters) >= 0.84


def test_it_is_wider_where_the_target_is_noisier():
    random = np.random.default_rng(0)
    x, is_noisy = random.normal(size=2000), random.random(2000) < 0.5
    table = {"x": x, "noisy": is_noisy, "y": x + random.normal(size=2000) * (1 + 4 * is_noisy)}
    reply = predict(fit(table, "y", model="boosting", interval=0.8), table)
    validator("predict.reply").validate(reply)
    widths = np.subtract(reply["upper"], reply["lower"])
    assert widths[is_noisy].mean() / widths[~is_noisy].mean() == pytest.approx(5, rel=0.25)
    assert reply["interval"] == 0.8


@pytest.mark.parametrize("kind", KINDS)
def test_asking_for_it_changes_no_prediction(kind):
    table = policies()
    plain, fuller = (
        predict(fit(table, "cost", features=RISKS, model=kind, **keys), table)
        for keys in ({}, {"interval": 0.9})
    )
    assert plain["predictions"] == fuller["predictions"] and "lower" not in plain
    assert (np.diff([fuller[key] for key in ("lower", "predictions", "upper")], axis=0) >= 0).all()


def test_evaluate_counts_the_weight_that_it_covers():
    def survey(seed):
        """The heavy rows are the noisy ones, and no feature tells them apart."""
        random = np.random.default_rng(seed)
        x, w = random.normal(size=4000), random.choice([1, 6], 4000)
        return {"x": x, "w": w, "y": x + random.normal(size=4000) * w}

    model, new = fit(survey(0), "y", model="boosting", weights="w", interval=0.9), survey(1)
    said, found = predict(model, new), evaluate(model, new)["interval"]
    is_inside = (said["lower"] <= new["y"]) & (new["y"] <= said["upper"])
    assert found["rows"] == is_inside.sum()
    assert found["coverage"] == pytest.approx(np.average(is_inside, weights=new["w"]))
    assert 0.87 <= found["coverage"] <= 0.93


def test_what_cannot_have_one_is_refused():
    with pytest.raises(InvalidRequest, match="has classes"):
        fit(policies(), "lapsed", interval=0.9)
    with pytest.raises(InvalidTable, match="needs 199 rows"):
        fit(policies(60), "cost", interval=0.99)
