"""Reports on the table operations."""

import numpy as np
import pytest

from tests.render.pages import Page, assert_sound, both
from tests.support import answer
from tests.table.samples import QUICK, lesson, orchard
from trees_service.render.html import as_html
from trees_service.render.text import as_text

TREE, FOREST = QUICK[:2]


def asking(operation, columns, target="y", **keys):
    return {"operation": operation, "table": {"columns": columns}, "target": target, **keys}


def rendered(request, reply=None):
    """Both formats, checked to be sound and of a size that a person can use."""
    reply = reply or answer(request)
    assert "error" not in reply
    text, page = as_text(request, reply), Page(as_html([(request, reply)]))
    assert_sound(text, page)
    lines = text.split("\n")
    assert len(lines) < 70 and max(map(len, lines)) <= 100
    assert len(page.source) < 500_000
    return " ".join(text.split()), page.text


def test_compare_starts_with_the_verdict_and_marks_scores_that_flatter():
    text, page = rendered(lesson("compare"))
    assert text.startswith('Nothing beats the baseline: "bagging", chosen on validation')
    assert "bagging 81.7%* 78.8% 84.1%† 79.0% 73.5% to 83.5% within noise" in text
    assert "stacking 83.3%* 82.5%* 77.8%" in text
    assert "is 1, says 0: 50" in page and "is 0, says 1: 3" in page
    assert "All 3 base models are wrong on 45 test rows." in page


def test_no_row_claims_more_than_the_verdict():
    request = asking("compare", orchard(), "sold", models=[TREE])
    reply = answer(request)
    assert " better" in rendered(request, reply)[0]
    assert "perhaps" not in rendered(request, reply)[0]
    assert " perhaps better" in rendered(request, reply | {"beatsBaseline": False})[0]


@pytest.mark.parametrize("operation", ["compare", "stability", "tune", "fit"])
def test_a_report_says_how_the_table_was_read(operation):
    columns = orchard() | {"same": [1] * 150, "sold": ["Yes"] * 4 + ["No"] * 144 + [None] * 2}
    models = {"models": [TREE]} if operation == "compare" else {"model": FOREST}
    for words in both(asking(operation, columns, "sold", **models)):
        assert 'the positive class is "Yes"' in words
        assert "2 dropped for having no target" in words
        assert 'Left out: "same" (constant)' in words
        assert ('Warning: The class "Yes" is rare' in words) == (operation != "fit")


def test_stability_gives_the_spread_at_each_size():
    for words in rendered(lesson("stability")):
        assert "76.3% ± 0.9% with 1 tree, and 77.8% ± 0.7% with 41 trees" in words
        assert "11 79.8% 1.0% 77.2% 1.2%" in words


def test_tune_puts_the_chosen_candidate_first():
    text, page = rendered(lesson("tune"))
    assert "splits 6 4 81.7%* 78.8% 84.1%† 79.0% 568 6 8" in text
    assert "features 11, maxDepth 8: 80.2%" in page


def test_a_lower_error_ranks_first():
    grid = {"maxDepth": [1, 5]}
    text, _ = rendered(asking("tune", orchard(), "price", model=TREE, grid=grid))
    assert text.startswith("Best of 2 candidates: maxDepth 5.") and "splits 5 " in text


@pytest.mark.parametrize(
    "keys",
    [
        {"model": TREE | {"maxDepth": 2, "minLeaf": 2}},
        {"model": TREE, "grid": {"maxDepth": [2, 2.0], "minLeaf": [3]}},
        {
            "model": FOREST,
            "grid": {"featuresPer": ["node", "tree"], "trees": [1, 2], "seed": [0, 1]},
        },
        {"model": FOREST, "chooseBy": "outOfBag", "split": {"validation": 0}, "revealTest": True},
    ],
)
def test_grids_of_any_shape(keys):
    text, _ = rendered(asking("tune", orchard(), "sold", **keys))
    assert text.startswith("Best of ")


@pytest.mark.parametrize("sizes", [(2000, 1), (50, 40)])
def test_the_largest_grid(sizes):
    request = asking("tune", orchard(), "price", model=TREE, grid={"minLeaf": [1], "maxDepth": [1]})
    reply = answer(request)
    grid = reply["settings"]["grid"] = dict(zip(request["grid"], (range(size) for size in sizes)))
    only = reply["candidates"][0]
    reply["tried"], reply["candidates"] = 2000, []
    for leaf in grid["minLeaf"]:
        for depth in grid["maxDepth"]:
            scores = only["scores"] | {"validation": 2 + leaf / 7 + depth}
            settings = {"minLeaf": leaf, "maxDepth": depth}
            reply["candidates"].append(only | {"settings": settings, "scores": scores})
    assert "and 1,790 more" in rendered(request, reply)[1]


@pytest.mark.parametrize("scale", [1e-99, 1e-9, 1e98])
@pytest.mark.parametrize("operation", ["compare", "stability", "tune"])
def test_targets_of_any_size(operation, scale):
    columns = {"x": [i % 7 for i in range(40)], "y": [scale * (i % 7 + i % 3) for i in range(40)]}
    models = {"models": QUICK} if operation == "compare" else {"model": FOREST}
    assert "RMSE" in rendered(asking(operation, columns, **models))[0]


@pytest.mark.parametrize("y", [[0, 1, 0, 1, 1], [1.5, 2, 4, 8, 9]])
def test_the_smallest_table(y):
    columns = {"x": [1, 3, 2, 7, 4] * 2, "y": y * 2}
    one_tree = FOREST | {"trees": 1}
    assert "baseline" in rendered(asking("compare", columns, models=[TREE, one_tree]))[0]
    assert "no other" in rendered(asking("stability", columns, model=one_tree))[0]


def test_a_thousand_columns():
    random = np.random.default_rng(0)
    columns = {f"c{i}": random.integers(0, 1 + i % 2 * 4, 30).tolist() for i in range(999)}
    text, page = rendered(asking("compare", columns | {"y": [0, 1] * 15}, models=[TREE]))
    assert "and 492 more (constant)" in text and "1,000 columns" in page


@pytest.mark.parametrize("target", ["sold", "price"])
def test_fit_and_a_million_predictions(target):
    fit = asking("fit", orchard(), target, model={"kind": "stack", "base": QUICK[:2], "folds": 2})
    assert f'Fitted a stack for "{target}" on 150 rows.' in rendered(fit)[0]
    table = {"columns": orchard(100) | {"colour": ["pink"] * 100}}
    request = {"operation": "predict", "model": answer(fit)["model"], "table": table}
    reply = answer(request)
    for key in ("predictions", "probabilities"):
        reply[key] = reply[key] and reply[key] * 10_000
    for words in rendered(request, reply):
        assert "1,000,000 predictions" in words and "and 999,980 more" in words
        assert '"colour" has text that training never saw in 100 rows: "pink".' in words
