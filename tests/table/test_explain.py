import json
from itertools import combinations
from math import comb, log

import numpy as np
import pytest

import trees_service
from tests.support import FIXTURES, answer, validator
from tests.table.samples import KINDS, QUICK, RISKS, numbers_in, orchard, policies
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import PredictRequest
from trees_service.table.core.model.loading import loaded
from trees_service.table.ingest import new_rows
from trees_service.table.ingest.reading.source import open_cells
from trees_service.table.workers import Workers

FRUIT = orchard(200)
FRUIT["grade"] = np.digitize(FRUIT["price"], [14, 19]).astype(str).tolist()
FEATURES = ["weight", "colour", "picked"]


def fitted(target, model):
    return trees_service.fit(FRUIT, target, features=FEATURES, model=model)["model"]


def expected_value(trees, bins, known, at=0):
    """Of one tree, where an unknown feature follows both sides by their rows."""
    node = trees.nodes[at]
    if node["left"] == at:
        return trees.values[at]
    if node["feature"] in known:
        side = trees.sides[node["rule"] + bins[node["feature"]]]
        return expected_value(trees, bins, known, node["left"] + side)
    children = node["left"], node["left"] + 1
    shares = [float(trees.nodes[child]["weight"]) / float(node["weight"]) for child in children]
    return sum(s * expected_value(trees, bins, known, c) for s, c in zip(shares, children))


def brute_force(trees, bins):
    def worth(known):
        return sum(expected_value(trees.span(n, n + 1), bins, known) for n in range(trees.size))

    count = len(bins)
    return [
        sum(
            (worth({*some, feature}) - worth(set(some))) / count / comb(count - 1, size)
            for size in range(count)
            for some in combinations(set(range(count)) - {feature}, size)
        )
        for feature in range(count)
    ]


@pytest.mark.parametrize("target", ["price", "sold", "grade"])
@pytest.mark.parametrize(
    "model", ["tree:maxDepth=7,minLeaf=1", "forest:trees=3", "boosting:rounds=4"]
)
def test_amounts_are_the_shapley_values(target, model):
    request = {"model": fitted(target, model), "table": {"columns": FRUIT}}
    asked, rows = parse(PredictRequest, request), [0, 5, 7, 130, 199]
    predictor = loaded(asked.model)
    ensemble = predictor.model
    with Workers(1) as workers:
        bins = new_rows.read_rows(predictor, open_cells(asked), workers).encoded.bins
    reply = answer({"operation": "explain", **request, "rows": [*range(200)], "effects": 0})
    divisor = 1 if ensemble.kind == "boosting" else ensemble.trees.size
    for record in (reply["contributions"][row] for row in rows):
        output = reply["classes"].index(record["prediction"]) if target == "grade" else 0
        right = [
            amounts[output] / divisor
            for amounts in brute_force(ensemble.trees, bins[:, record["row"]])
        ]
        assert list(record["features"].values()) == pytest.approx(right, abs=1e-9)


@pytest.mark.parametrize("target", ["price", "sold", "grade"])
@pytest.mark.parametrize("model", QUICK, ids=lambda model: model["kind"])
def test_amounts_add_up_to_what_predict_says(target, model):
    model = fitted(target, model)
    reply, said = trees_service.explain(model, FRUIT), trees_service.predict(model, FRUIT)
    validator("explain.reply").validate(reply)
    assert [record["prediction"] for record in reply["contributions"]] == said["predictions"][:10]
    assert reply["exact"] == (model["kind"] != "stack" or target == "price")
    for record in reply["contributions"]:
        assert record["base"] + sum(record["features"].values()) == pytest.approx(record["output"])
        chance = record["probability"]
        if reply["scale"] == "logOdds":
            assert record["output"] == pytest.approx(log(chance / (1 - chance)))
        elif reply["scale"] != "softmaxScore":
            assert record["output"] == pytest.approx(
                record["prediction"] if chance is None else chance, abs=1e-6
            )
    assert reply["contributions"][5]["cells"]["weight"] is None


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("target", "keys"),
    [
        ("claims", {"exposure": "years", "weights": "copies"}),
        ("cost", {"metric": "mae", "monotone": {"power": 1}, "interval": 0.9}),
        ("cost", {"metric": "poissonDeviance"}),
        ("lapsed", {"weights": "years", "monotone": {"age": 1}}),
    ],
    ids=str,
)
def test_amounts_add_up_whatever_the_model_was_told(target, keys, kind):
    table = policies()
    model = trees_service.fit(table, target, features=RISKS, model=kind, **keys)
    reply = trees_service.explain(model, table, rows=range(40))
    validator("explain.reply").validate(reply)
    undone = {"log": np.exp, "logOdds": lambda x: 1 / (1 + np.exp(-x))}.get(reply["scale"], float)
    sums = [one["base"] + sum(one["features"].values()) for one in reply["contributions"]]
    said = numbers_in(trees_service.predict(model, table))[:40]
    assert list(map(undone, sums)) == pytest.approx(said, abs=1e-9)


@pytest.mark.parametrize("kind", ["tree", "linear"])
def test_the_base_is_the_weighted_mean_prediction(kind):
    table = policies()
    table["w"] = np.exp(table["power"])
    model = trees_service.fit(table, "cost", features=RISKS, model=kind, weights="w")
    mean = np.average(numbers_in(trees_service.predict(model, table)), weights=table["w"])
    assert trees_service.explain(model, table)["contributions"][0]["base"] == pytest.approx(mean)


def test_an_effect_is_the_mean_prediction_at_each_value():
    model = fitted("price", "boosting:rounds=30")
    effects = trees_service.explain(model, FRUIT)["effects"]
    assert [effect["feature"] for effect in effects] == ["weight", "colour", "picked"]
    for effect in effects:
        tried = [*zip(effect.get("dates", effect["values"]), effect["predictions"])][::2]
        tried += [(None, effect["missing"])] if "missing" in effect else []
        for value, mean in tried:
            said = trees_service.predict(model, FRUIT | {effect["feature"]: [value] * 200})
            assert np.mean(said["predictions"]) == pytest.approx(mean)


@pytest.mark.parametrize("path", sorted((FIXTURES / "models").glob("*.json")), ids=lambda p: p.stem)
def test_format_1_is_explained_against_the_table(path):
    stored = json.loads(path.read_bytes())
    request = {
        "operation": "explain",
        "model": stored["model"],
        "table": {"columns": stored["table"]},
    }
    reply = answer(request)
    assert "stand in" in reply["warnings"][-1] and reply["effects"]
    first = reply["contributions"][0]
    if reply["scale"] in ("target", "probability"):
        assert first["output"] == pytest.approx(
            first["prediction"] if first["probability"] is None else first["probability"]
        )


def test_a_row_past_the_end_is_named():
    request = {"operation": "explain", "model": fitted("sold", "tree"), "table": {"columns": FRUIT}}
    assert answer(request | {"rows": [0, 200]})["path"] == "/rows/1"


def test_an_effect_shows_the_one_rare_level_that_matters():
    levels = [f"L{n % 20 if n % 3 else n % 12}" for n in range(600)]
    table = {
        "c": levels,
        "y": [100.5 * (level == "L15") + n % 7 / 9 for n, level in enumerate(levels)],
    }
    reply = trees_service.explain(trees_service.fit(table, "y", model="tree"), table)
    assert "L15" in reply["effects"][0]["values"] and " at L15" in str(reply)
