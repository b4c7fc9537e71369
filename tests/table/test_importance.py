"""Which columns are shuffled together, and the ends of an effect of many levels."""

import numpy as np
import pytest

from tests.support import validator
from trees_service import compare, explain, fit

ROWS = 600


def sets_in(table):
    table = table | {"y": np.random.default_rng(1).normal(size=len(next(iter(table.values()))))}
    reply = compare(table, "y", models=[{"kind": "tree", "maxDepth": 2}], checks=False)
    shares = reply["models"][0]["importance"]
    return sorted(one["columns"] for one in shares if len(one["columns"]) > 1)


def test_a_height_in_two_units_leads_in_every_model():
    height, weaker, noise = np.random.default_rng(0).normal(size=(3, ROWS))
    cm = (170 + 10 * height).round(1)
    table = {"cm": cm, "inch": (cm / 2.54).round(2), "b": weaker}
    reply = compare(table | {"y": height + 0.8 * weaker + 0.3 * noise}, "y", checks=False)
    validator("compare.reply").validate(reply)
    for model in reply["models"]:
        first, second = model["importance"]
        assert (first["feature"], first["columns"]) == ("cm + inch", ["cm", "inch"])
        assert second["columns"] == ["b"]
    assert "cm + inch" in str(reply) and "cm + inch" in reply._repr_html_()


def test_a_code_stands_in_for_its_name_and_a_falling_curve_for_its_number():
    random = np.random.default_rng(0)
    code, size = random.integers(0, 8, ROWS), random.uniform(1, 9, ROWS)
    name = np.array(list("dhagcfbe"))[code]
    table = {"code": code, "name": name, "size": size, "inverse": 1 / size}
    assert sets_in(table) == [["code", "name"], ["inverse", "size"]]


def test_a_column_of_weekdays_stands_in_for_a_date_that_keeps_its_own():
    steps = np.arange(40_000) % 700
    days, weekdays = np.datetime64("2024-01-01") + steps, np.array(list("mtwhfsu"))[steps % 7]
    assert sets_in({"a": days, "b": weekdays}) == [["a", "b"]]


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_are_merely_related_stay_apart(seed):
    random = np.random.default_rng(seed)
    x, noise = random.normal(size=(2, ROWS))
    town, is_asked = random.integers(0, 40, ROWS), random.random(ROWS) < 0.1
    table = {
        "x": x,
        "near": x + 0.35 * noise,
        "town": [f"t{n}" for n in town],
        "country": [f"c{n % 4}" for n in town],
        "rare": np.arange(ROWS) == 5,
        "rare too": np.arange(ROWS) == 5,
        "asked": np.where(is_asked, random.normal(size=ROWS), np.nan),
        "asked too": np.where(is_asked, random.normal(size=ROWS), np.nan),
    }
    assert sets_in(table) == []


def test_the_lowest_and_highest_levels_are_those_of_all():
    # Most levels that stand out are high, so the lowest is among neither those nor the commonest.
    means = np.array([0.0] * 20 + [-3.0] + list(range(10, 22)))
    levels = np.concatenate([np.arange(33).repeat(10), np.arange(4).repeat(10)])
    table = {"shop": [f"s{n}" for n in levels], "y": means[levels] + 0.5}
    model = fit(table, "y", model={"kind": "linear", "l2": 0.001})
    reply = explain(model, table)
    assert len(reply["effects"][0]["values"]) == 12
    assert "at s20" in str(reply) and "at s32" in str(reply)
