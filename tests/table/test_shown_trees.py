import copy
import json
import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris

import trees_service
from tests.support import FIXTURES, run, validator
from tests.table.samples import as_csv, orchard

TENNIS = FIXTURES / "tennis.csv"


def nodes(node):
    return [node, *nodes(node["left"]), *nodes(node["right"])] if node["split"] else [node]


def test_the_published_iris_tree():
    root = trees_service.tree(load_iris(as_frame=True).frame, "target", max_leaves=3)["tree"]
    second = root["right"]
    assert root["left"]["counts"] == [50, 0, 0]
    assert (second["split"]["feature"], second["split"]["threshold"]) == ("petal width (cm)", 1.75)
    assert [second[side]["counts"] for side in ("left", "right")] == [[0, 49, 5], [0, 1, 45]]


def test_the_published_tennis_gains():
    root = trees_service.tree(TENNIS, "PlayTennis", criterion="entropy")["tree"]
    split = root["split"]
    assert (round(root["impurity"], 3), split["levels"]) == (0.94, ["Overcast"])
    gains = [(one["feature"], round(one["gain"], 3)) for one in (split, *split["rivals"][:2])]
    assert gains == [("Outlook", 0.226), ("Humidity", 0.152), ("Wind", 0.048)]
    assert all(node["impurity"] == 0 for node in nodes(root) if not node["split"])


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
    assert "├─ " in shown and 'so "fit" grew this tree' in shown
    assert b"not saved" in run(text, "fit", "-", "--target", "sold", "--model", "tree").stdout
    assert (
        b'"alpha" is for the small'
        in run(text, "tree", "-", "--target", "sold", "--alpha", 1).stderr
    )


def test_a_result_is_a_dict_that_shows_its_report():
    for result in (
        trees_service.tree(TENNIS, "PlayTennis"),
        trees_service.tree(TENNIS, "PlayTennis", features="Wind"),
    ):
        assert json.loads(json.dumps(result)) == result == pickle.loads(pickle.dumps(result))
        assert len(repr(result)) < 120 and "├─ " in str(copy.deepcopy(result))
        assert result._repr_html_().strip().startswith('<div class="trees-report">')
    assert type(trees_service.dispatch({})) is dict


def test_a_printed_threshold_is_the_models():
    assert "mass < 4662.5" in str(
        trees_service.tree({"mass": [4650, 4675] * 20, "y": ["a", "b"] * 20}, "y")
    )
