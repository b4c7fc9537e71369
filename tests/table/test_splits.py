"""How rows are divided into train, validation and test."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.table.samples import orchard
from trees_service import (
    LimitExceeded,
    ServiceError,
    compare,
    dispatch,
    fit,
    predict,
    stability,
    tune,
)
from trees_service.protocol import limits
from trees_service.table.core.folds import Dependence, dealt_folds

TABLE = {"x": [n % 7 for n in range(200)], "y": [1] * 40 + [0] * 160}
KINDS = "tree", "forest", "boosting", "linear", "stack"
STUMP = {"kind": "tree", "maxDepth": 1, "minLeaf": 1}


def negative_shares(**split):
    """In each part. The baseline always says 0, so they are its accuracies."""
    scores = compare(TABLE, "y", models=[STUMP], split=split | {"test": 0.2})["baseline"]["scores"]
    return scores["train"], scores["validation"], scores["test"]


def test_each_part_keeps_the_shares_of_the_classes_whatever_the_seed():
    assert {negative_shares(seed=seed) for seed in range(10)} == {(0.8, 0.8, 0.8)}


def test_a_plain_shuffle_leaves_the_shares_to_the_seed():
    assert len({negative_shares(seed=seed, stratify=False) for seed in range(10)}) > 1


def test_each_part_gets_the_rows_asked_for():
    reply = compare(TABLE, "y", models=[STUMP], split={"validation": 0.1, "test": 0.3})
    assert reply["data"]["rows"] == {"train": 120, "validation": 20, "test": 60}


@pytest.mark.parametrize(
    ("rows", "split", "folds"),
    [(60, {}, 5), (200, {"seed": 3}, 10), (200, {"folds": 3}, 3), (20_000, {}, None)],
)
def test_a_table_is_cross_validated_unless_it_is_large(rows, split, folds):
    table = {"x": np.arange(rows) % 7, "y": np.arange(rows) % 3 == 0}
    data = compare(table, "y", models=[STUMP], split=split)["data"]
    assert (data.get("folds"), data["rows"]["test"]) == (folds, rows if folds else rows // 5)


def test_a_large_table_with_a_rare_class_is_cross_validated():
    table = {"x": np.arange(20_000) % 7, "y": np.arange(20_000) % 100 == 0}
    assert compare(table, "y", models=[STUMP])["data"]["folds"] == 5


def test_folds_that_would_pass_a_limit_give_way_unless_asked_for(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_WORK", 20_000)
    assert compare(TABLE, "y", models=[STUMP])["settings"]["split"]["test"] == 0.2
    with pytest.raises(LimitExceeded):
        compare(TABLE, "y", models=[STUMP], split={"folds": 10})


KEYS = st.lists(st.integers(0, 12), min_size=2, max_size=60).map(np.array)


@given(KEYS, st.integers(2, 7), st.sampled_from(["group", "time", None]))
def test_folds_keep_groups_whole_and_train_on_the_past(keys, count, kind):
    assume(np.ptp(keys))
    folds = dealt_folds(np.arange(len(keys)) % 2, count, kind and Dependence(kind, "", keys))
    held = np.concatenate([fold.held for fold in folds])
    assert len(folds) <= count and len(set(held)) == len(held)
    assert kind == "time" or len(held) == len(keys)
    for train, held in folds:
        assert len(train) and len(held) and not set(train) & set(held)
        assert kind != "group" or not set(keys[train]) & set(keys[held])
        assert kind != "time" or keys[train].max() < keys[held].min()


@pytest.mark.parametrize("split", [{}, {"folds": 3}, {"validation": 0.3}])
@pytest.mark.parametrize("operation", [compare, tune])
def test_inner_folds_keep_groups_together(operation, split):
    """Rows that were dealt singly would have a twin to learn from, and validate without error."""
    random, who = np.random.default_rng(0), np.arange(600) // 6
    table = {"who": who, "x": random.random(100)[who], "y": random.normal(size=100)[who]}
    reply = operation(table, "y", split=split | {"group": "who"})
    assert [feature["name"] for feature in reply["data"]["features"]] == ["x"]
    for model in reply.get("models") or reply["candidates"]:
        assert model["scores"]["validation"] > 0.7


@pytest.mark.parametrize("split", [{}, {"folds": 3}, {"validation": 0.3}])
def test_inner_folds_train_on_the_past(split):
    """Between its neighbours a row would be predicted to within a step."""
    # Boosting would carry on a trend in the time column itself.
    table = {"year": np.arange(600), "x": np.arange(600) / 7, "y": np.arange(600) * 1.0}
    for model in compare(table, "y", ignore="year", split=split | {"time": "year"})["models"][:3]:
        assert min(model["scores"]["validation"], model["scores"]["test"]) > 10


def test_boosting_in_time_order_learns_from_the_latest_rows():
    table = {"year": np.arange(600), "y": np.arange(600) * 1.0}
    model = fit(table, "y", model={"kind": "boosting"}, split={"time": "year"})
    assert predict(model, {"year": [599]})["predictions"][0] > 590


@pytest.mark.parametrize("split", [{}, {"group": "picked"}, {"time": "picked", "folds": 2}])
@pytest.mark.parametrize("target", ["price", "sold"])
def test_a_test_rows_target_changes_nothing_for_that_row(target, split):
    """Given the folds, which stratifying deals by class."""

    def first_fold(columns):
        keys = {"table": {"columns": columns}, "split": split | {"stratify": False}}
        keys |= {"operation": "compare", "target": target, "features": ["weight", "colour"]}
        reply = dispatch(keys | {"outOfFold": True})
        tested = reply["outOfFold"]
        rows = [row for row, fold in enumerate(tested["folds"]) if fold == 0]
        said = tested["probabilities"] or tested["predictions"]
        alone = [
            dispatch(keys | {"outOfFold": True, "models": [{"kind": kind}], "checks": False})[
                "outOfFold"
            ]
            for kind in KINDS
        ]
        outputs = [
            [(one["probabilities"] or one["predictions"])[row] for row in rows]
            for one in [tested, *alone]
        ]
        details = [
            [model.get(key) for key in ("cost", "rounds", "weights", "bias")]
            for model in reply["models"]
        ]
        return rows, (outputs, details, reply["chosen"]["byFold"][0]), said

    table = orchard(90)
    rows, before, overall = first_fold(table)
    for row in rows:
        table[target][row] = "Yes" if target == "sold" else 1000.0 + row
    _, after, changed = first_fold(table)
    assert before == after and overall != changed


def test_the_test_score_is_that_of_choosing_within_each_fold():
    """With 200 candidates on noise, the best of all would look well above chance."""
    random = np.random.default_rng(0)
    table = {"x": random.random(200), "z": random.random(200), "y": np.arange(200) % 2}
    keys = {"model": {"trees": 1}, "grid": {"seed": list(range(200))}, "metric": "accuracy"}
    reply = tune(table, "y", split={"folds": 2}, reveal_test=True, **keys)
    own = [candidate["scores"]["test"] for candidate in reply["candidates"]]
    assert len(set(reply["chosen"]["byFold"])) == 2
    assert reply["chosen"]["scores"]["test"] < max(own) - 0.03


@pytest.mark.parametrize(
    ("split", "path", "words"),
    [
        ({"folds": 3, "test": 0.2}, "/split/folds", "cannot go with a share"),
        ({"group": "colour", "time": "picked"}, "/split", "not both"),
        ({"group": "sold"}, "/split/group", "The target cannot"),
        ({"group": "color"}, "/split/group", 'Did you mean "colour"'),
        ({"time": "colour"}, "/split/time", "needs dates or numbers"),
        ({"time": "weight"}, "/table", "row 6, holds nothing"),
    ],
)
def test_a_split_that_cannot_be_made_is_named(split, path, words):
    with pytest.raises(ServiceError, match=words) as raised:
        compare(orchard(), "sold", split=split)
    assert raised.value.path == path


@pytest.mark.parametrize(
    ("operation", "split"), [(stability, {"folds": 3}), (compare, {"test": 0.2})]
)
def test_one_giant_group_is_named_as_the_cause(operation, split):
    table = {"x": range(30), "who": ["a"] * 28 + ["b", "c"], "y": np.arange(30) * 1.5}
    with pytest.raises(ServiceError, match="groups too unequal"):
        operation(table, "y", split=split | {"group": "who"})
