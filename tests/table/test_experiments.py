"""compare, stability and tune: honest figures, no leaks, and clear refusals."""

import json

import numpy as np
import pytest

from tests.support import serve, validator
from tests.table.samples import QUICK, SUBSCRIBERS, orchard
from trees_service import ServiceError, compare, dispatch, fit, stability, tune

TABLE = orchard(300)
PARTS = {"part": ["train", "train", "train", "Validation", "test"] * 60}
BY_COLUMN = {"split": {"column": "part"}}
SMALL_FOREST = {"kind": "forest", "trees": 5}


@pytest.mark.parametrize(("target", "other"), [("sold", "price"), ("price", "sold")])
@pytest.mark.parametrize("operation", ["compare", "stability", "tune", "fit"])
def test_defaults_are_valid_and_settings_repeat_the_reply(operation, target, other):
    request = {"operation": operation, "table": {"columns": orchard(60)}, "target": target}
    reply = dispatch(request | {"ignore": [other]})
    validator(f"{operation}.reply").validate(reply)
    validator(f"{operation}.request").validate(request | reply["settings"])
    assert dispatch(request | reply["settings"]) == reply


def test_columns_that_cannot_help_are_named():
    random = np.random.default_rng(0)
    table = TABLE | {
        "customer": [f"C{n}" for n in random.permutation(300)],
        "ACCOUNTID": random.permutation(9000)[:300].tolist(),
        "n": list(range(300)),
        "country": ["NZ"] * 300,
        "nothing": [None] * 300,
        "story": [f"it was seen on day {n}" for n in range(300)],
        "hour": [n % 24 for n in range(300)],
        "rooms": ["1", "2", "3+"] * 100,
    }
    table["sold"] = [None, "NA", *table["sold"][2:]]
    data = compare(table, "sold", ignore=["PRICE"], models=QUICK[:1])["data"]
    assert {entry["name"]: entry["reason"][:13] for entry in data["leftOut"]} == {
        "price": "ignored",
        "customer": "an id, or tex",
        "ACCOUNTID": "an id",
        "n": "a row counter",
        "country": "constant",
        "nothing": "empty",
        "story": "free text",
    }
    assert [f["kind"] for f in data["features"]] == ["text", "number", "date", "text", "number"]
    assert (data["droppedRows"], data["positive"], data["rows"]["test"]) == (2, "Yes", 298)
    chosen = compare(table, "sold", features=["n", "weight"], models=QUICK[:1])["data"]
    assert [feature["name"] for feature in chosen["features"]] == ["n", "weight"]


def without_test_figures(reply):
    return [reply["chosen"]["name"], reply["settings"], reply["data"]["leftOut"]] + [
        [model.get(key) for key in ("cost", "weights", "rounds")]
        + [model["scores"].get(part) for part in ("train", "validation", "outOfBag")]
        for model in reply["models"]
    ]


@pytest.mark.parametrize("target", ["sold", "price"])
def test_test_rows_change_no_model_and_no_choice(target):
    other = orchard(300, seed=1) | {"colour": [f"new {n}" for n in range(300)]}
    other["sold"].reverse()
    other["weight"] = [1e9 * n if n % 2 else None for n in range(300)]
    changed = {
        name: [
            new if part == "test" else old
            for old, new, part in zip(cells, other[name], *PARTS.values())
        ]
        for name, cells in TABLE.items()
    }
    first, second = (
        compare(t | PARTS, target, models=QUICK, **BY_COLUMN) for t in (TABLE, changed)
    )
    assert first["models"][1]["metrics"] != second["models"][1]["metrics"]
    assert without_test_figures(first) == without_test_figures(second)
    first, second = (
        tune(t | PARTS, target, model=SMALL_FOREST, **BY_COLUMN) for t in (TABLE, changed)
    )
    assert first["chosen"]["model"] == second["chosen"]["model"]


