"""The experiments' figures, on a table where they can be worked out by hand."""

from itertools import product
from math import sqrt

import pytest

from trees_service import compare, stability, tune

BY_COLUMN = {"split": {"column": "part"}, "task": "regression"}
LEAF, STUMP, TREE = (
    {"kind": "tree", "name": name, "maxDepth": depth, "minLeaf": 1}
    for name, depth in [("leaf", 0), ("stump", 1), ("tree", 3)]
)


def table(validation=2, test_shift=0):
    """y = 3 × big + small, with every combination equally often in each part."""
    parts = ["train"] * 8 + ["validation"] * validation + ["test"] * 2
    part, small, big, idle = map(list, zip(*product(parts, (0, 1), (0, 1), (0, 1))))
    y = [3 * b + s + test_shift * (p == "test") for p, s, b in zip(part, small, big)]
    return {"part": part, "same": [1] * len(y), "small": small, "big": big, "idle": idle, "y": y}


def compared(*models, **shape):
    return compare(table(**shape), "y", models=models, **BY_COLUMN)


@pytest.mark.parametrize(
    "model",
    [
        TREE,
        {"kind": "forest", "trees": 20, "features": 3, "maxDepth": 3, "minLeaf": 1},
        {"kind": "boosting", "rounds": 5, "rate": 0.5, "maxDepth": 2, "minLeaf": 1},
        {"kind": "stack", "base": [TREE], "fitOn": "train"},
    ],
    ids=lambda model: model["kind"],
)
def test_importance_ranks_features_by_what_shuffling_them_costs(model):
    importance = compared(model)["models"][0]["importance"]
    assert [entry["feature"] for entry in importance] == ["big", "small", "idle"]
    assert [entry["share"] for entry in importance] == pytest.approx([0.75, 0.25, 0], abs=0.03)


def test_the_baseline_is_the_mean_of_the_training_rows_alone():
    assert compared(STUMP, test_shift=10)["baseline"]["prediction"] == pytest.approx(2)


def test_each_model_is_set_against_the_baseline_and_against_the_chosen_one():
    reply = compared(STUMP, TREE)
    stump, tree = reply["models"]
    assert reply["chosen"]["name"] == "tree"
    assert stump["versusBaseline"]["difference"] == pytest.approx(0.5 - sqrt(2.5), abs=1e-4)
    assert stump["versusChosen"]["difference"] == pytest.approx(0.5, abs=1e-4)
    assert tree["versusChosen"] == {
        "difference": 0,
        "gain": 0,
        "p": 1,
        "withinNoise": True,
        "better": False,
    }


def test_a_stack_fitted_on_the_validation_rows_is_not_chosen_on_them():
    reply = compared(STUMP, {"kind": "stack", "base": [TREE], "fitOn": "validation"})
    stump, stack = (model["scores"]["validation"] for model in reply["models"])
    assert stack < stump
    assert reply["chosen"]["name"] == "stump"


def test_two_models_are_correlated_by_their_errors():
    (pair,) = compared(LEAF, STUMP)["errors"]["pairs"]
    assert pair["correlation"] == pytest.approx(sqrt(0.1), abs=1e-4)


def test_the_gap_between_regression_trees_does_not_grow_with_the_rows_it_is_measured_on():
    forest = {"kind": "forest", "trees": 9, "features": 1, "maxDepth": 1, "minLeaf": 1}
    few, many = (
        stability(table(validation), "y", model=forest, seeds=[0], **BY_COLUMN)["members"]
        for validation in (1, 4)
    )
    assert few["disagreement"]["mean"] > 0
    assert many["disagreement"] == pytest.approx(few["disagreement"])


def test_inflation_is_the_validation_score_less_the_test_score():
    tuned = tune(table(test_shift=2), "y", model=TREE, grid={"maxDepth": [1, 3]}, **BY_COLUMN)
    for reply in (tuned, compared(TREE, test_shift=2)):
        assert reply["chosen"]["inflation"] == pytest.approx(-2, abs=1e-4)


def test_the_default_grid_leaves_a_given_setting_alone():
    reply = tune(table(), "y", model={"kind": "tree", "maxDepth": 1}, **BY_COLUMN)
    assert "maxDepth" not in reply["settings"]["grid"]
    assert reply["chosen"]["model"]["maxDepth"] == 1
