"""A report puts each figure under the right name."""

from itertools import product

from tests.render.pages import both
from trees_service import fit

STUMP = {"kind": "tree", "name": "stump", "maxDepth": 1, "minLeaf": 1}
TREE = {"kind": "tree", "name": "tree", "maxDepth": 3, "minLeaf": 1}


def comparing(columns, *models):
    return {
        "operation": "compare",
        "table": {"columns": columns},
        "target": "y",
        "split": {"column": "part"},
        "models": list(models),
    }


def sums():
    """y = 3 × big + small, with every combination equally often in each part."""
    rows = product(["train", "validation", "test"] * 10, (0, 1), (0, 1))
    part, small, big = map(list, zip(*rows))
    return {
        "part": part,
        "small": small,
        "big": big,
        "y": [3 * b + s + 0.5 for s, b in zip(small, big)],
    }


def test_a_lower_error_than_the_baseline_is_called_better():
    for words in both(comparing(sums(), STUMP)):
        assert "0.5 to 0.5~ better" in words.replace(" ~", "~") and "worse" not in words


def test_the_summary_is_of_the_chosen_model():
    for words in both(comparing(sums(), STUMP, TREE)):
        assert '"tree" leans most on big (76.6%), small (23.4%).' in words


def test_each_confusion_count_is_in_its_own_column():
    seen = [(part, x, x) for part in ("train", "validation") for x in (0, 1) * 5]
    tested = [(1, 1)] * 4 + [(1, 0)] * 1 + [(0, 1)] * 2 + [(0, 0)] * 3
    rows = seen + [("test", x, y) for x, y in tested]
    _, page = both(comparing(dict(zip(("part", "x", "y"), map(list, zip(*rows)))), STUMP))
    assert "is 0, says 0: 3 3 is 0, says 1: 1 1" in page and "is 1, says 0: 2 2" in page
    assert "above found false alarms missed precision recall accuracy" in page
    assert "0.5 4 1 2 80.0% 66.7% 70.0%" in page


def test_predictions_are_summed_up_by_their_mean_and_extremes():
    model = fit({"x": [1, 2, 3], "y": [10, 20, 60]}, "y", model=TREE)["model"]
    request = {"operation": "predict", "model": model, "table": {"columns": {"x": [3, 1, 2]}}}
    for words in both(request):
        assert "mean 30, from 10 to 60." in words
