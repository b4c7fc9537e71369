"""A date's weekday, hour and time of year, and the clock on which its times are read."""

from copy import deepcopy
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.support import validator
from tests.table.documented_scorer import score
from tests.table.samples import KINDS
from trees_service import InvalidRequest, compare, explain, fit, predict, tune
from trees_service.sklearn import BoostingRegressor, TreeRegressor
from trees_service.table.core.calendar import parts_offered

STUMP = {"kind": "tree", "maxDepth": 1, "minLeaf": 1}
QUICK = {"kind": "boosting", "rounds": 40}


def moments(count, hours=24, start="2022-01-01"):
    return [datetime.fromisoformat(start) + timedelta(hours=hours * n) for n in range(count)]


def table_of(times, effect, zone=""):
    random = np.random.default_rng(0)
    return {
        "day": [f"{time.isoformat()}{zone}" for time in times],
        "other": random.normal(size=len(times)).round(2).tolist(),
        "y": (np.array([effect(time) for time in times]) + random.normal(size=len(times))).tolist(),
    }


def weekends(count=200):
    return table_of(moments(count), lambda time: 20 * (time.weekday() >= 5))


def mornings(zone=""):
    return table_of(moments(300, hours=1), lambda time: 20 * (time.hour in (7, 8)), zone)


def parts_of(model):
    return [feature["part"] for feature in model["features"] if "part" in feature]


def months(first_day):
    return pd.date_range("2015-01-01", periods=60, freq="MS" if first_day else "ME").tolist()


@pytest.mark.parametrize(
    ("times", "parts"),
    [
        (moments(10), []),
        (moments(24, hours=1), []),
        (moments(72, hours=1), ["hour"]),
        (moments(60, start="2022-01-01 09:30"), ["weekday"]),
        (moments(400), ["weekday", "dayOfMonth"]),
        (moments(730), ["weekday", "dayOfMonth", "month", "dayOfYear"]),
        (moments(120, hours=7 * 24), ["dayOfMonth", "month", "dayOfYear"]),
        (months(True), ["month"]),
        (months(False), ["month"]),
        ([datetime(year, 7, 1) for year in range(1980, 2020)], []),
    ],
)
def test_a_date_offers_the_parts_that_its_cells_have(times, parts):
    days = [(time - datetime(1970, 1, 1)) / timedelta(1) for time in times]
    assert parts_offered(np.array(days)) == parts


def test_a_date_that_is_noise_seldom_keeps_a_part():
    table, kept = table_of(moments(300, hours=61), lambda _: 0), 0
    for seed in range(20):
        table["y"] = np.random.default_rng(seed).normal(size=300)
        kept += len(parts_of(fit(table, "y", model=STUMP)["model"]))
    assert kept <= 8  # of 100


def test_a_small_weekday_effect_is_kept_beside_a_trend_and_a_strong_feature():
    table = table_of(moments(300), lambda time: time.toordinal() / 10 + 2 * (time.weekday() == 4))
    table["other"] = np.random.default_rng(1).integers(0, 5, 300)
    table["y"] += 30 * table["other"]
    assert "weekday" in parts_of(fit(table, "y", model=STUMP)["model"])


@pytest.mark.parametrize("kind", KINDS)
def test_every_model_learns_the_weekday_and_the_manual_describes_it(kind):
    table = weekends()
    table["day"][3] = None
    reply = fit(table, "y", model=kind)
    validator("fit.reply").validate(reply)
    assert all(len(member["splits"]) == 2 for member in reply["members"])
    new = {"day": ["2022-07-22", "2022-07-23", None], "other": [0, 0, 0]}
    found = predict(reply, new)["predictions"]
    assert found[:2] == pytest.approx([0, 20], abs=3)
    assert score(reply["model"], new)["predictions"] == pytest.approx(found)


def test_the_linear_model_takes_hours_as_levels():
    reply = fit(mornings(), "y", model="linear")
    new = {"day": [f"2022-01-09 {hour:02}:59" for hour in (6, 7, 8, 9)], "other": [0] * 4}
    assert predict(reply, new)["predictions"] == pytest.approx([0, 20, 20, 0], abs=2)
    assert "hour of day" in str(reply)


def test_a_holiday_is_the_same_day_in_a_leap_year():
    table = table_of(moments(730), lambda time: 50 * ((time.month, time.day) >= (12, 25)))
    reply = fit(table, "y", model=STUMP)
    new = {"day": ["2024-12-24", "2024-12-25"], "other": [0, 0]}
    assert predict(reply, new)["predictions"] == pytest.approx([0, 50], abs=1)
    assert "time of year of day <= 24 Dec" in str(reply).replace("≤", "<=")


def test_a_rule_names_the_weekday_and_its_days():
    reply = fit(weekends(), "y", model=STUMP)
    split = reply["tree"]["split"]
    assert (split["feature"], split["part"]) == ("day", "weekday")
    assert ["Saturday", "Sunday"] in (split["levels"], split["rightLevels"])
    assert "weekday of day" in str(reply) and "weekday of day" in reply._repr_html_()


