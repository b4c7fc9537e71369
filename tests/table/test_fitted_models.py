"""fit and predict, and the stored format that every later release must open."""

import json
from base64 import b64decode, b64encode
from collections import Counter
from copy import deepcopy

import numpy as np
import pytest

from tests.support import FIXTURES, serve, validator
from tests.table.documented_scorer import score
from tests.table.samples import KINDS, QUICK, RISKS, orchard, policies
from trees_service import (
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    compare,
    fit,
    predict,
    service,
)
from trees_service.protocol import codec, limits

STORED = sorted((FIXTURES / "models").rglob("*.json"))
EXACT_TREE = {"kind": "tree", "minLeaf": 1, "prune": False}
TYPES = {"left": "<i4", "feature": "<u2", "cut": "<i4", "missingLeft": "u1", "rows": "<u4"}
TYPES |= {"gain": "<f8", "value": "<f8", "levelSets": "u1"}


def array_in(model, key):
    return np.frombuffer(b64decode(model["members"][0]["nodes"][key]), TYPES[key])


def test_there_is_a_stored_model_of_each_kind_and_task():
    models = [json.loads(path.read_bytes())["model"] for path in STORED]
    kinds = Counter((model["format"], len(model["labels"])) for model in models)
    older = dict.fromkeys([(1, 0), (1, 2), (2, 0), (2, 2), (2, 3)], 4)
    assert kinds == older | {(3, 0): 14, (3, 2): 6, (3, 3): 5}


def assert_same_answers(reply, expected):
    if expected["probabilities"]:
        assert reply["predictions"] == expected["predictions"]
    numbers = "probabilities" if expected["probabilities"] else "predictions"
    for key in {numbers} | (expected.keys() & {"lower", "upper"}):
        assert np.array(reply[key]) == pytest.approx(np.array(expected[key]), rel=1e-12)


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_stored_models_still_predict_as_the_manual_says(path):
    stored = json.loads(path.read_bytes())
    reply = predict(stored["model"], stored["table"])
    validator("predict.reply").validate(reply)
    assert_same_answers(reply, stored)
    columns = stored["table"].get("columns", stored["table"])
    assert_same_answers(score(stored["model"], columns), reply)


@pytest.mark.parametrize("kind", KINDS)
def test_the_manual_describes_what_fit_writes_today(kind):
    keys = {"exposure": "years", "weights": "copies", "interval": 0.8, "monotone": {"power": 1}}
    model = fit(policies(150), "claims", features=RISKS, model=kind, **keys)["model"]
    new = {name: cells.tolist() for name, cells in policies(20, seed=1).items()}
    assert_same_answers(score(model, new), predict(model, new))


def test_a_model_describes_its_training_rows():
    table = orchard()
    model = fit(table, "price", features=["weight", "colour"], model=EXACT_TREE)["model"]
    tree = {key: array_in(model, key).tolist() for key in TYPES}
    assert tree["rows"][0] == 150 and set(tree["feature"]) == {0, 1}
    assert tree["value"][0] == pytest.approx(np.mean(table["price"]))
    weight = [cell for cell in table["weight"] if cell is not None]
    assert model["features"][0]["range"] == [min(weight), max(weight)]
    assert model["features"][0]["missingShare"] == pytest.approx(1 - len(weight) / 150)


