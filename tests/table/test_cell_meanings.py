"""What cells and keyword arguments are taken to mean."""

import pytest

from trees_service import fit, predict

TREE = {"kind": "tree", "maxDepth": 3, "minLeaf": 1}


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        ("$-5", "$3"),
        ("2024-03-01 12:30 am", "2024-03-01 1:00 am"),
        ("2024-03-01 12:30 pm", "2024-03-01 1:00 pm"),
        ("2024-03-01T12:00Z", "2024-03-01T09:00-05:00"),
    ],
)
def test_values_are_ordered_by_what_they_mean(lower, higher):
    model = fit({"x": [lower, higher] * 2, "y": [0, 1] * 2}, "y", model=TREE)
    far_below = "-100" if lower.startswith("$") else "2000-01-01"
    assert model["data"]["features"][0]["kind"] != "text"
    assert predict(model, {"x": [far_below, lower, higher]})["predictions"] == [0, 0, 1]


def test_a_level_called_average_is_not_a_row_of_totals():
    table = {"rating": ["good", "average"] * 3, "y": [1, 0] * 3}
    assert fit(table, "y", model=TREE)["data"]["rows"] == {"train": 6}


@pytest.mark.parametrize(("rare", "common"), [("cat", "dog"), ("dog", "cat")])
def test_a_rare_class_is_positive_if_nothing_else_decides(rare, common):
    table = {"x": [0, 0, 0, 1], "y": [common, common, common, rare]}
    reply = fit(table, "y", model=TREE)
    assert reply["data"]["positive"] == rare
    assert predict(reply, table)["predictions"] == table["y"]


@pytest.mark.parametrize(("positive", "other"), [(0, 1), (False, True)])
def test_zero_or_false_may_be_the_positive_class(positive, other):
    reply = fit({"x": [0, 1], "y": [positive, other]}, "y", positive=positive, model=TREE)
    assert reply["data"]["positive"] == positive


def test_one_name_may_stand_for_a_list_of_names():
    table = {"age": [0, 1], "size": [0, 1], "y": [0, 1]}
    data = fit(table, "y", ignore="age", model=TREE)["data"]
    assert data["leftOut"] == [{"name": "age", "reason": "ignored"}]