@pytest.mark.parametrize("classes", [2, 50])
def test_nothing_beats_the_baseline_on_a_random_target(classes):
    claims = 0
    for seed in range(40):
        noise = {"y": np.random.default_rng(seed).integers(0, classes, 300)}
        task = "classification" if classes == 2 else "regression"
        reply = compare(TABLE | noise, "y", task=task, models=QUICK[:3], split={"seed": seed})
        assert reply["verdict"].startswith("Nothing beats") != reply["beatsBaseline"]
        claims += reply["beatsBaseline"]
    assert claims <= 2


def test_the_second_layer_does_not_see_training_predictions():
    noise = {"y": np.random.default_rng(0).integers(0, 2, 300)}
    deep = {"kind": "tree", "maxDepth": 16, "minLeaf": 1}
    models = [
        deep,
        *({"kind": "stack", "fitOn": way, "layerSteps": 400} for way in ("outOfFold", "train")),
    ]
    _, honest, leaky = compare(TABLE | noise, "y", models=models)["models"]
    assert abs(honest["weights"][0]) < 1 < 5 < leaky["weights"][0]
    assert (honest["name"], leaky["name"]) == ("stack", "stack 2")


def test_rows_that_were_never_out_of_bag_are_not_scored():
    (model,) = compare(SUBSCRIBERS, "suspicious", models=[{"kind": "forest", "trees": 1}])["models"]
    assert 0.3 < model["outOfBag"]["coverage"] < 0.45
    right = model["scores"]["outOfBag"] * model["outOfBag"]["rows"]
    assert right == pytest.approx(round(right))


def test_a_rare_class_gets_an_answer_and_a_warning():
    table = {"x": [n * 7 % 40 for n in range(40)], "y": [1, 1] + [0] * 38}
    assert "rare" in compare(table, "y")["data"]["warnings"][0]
    reply = compare(table, "y", split={"test": 0.2})
    validator("compare.reply").validate(reply)
    assert "rare" in reply["data"]["warnings"][0]
    found = reply["models"][0]["metrics"]
    assert found["recall"] is None
    assert found["undefined"]["recall"] == "No test row is positive."


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (SMALL_FOREST, {"trees": [9, 2], "maxDepth": [5, 0, 2], "featuresPer": ["node", "tree"]}),
        ({"kind": "boosting"}, {"rounds": [6, 2], "maxDepth": [1, 3]}),
        ({"kind": "boosting"}, {"maxDepth": [1, 3]}),
        ({"kind": "tree"}, {"maxDepth": [4, 1], "minLeaf": [1, 9], "prune": [False, True]}),
        ({"kind": "tree"}, {"maxLeaves": [4, 9], "maxDepth": [2, 3]}),
    ],
)
def test_a_grid_cell_is_the_model_fitted_alone(model, grid):
    for cell in tune(TABLE, "price", model=model, grid=grid, reveal_test=True)["candidates"]:
        (alone,) = compare(TABLE, "price", models=[model | cell["settings"]])["models"]
        assert (cell["scores"], cell["cost"]) == (alone["scores"], alone["cost"])


def test_stability_for_regression():
    reply = stability(TABLE, "price", seeds=[3], counts=[1, 4], split={"test": 0.2})
    (alone,) = compare(TABLE, "price", models=[{"trees": 4, "seed": 3}], split={"test": 0.2})[
        "models"
    ]
    assert reply["curve"][1]["test"] == {"mean": alone["scores"]["test"], "spread": 0}
    assert reply["members"]["disagreement"]["lowest"] > 0
    assert stability(TABLE, "price", counts=[1])["members"]["disagreement"] is None


@pytest.mark.parametrize("operation", ["compare", "stability", "tune", "fit"])
def test_progress_comes_before_the_reply(operation):
    request = {"operation": operation, "table": {"columns": orchard(40)}, "target": "sold"}
    *messages, reply, quiet = serve([request | {"progress": True, "requestId": 4}, request])
    assert reply == {"requestId": 4, **quiet}
    for message in messages:
        validator("progress.message").validate(message)
    done = [message["progress"]["done"] for message in messages]
    assert done == sorted(set(done))
    assert messages[-1] == {"requestId": 4, "progress": {"done": done[-1], "total": done[-1]}}


def test_one_class_against_the_rest():
    model = fit(TABLE, "colour", positive="RED", model=SMALL_FOREST)["model"]
    assert model["labels"] == ["not red", "red"]