def test_importance_and_explanations_count_the_parts_under_the_date():
    table = weekends()
    shares = compare(table, "y", models=[QUICK], checks=False)["models"][0]["importance"]
    assert [one["feature"] for one in shares] == ["day", "other"] and shares[0]["share"] > 0.95

    reply = explain(fit(table, "y", model=QUICK), table)
    validator("explain.reply").validate(reply)
    for row in reply["contributions"]:
        assert list(row["features"]) == ["day", "other"]
        assert row["base"] + sum(row["features"].values()) == pytest.approx(row["prediction"])
    weekday = reply["effects"][0]["parts"][0]
    assert (weekday["part"], weekday["values"][-1]) == ("weekday", "Sunday")
    assert np.ptp(weekday["predictions"]) > 18
    assert "weekday of day" in str(reply) and "in the long run" in reply._repr_html_()


def test_the_time_of_year_is_one_curve_with_the_whole_effect():
    table = table_of(moments(1200), lambda time: 20 * (time.month in (6, 7, 8)))
    parts = explain(fit(table, "y", model=QUICK), table)["effects"][0]["parts"]
    assert parts[0]["part"] == "dayOfYear" and np.ptp(parts[0]["predictions"]) > 18
    assert "month" not in [part["part"] for part in parts]


def test_a_monotone_date_has_no_parts():
    table = weekends()
    model = fit(table, "y", model=QUICK, monotone={"day": 1})["model"]
    assert not parts_of(model)
    assert (np.diff(predict(model, table | {"other": [0] * 200})["predictions"]) >= 0).all()


def test_folds_may_differ_in_their_parts():
    table, split = weekends(700), {"time": "day"}
    assert tune(table, "y", model={"kind": "forest", "trees": 5}, split=split)["tried"] > 1
    assert compare(table, "y", models=[QUICK], split=split)["chosen"]["test"] < 2


@pytest.mark.parametrize(
    "change", [{"name": "other"}, {"kind": "number"}, {"part": "century"}, {"offsets": [10**9]}]
)
def test_a_damaged_part_is_refused(change):
    model = deepcopy(fit(weekends(), "y", model=STUMP)["model"])
    model["features"][2] |= change
    with pytest.raises(InvalidRequest):
        predict(model, weekends())


@pytest.mark.parametrize(("trained", "given"), [("+09:00", ""), ("", "+09:00"), ("Z", "")])
def test_the_same_clock_times_get_the_same_predictions(trained, given):
    model = fit(mornings(trained), "y", model=QUICK)["model"]
    assert model["features"][0]["offsets"] == {"+09:00": [540], "": [], "Z": [0]}[trained]
    own, other = (predict(model, mornings(zone)) for zone in (trained, given))
    assert own == other and own["predictions"][7] > 15 and not own["warnings"]
    assert score(model, mornings(given))["predictions"] == pytest.approx(own["predictions"])


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "+09:00"])
def test_times_from_another_zone_are_converted(zone):
    frame = pd.DataFrame(mornings())
    frame["day"] = pd.to_datetime(frame["day"]).dt.tz_localize(zone)
    model = fit(frame, "y", model=QUICK)["model"]
    in_utc = frame.assign(day=frame["day"].dt.tz_convert("UTC"))
    assert predict(model, in_utc) == predict(model, frame) == predict(model, mornings())
    as_text = mornings() | {"day": in_utc["day"].astype(str).tolist()}
    expected = predict(model, frame)["predictions"]
    assert score(model, as_text)["predictions"] == pytest.approx(expected)


def test_summer_time_keeps_its_clock_and_is_mentioned():
    model = fit(mornings("+01:00"), "y", model=QUICK)["model"]
    reply = predict(model, mornings("+02:00"))
    assert reply["predictions"] == predict(model, mornings())["predictions"]
    assert "UTC+02:00" in reply["warnings"][0]


def test_a_model_without_offsets_reads_utc():
    table = table_of(moments(24, hours=1), lambda time: 20 * (time.hour >= 12))
    model = deepcopy(fit(table, "y", model=STUMP)["model"])
    new = {"day": ["2022-01-01T15:00+09:00"], "other": [0]}
    assert predict(model, new)["predictions"][0] > 15
    del model["features"][0]["offsets"]
    assert predict(model, new)["predictions"][0] < 5


@pytest.mark.parametrize("estimator", [TreeRegressor(), BoostingRegressor(rounds=40)])
def test_an_estimator_has_the_same_parts_and_clock(estimator):
    frame = pd.DataFrame(mornings())
    plain = frame.assign(day=pd.to_datetime(frame["day"]))[["other", "day"]]
    estimator.fit(plain.assign(day=plain["day"].dt.tz_localize("Asia/Tokyo")), frame["y"])
    found = estimator.predict(plain)
    assert found[7] > 15 and estimator.feature_importances_[1] > 0.95
    assert found.tolist() == predict(estimator.model_, frame)["predictions"]
