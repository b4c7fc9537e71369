"""fit and predict, and the stored format that every later release must open."""

import json
from bisect import bisect_right
from copy import deepcopy

import numpy as np
import pytest

from tests.support import FIXTURES, validator
from tests.table.samples import QUICK, orchard
from trees_service import InvalidRequest, InvalidTable, LimitExceeded, compare, fit, predict

STORED = sorted((FIXTURES / "models").glob("*.json"))
EXACT_TREE = {"kind": "tree", "minLeaf": 1}


def test_there_is_a_stored_model_of_each_kind_and_task():
    models = [json.loads(path.read_bytes())["model"] for path in STORED]
    assert len({(model["kind"], model["task"]) for model in models}) == 8


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_models_still_predict(path):
    stored = json.loads(path.read_bytes())
    reply = predict(stored["model"], stored["table"])
    validator("predict.reply").validate(reply)
    if stored["probabilities"]:
        assert reply["predictions"] == stored["predictions"]
    numbers = "probabilities" if stored["probabilities"] else "predictions"
    assert reply[numbers] == pytest.approx(stored[numbers], rel=1e-12)


def test_the_documented_walk_gives_the_predictions():
    table = orchard()
    model = fit(table, "price", features=["weight", "colour"], model=EXACT_TREE)["model"]
    (tree,) = model["members"][0]["trees"]

    def walk(row, node=0):
        if tree["left"][node] < 0:
            return tree["value"][node]
        feature, cut = model["features"][tree["feature"][node]], tree["cut"][node]
        cell = table[feature["name"]][row]
        if cell is None:
            left = tree["missingLeft"][node]
        elif feature["kind"] == "text":
            left = feature["levels"].index(cell) == cut
        else:
            left = bisect_right(feature["thresholds"], cell) <= cut
        return walk(row, tree["left"][node] + (not left))

    assert predict(model, table)["predictions"] == [walk(row) for row in range(150)]


@pytest.mark.parametrize("target", ["sold", "price"])
@pytest.mark.parametrize("spec", [*QUICK[:3], {"kind": "stack", "base": QUICK[:3]}])
def test_a_fitted_model_is_the_compared_one(spec, target):
    table = orchard(200)
    parts = {"part": ["train"] * 120 + ["validation"] * 30 + ["test"] * 50}
    (compared,) = compare(table | parts, target, split={"column": "part"}, models=[spec])["models"]
    model = fit({name: cells[:120] for name, cells in table.items()}, target, model=spec)["model"]
    guesses, truth = np.array(predict(model, table)["predictions"][150:]), table[target][150:]
    score = (
        np.mean(guesses == truth) if target == "sold" else np.mean((guesses - truth) ** 2) ** 0.5
    )
    assert score == pytest.approx(compared["scores"]["test"])


@pytest.mark.parametrize(
    ("x", "y", "settings"),
    [
        ([1700000001, 1700000002, 1700000004, 1700000007] * 2, [0, 0, 1, 1] * 2, {}),
        ([1, 1, 3, 3], [1e-9, 1e-9, 3e-9, 3e-9], {"task": "regression"}),
        ([1, 1, 3, 3, 9], [1, 1, 3, 3, 1e9], {}),
        ([1, 1, 2, 3, None, None], [5, 5, 0, 0, 5, 5], {"model": EXACT_TREE | {"maxDepth": 1}}),
        ([1, 1, 2, 3, None, None], [0, 0, 5, 5, 5, 5], {"model": EXACT_TREE | {"maxDepth": 1}}),
        (
            ["a", "b", "c", None],
            [True, False, False, True],
            {"model": EXACT_TREE | {"maxDepth": 1}},
        ),
    ],
    ids=[
        "close values",
        "tiny targets",
        "an outlier",
        "missing left",
        "missing right",
        "missing text",
    ],
)
def test_every_row_is_predicted_right(x, y, settings):
    model = fit({"x": x, "y": y}, "y", **{"model": EXACT_TREE} | settings)
    assert predict(model, {"x": x})["predictions"] == pytest.approx(y, rel=1e-12, abs=0)


def test_an_unseen_level_is_reported_and_independent_of_its_batch():
    model = fit({"c": ["red", "blue"] * 4, "y": ["p", "q"] * 4}, "y", model=EXACT_TREE)
    alone, batch = predict(model, {"c": ["green"]}), predict(model, {"C": ["Red", "green", "blue"]})
    assert alone["unseenLevels"] == [{"column": "c", "rows": 1, "examples": ["green"]}]
    assert batch["predictions"] == ["p", *alone["predictions"], "q"]


def test_predict_names_a_missing_column_or_a_stray_word():
    model = fit(orchard(), "price", features=["weight"], model=EXACT_TREE)
    with pytest.raises(InvalidTable, match='no column "weight"'):
        predict(model, {"mass": [1]})
    with pytest.raises(InvalidTable, match='row 2, holds "heavy"'):
        predict(model, {"weight": [1, "heavy"]})
    assert predict(model, {"weight": []})["predictions"] == []


def test_a_model_too_large_to_keep_is_refused():
    table = {"x": np.arange(9000) % 97, "y": np.arange(9000) % 2}
    with pytest.raises(LimitExceeded, match="nodes"):
        fit(table, "y", model={"trees": 2000, "minLeaf": 1})


TREE = ("members", 0, "trees", 0)
SOUND = fit(orchard(), "sold", ignore=["price"], model=EXACT_TREE)["model"]


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (("format",), 2, "Unknown model format"),
        ((*TREE, "left", 1), 0, "cycle"),
        ((*TREE, "left", 0), 9999, "outside its tree"),
        ((*TREE, "left", 1), 2, "one parent"),
        ((*TREE, "feature", 0), 3, "feature's index"),
        ((*TREE, "cut", 0), 200, "cut's index"),
        ((*TREE, "missingLeft", 0), 2, "0 or 1"),
        ((*TREE, "value", 0), None, "number"),
        ((*TREE, "value"), [0], "differ in length"),
        (("features", 0, "thresholds", 0), 1e9, "ascend"),
        (("labels",), ["a"], "two labels"),
        (("kind",), "stack", "layer"),
    ],
)
def test_a_damaged_model_is_refused(place, value, words):
    holder = model = deepcopy(SOUND)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = value
    with pytest.raises(InvalidRequest, match=words) as raised:
        predict(model, orchard(3))
    assert raised.value.path.startswith("/model/")


@pytest.mark.parametrize(
    "model", [EXACT_TREE, {"kind": "boosting", "minLeaf": 1, "l2": 0, "rate": 1}]
)
def test_one_outlier_does_not_drown_the_other_rows(model):
    x = np.arange(40_000) % 2
    table = {"x": x, "z": np.arange(40_000) == 0, "y": np.append(99_999_999_999, x[1:])}
    predictions = predict(fit(table, "y", model=model), {"x": [0, 1], "z": [False] * 2})[
        "predictions"
    ]
    assert predictions == pytest.approx([0, 1], abs=1e-3)
