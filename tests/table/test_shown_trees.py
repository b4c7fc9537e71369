import copy
import json
import math
import operator
import pickle
import re
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from sklearn.datasets import load_iris

import trees_service
from tests.support import FIXTURES, run, validator
from tests.table.samples import as_csv, orchard

TENNIS = FIXTURES / "tennis.csv"
IRIS = load_iris(as_frame=True).frame
SIGNS = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}


def nodes(node):
    return [node, *nodes(node["left"]), *nodes(node["right"])] if node["split"] else [node]


def fitted(table, target, **settings):
    return trees_service.fit(table, target, model={"kind": "tree", "minLeaf": 1, **settings})


def test_the_published_iris_tree():
    root = fitted(IRIS, "target", maxLeaves=3)["tree"]
    second = root["right"]
    assert root["left"]["counts"] == [50, 0, 0]
    assert second["split"]["feature"] == "petal width (cm)"
    assert second["split"]["threshold"] == math.nextafter(1.75, 2)
    assert [second[side]["counts"] for side in ("left", "right")] == [[0, 49, 5], [0, 1, 45]]


def test_both_engines_print_one_tree_alike():
    exact, other = (
        trees_service.tree(IRIS, "target", max_leaves=3),
        fitted(IRIS, "target", maxLeaves=3),
    )
    assert "featureNames" in exact and "model" in other
    assert outline_in(exact) == outline_in(other) != []


def outline_in(result):
    """The words of each branch's line, but not why it stopped, which `fit` does not say."""
    lines = (line for line in str(result).split("\n") if "─ " in line)
    return [re.sub("pure|leaf limit", "", line).split() for line in lines]


def test_the_published_tennis_gains():
    root = fitted(TENNIS, "PlayTennis", criterion="entropy", prune=False)["tree"]
    split = root["split"]
    assert (round(root["impurity"], 3), split["levels"]) == (0.94, ["Overcast"])
    gains = [(one["feature"], round(one["gain"], 3)) for one in (split, *split["rivals"][:2])]
    assert gains == [("Outlook", 0.226), ("Humidity", 0.152), ("Wind", 0.048)]
    assert all(node["impurity"] == 0 for node in nodes(root) if not node["split"])


def test_tennis_by_gini_has_the_root_that_is_found_by_hand():
    result = trees_service.tree(TENNIS, "PlayTennis")
    assert outline_in(result)[0][1:5] == ["Outlook", "=", "Overcast", "rootL"]
    assert round(result["tree"]["split"]["gain"], 3) == 0.102 and "fits noise" not in str(result)


@pytest.mark.parametrize("rows", [200, 600])
def test_a_tree_of_a_given_size_may_have_a_leaf_of_one_row(rows):
    table = {
        "x": [0, *(1 + n % 100 for n in range(1, rows))],
        "y": ["odd", *["usual"] * (rows - 1)],
    }
    result = trees_service.tree(table, "y", max_depth=3)
    assert ("model" in result) == (rows > 500)
    assert outline_in(result)[0][1:6] == ["x", "<=", "0.5", "rootL", "1"]


def test_one_more_row_changes_the_engine_but_not_the_notation():
    shown = []
    for rows in 32, 33:
        table = {"a": ([33, 35] * 17)[:rows], "y": (["no", "yes"] * 17)[:rows]}
        result = trees_service.tree(table, "y")
        assert ("model" in result) == (rows == 33)
        shown.append([line[1:5] for line in outline_in(result)])
    assert shown[0] == shown[1] == [["a", "<=", "34", "rootL"], ["a", ">", "34", "rootR"]]


def goes_left(split, cell):
    if cell is None:
        return split["missing"] == "left"
    if "levels" in split:
        return cell in split["levels"]
    if split["threshold"] is None:
        return split["missing"] == "right"
    return cell < split.get("date", split["threshold"])


@pytest.mark.parametrize(
    ("target", "settings"),
    [("price", {}), ("sold", {}), ("sold", {"criterion": "entropy", "prune": False})],
)
def test_following_the_shown_tree_gives_the_models_predictions(target, settings):
    table = orchard(400)
    reply = trees_service.tree(table, target, features=["weight", "colour", "picked"], **settings)
    validator("fit.reply").validate(reply)
    for row, prediction in enumerate(trees_service.predict(reply, table)["predictions"]):
        node = reply["tree"]
        while split := node["split"]:
            node = node["left" if goes_left(split, table[split["feature"]][row]) else "right"]
        assert node["value"] == (pytest.approx(prediction) if target == "price" else prediction)
    for node in (node for node in nodes(reply["tree"]) if node["split"]):
        after = sum(node[side]["rows"] * node[side]["impurity"] for side in ("left", "right"))
        assert node["split"]["gain"] == pytest.approx(node["impurity"] - after / node["rows"])
        for rival in node["split"]["rivals"]:
            assert "levels" in rival or rival["gain"] <= node["split"]["gain"] * (1 + 1e-9)