@pytest.mark.parametrize("target", ["sold", "price", "colour"])
@pytest.mark.parametrize(
    "spec", [*QUICK[:3], {"kind": "stack", "base": QUICK[:3]}, {"kind": "stack"}]
)
def test_a_fitted_model_is_the_compared_one(spec, target):
    table = orchard(200)
    table["colour"] = [cell or "red" for cell in table["colour"]]
    parts = {"part": ["train"] * 120 + ["validation"] * 30 + ["test"] * 50}
    (compared,) = compare(table | parts, target, split={"column": "part"}, models=[spec])["models"]
    model = fit({name: cells[:120] for name, cells in table.items()}, target, model=spec)["model"]
    guesses, truth = np.array(predict(model, table)["predictions"][150:]), table[target][150:]
    score = (
        np.mean(guesses == truth) if target != "price" else np.mean((guesses - truth) ** 2) ** 0.5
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


def noisy(rows):
    return dict(zip("abcy", np.random.default_rng(0).random((4, rows)).round(3).tolist()))


def test_a_model_too_large_to_keep_is_refused():
    with pytest.raises(LimitExceeded, match="bytes of trees"):
        fit(noisy(20_000), "y", model={"trees": 2000, "minLeaf": 1})


def test_the_loop_refuses_at_the_start_a_model_that_could_not_come_back():
    request = {"operation": "fit", "table": {"columns": noisy(3000)}, "target": "y"}
    large, modest = ({"model": {"trees": trees}, "progress": trees > 500} for trees in (900, 300))
    refusal, fitted = serve([request | large, request | modest])
    assert (refusal["code"], "sent back" in refusal["error"]) == ("limit_exceeded", True)
    (reply,) = serve(
        [{"operation": "predict", "model": fitted["model"], "table": request["table"]}]
    )
    assert len(reply["predictions"]) == 3000


TREE = ("members", 0, "trees", 0)
FORMAT_1 = json.loads((FIXTURES / "models" / "tree-classification.json").read_bytes())["model"]
CURRENT = fit(orchard(), "sold", ignore=["price"], model=EXACT_TREE)["model"]
TEXT_NODE = int(
    np.flatnonzero((array_in(CURRENT, "feature") == 0) & (array_in(CURRENT, "left") > 0))[0]
)


def assert_refused(model, place, value, words):
    holder = model = deepcopy(model)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = value
    with pytest.raises(InvalidRequest, match=words) as raised:
        predict(model, orchard(3))
    assert raised.value.path.startswith("/model/")


@pytest.mark.parametrize(
    ("key", "node", "value", "words"),
    [
        ("left", 1, 0, "cycle"),
        ("left", 0, 2**31 - 1, "outside its tree"),
        ("left", 0, -1, "one parent"),
        ("feature", -1, 3, "feature's index"),
        ("cut", 0, 256, "cut's index"),
        ("cut", 0, -2, "cut's index"),
        ("cut", TEXT_NODE, 2**31 - 1, "cut's index"),
        ("cut", TEXT_NODE, -1, "cut's index"),
        ("missingLeft", 0, 2, "0 or 1"),
        ("value", -1, np.nan, "not a number"),
        ("value", -1, 7, "class shares"),
        ("gain", 0, np.inf, "not a number"),
    ],
)
def test_a_damaged_node_is_refused(key, node, value, words):
    array = array_in(CURRENT, key).copy()
    array[node] = value
    assert_refused(CURRENT, ("members", 0, "nodes", key), b64encode(array).decode(), words)


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (("members", 0, "nodes", "left"), "not base64!", "base64"),
        (("members", 0, "nodes", "value"), "AAAAAAAAAAA=", "length"),
        (("members", 0, "nodes", "levelSets"), "", "cut's index"),
        (("members", 0, "trees"), [3], "length"),
        (("members", 0, "start"), [], "each output"),
        (("labels",), ["a", "b", "c"], "each output"),
        (("features", 0, "levels"), ["red", "red"], "differ"),
    ],
)
def test_a_damaged_model_is_refused(place, value, words):
    assert_refused(CURRENT, place, value, words)


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (("format",), 4, "Unknown model format"),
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
def test_a_damaged_model_of_format_1_is_refused(place, value, words):
    assert_refused(FORMAT_1, place, value, words)


@pytest.mark.parametrize(
    "model", [EXACT_TREE, {"kind": "boosting", "rounds": 120, "minLeaf": 1, "l2": 0, "rate": 1}]
)
def test_one_outlier_does_not_drown_the_other_rows(model):
    x = np.arange(40_000) % 2
    table = {"x": x, "z": np.arange(40_000) == 0, "y": np.append(99_999_999_999, x[1:])}
    predictions = predict(
        fit(table, "y", task="regression", model=model), {"x": [0, 1], "z": [False] * 2}
    )["predictions"]
    assert predictions == pytest.approx([0, 1], abs=1e-3)


def test_a_frame_may_refuse_a_model_but_never_changes_one(monkeypatch):
    table = noisy(6000) | {"y": np.sin(9 * np.array(noisy(6000)["a"])).tolist()}
    request = {"operation": "fit", "table": {"columns": table}, "target": "y"}
    request["model"] = {"kind": "boosting", "rate": 0.02, "folds": 1}
    free = service.dispatch(request)
    size = len(codec.encode(free["model"]))
    monkeypatch.setattr(limits, "TABLE_REPLY_MODEL_BYTES", size)
    assert service.answer(request, size=1)[0] == free
    monkeypatch.setattr(limits, "TABLE_REPLY_MODEL_BYTES", size - 1)
    with pytest.raises(LimitExceeded, match="could not be sent back"):
        service.answer(request, size=1)
    assert service.dispatch(request) == free


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "boosting", "rate": 1e-310},
        {"kind": "stack", "folds": 2, "base": [{"kind": "boosting", "folds": 1}]},
    ],
)
def test_extreme_settings_on_three_rows(model):
    table = {"x": [1, 2, 4], "y": [1.5, 2.5, 7]}
    assert np.isfinite(predict(fit(table, "y", model=model), table)["predictions"]).all()