def columns(**cells):
    return {"table": {"columns": cells}, "target": "y"}


@pytest.mark.parametrize(
    ("changes", "code", "path", "words"),
    [
        ({"target": "sould"}, "invalid_table", "/target", 'Did you mean "sold"'),
        (
            {"target": "price", "models": [{"kind": "tree", "criterion": "entropy"}]},
            "invalid_request",
            "/models/0/criterion",
            "for classes",
        ),
        ({"models": [{"maxLeaves": 3}]}, "invalid_request", "/models/0/maxLeaves", "kind tree"),
        ({"metric": "rmse"}, "invalid_request", "/metric", 'Use "logLoss", "accuracy"'),
        (
            {"models": [{"kind": "boosting", "rounds": 3, "folds": 2}]},
            "invalid_request",
            "/models/0/folds",
            "rounds",
        ),
        ({"positive": "maybe"}, "invalid_table", "/positive", '"No", "Yes"'),
        ({"task": "regression"}, "invalid_table", "/table", "not a number"),
        (columns(x=[1, 2], y=["a", "A"]), "invalid_table", "/target", "one class"),
        (columns(x=[1, 2], y=[100.1, 100.1]), "invalid_table", "/target", "constant"),
        (columns(x=[1, 2], y=[0, 1]), "invalid_table", "/table", "Too few rows"),
        (columns(x=[1], y=[0, 1]), "invalid_table", "/table/columns/y", "Ragged"),
        (columns(x=[[1]] * 12, y=[0, 1] * 6), "invalid_table", "/table/columns/x", "list"),
        (columns(x=[1] * 12, y=[0, 1] * 6), "invalid_table", "/table", '"x" is constant'),
        ({"table": {}}, "invalid_request", "/table", '"csv" or "columns"'),
        ({"features": ["sold"]}, "invalid_request", "/features/0", "the target"),
        ({"ignore": ["wieght"]}, "invalid_table", "/ignore/0", '"weight"'),
        (
            {"split": {"column": "colour"}},
            "invalid_table",
            "/table",
            "not train, validation or test",
        ),
        ({"split": {"test": 0.8}}, "invalid_request", "/split", "leave rows"),
        ({"modles": []}, "invalid_request", "/modles", '"models"'),
        ({"models": [{"kind": "svm"}]}, "invalid_request", "/models/0", '"boosting"'),
        (
            {"models": [{"kind": "tree", "depth": 2}]},
            "invalid_request",
            "/models/0/depth",
            '"maxDepth"',
        ),
        ({"models": [{"name": "a"}, {"name": "a"}]}, "invalid_request", "/models/1/name", "Two"),
        (
            {"models": [{"kind": "stack", "base": ["a"]}]},
            "invalid_request",
            "/models/0/base/0",
            '"a"',
        ),
        ({"models": [{"maxDepth": 17}]}, "limit_exceeded", "/models/0/maxDepth", "16"),
        ({"models": [{"trees": 2001}]}, "limit_exceeded", "/models/0/trees", "2,000"),
        ({"maxThresholds": 256}, "limit_exceeded", "/maxThresholds", "255"),
        ({"operation": "tune", "grid": {"tres": [1]}}, "invalid_request", "/grid/tres", '"trees"'),
        ({"operation": "tune", "grid": {"trees": [1, 0]}}, "invalid_request", "/grid/trees/1", "1"),
        (
            {"operation": "tune", "grid": {"seed": list(range(2001))}},
            "limit_exceeded",
            "/grid",
            "2,000",
        ),
        (
            {
                "operation": "tune",
                "model": {"kind": "boosting", "rounds": 2000, "maxDepth": 16, "features": 4},
                "table": {"columns": orchard(5000)},
                "grid": {"l2": list(range(2000))},
            },
            "limit_exceeded",
            "",
            "work",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(changes, code, path, words):
    request = {"operation": "compare", "table": {"columns": TABLE}, "target": "sold"} | changes
    with pytest.raises(ServiceError) as raised:
        dispatch(json.loads(json.dumps(request)))
    assert (raised.value.code, raised.value.path) == (code, path)
    assert words in raised.value.message