def test_the_pruning_table_is_that_of_the_fitted_tree():
    table = orchard(400)
    reply = trees_service.tree(table, "price", ignore="sold")
    steps, said = reply["pruning"], trees_service.predict(reply, table)["predictions"]
    (chosen,) = (step for step in steps if step["chosen"])
    assert chosen["leaves"] == reply["tree"]["leaves"] < steps[0]["leaves"]
    assert chosen["error"] == min(step["error"] for step in steps) > chosen["trainError"]
    assert chosen["trainError"] == pytest.approx(np.mean(np.subtract(said, table["price"]) ** 2))
    assert (steps[-1]["leaves"], steps[-1]["trainError"]) == (
        1,
        pytest.approx(np.var(table["price"])),
    )
    assert steps[-1]["error"] == pytest.approx(steps[-1]["trainError"], rel=0.02)


def test_the_commands_need_no_model_file_to_show_a_tree():
    text = as_csv(orchard())
    shown = run(text, "tree", "-", "--target", "sold", "--ignore", "price").stdout.decode()
    assert "├─ " in shown and 'So "fit" grew this tree' in shown
    assert b"not saved" in run(text, "fit", "-", "--target", "sold", "--model", "tree").stdout
    # Only the small engine has an alpha, so its reason to refuse the table is not passed over.
    refused = run(text, "tree", "-", "--target", "sold", "--alpha", 1)
    assert refused.returncode == 2 and b'"picked" holds dates' in refused.stderr


def test_a_result_is_a_dict_that_shows_its_report():
    for result in (
        trees_service.tree(TENNIS, "PlayTennis"),
        trees_service.tree(TENNIS, "PlayTennis", features="Wind"),
        trees_service.adaboost(TENNIS, "PlayTennis"),
        fitted(TENNIS, "PlayTennis", prune=False),
    ):
        assert json.loads(json.dumps(result)) == result == pickle.loads(pickle.dumps(result))
        assert len(repr(result)) < 120 and "├─ " in str(copy.deepcopy(result))
        assert result._repr_html_().strip().startswith('<div class="trees-report">')
    assert type(trees_service.dispatch({})) is dict


def test_a_printed_threshold_is_the_models():
    assert "mass <= 4662.5" in str(
        trees_service.tree({"mass": [4650, 4675] * 20, "y": ["a", "b"] * 20}, "y")
    )


NOON = datetime(2024, 2, 27, 12)


@pytest.mark.parametrize(("binning", "signs"), [("rows", {"<=", ">"}), ("steps", {"<", ">="})])
@pytest.mark.parametrize(
    "values",
    [
        [-1, 1, 33, 35, 36, 1700000002, 1700000007],
        [-0.7, -0.1, 0.1, 0.2, 0.7, 1.1, 2.2],
        [n**0.5 for n in range(2, 9)],
        [str(date(2024, 2, 27) + timedelta(days)) for days in (0, 2, 3, 7, 8, 11, 400)],
        [str(NOON + timedelta(seconds=n)) for n in (0, 2, 3, 7, 3600, 86_400, 86_406)],
    ],
)
def test_printed_rules_give_the_models_answer_on_their_own_thresholds(values, binning, signs):
    table = {"x": values * 2, "y": list("abcdefg") * 2}
    model = {"kind": "tree", "minLeaf": 1, "prune": False}
    result = trees_service.fit(table, "y", model=model, binning=binning)
    cell = type(values[0]) if isinstance(values[0], str) else float
    rules = [
        (re.findall(r"x ([<>]=?) (\S+(?: [\d:]{8})?)", rule), label)
        for rule, label in re.findall(r"^root\w+ +(x .*?) +([a-g]) ", str(result), re.M)
    ]
    edges = [cell(edge) for tests, _ in rules for _, edge in tests]
    near = [math.nextafter(x, to) for x in edges if cell is float for to in (-math.inf, math.inf)]
    tried = [*values, *edges, *near]
    for x, said in zip(tried, trees_service.predict(result, {"x": tried})["predictions"]):
        passed = [y for tests, y in rules if all(SIGNS[s](x, cell(edge)) for s, edge in tests)]
        assert passed == [said]
    used = {sign for tests, _ in rules for sign, _ in tests}
    # With steps, either may be true of a date or of a number with all its digits.
    assert used == signs or (binning == "steps" and (cell is str or values[0] == 2**0.5))


def test_only_a_single_tree_has_its_thresholds_moved():
    table = {"x": [33, 35] * 20, "y": [0, 1] * 20}
    for kind in "forest", "boosting":
        model = trees_service.fit(table, "y", model={"kind": kind})["model"]
        assert model["features"][0]["thresholds"] == [34]
