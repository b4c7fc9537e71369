"""Reports on weights, rates, constraints, intervals and linear models."""

import re
from datetime import date
from math import exp, prod

import pytest

import trees_service
from tests.render.pages import Page, assert_sound, policies
from tests.table.samples import orchard
from trees_service.render.reports.coefficients import coefficients

TABLE = policies()
TOLD = {"weights": "w", "exposure": "years", "monotone": {"car_age": -1}}


def both(result):
    text, page = str(result), Page(result._repr_html_())
    assert_sound(text, page)
    return " ".join(text.split()), page.text


def figure(text):
    return float(text.lstrip("×").replace(",", ""))


@pytest.mark.parametrize("operation", ["compare", "tune", "stability", "fit"])
def test_a_report_says_what_the_model_was_told(operation):
    model = {"models" if operation == "compare" else "model": "forest:trees=5"}
    for words in both(getattr(trees_service, operation)(TABLE, "claims", **TOLD, **model)):
        assert 'Rows are weighted by "w".' in words
        assert '"claims" per unit of "years"' in words
        assert 'never rises with "car_age"' in words
        assert "40 dropped for a weight or an exposure of zero" in words
        assert "worth about 133 rows" in words  # 400² / 1,200
        assert ("Poisson deviance" in words) == (operation != "fit")
        assert ('times "years"' in words) == (operation == "compare")


@pytest.mark.parametrize(
    ("target", "keys", "link"),
    [
        ("price", {}, float),
        ("price", {"loss": "poisson"}, exp),
        ("sold", {"ignore": "price", "l2": 1}, lambda margin: 1 / (1 + exp(-margin))),
    ],
)
def test_the_printed_coefficients_give_the_predictions(target, keys, link):
    table, keys = orchard(), dict(keys)
    model = {"kind": "linear", "l2": keys.pop("l2", 0.1)}
    fitted = trees_service.fit(table, target, model=model, **{"ignore": "sold"} | keys)
    start, *terms = next(coefficients(fitted)).blocks[0].rows

    def times(case, cell):
        if case == "is missing" or cell is None:
            return case == "is missing" and cell is None
        last = case.split()[-1]
        if case.startswith("per day after"):
            return (date.fromisoformat(cell) - date.fromisoformat(last)).days
        return cell - figure(last) if case.startswith("per unit above") else cell == last

    said = trees_service.predict(fitted, table)
    table["weekday of picked"] = [f"{date.fromisoformat(day):%A}" for day in table["picked"]]
    for row, expected in enumerate(said["probabilities"] or said["predictions"]):
        amounts = (figure(size) * times(case, table[name][row]) for name, case, size, *_ in terms)
        assert link(figure(start[2]) + sum(amounts)) == pytest.approx(expected, rel=0.01)
    for words in both(fitted):
        assert "Fitted a linear model" in words and "splits" not in words


def test_a_linear_member_has_no_count_of_trees():
    fitted = trees_service.fit(orchard(), "sold", model="stack:base=tree+linear")
    assert re.search(r"^linear +\S+$", str(fitted), re.M) and "()" not in str(fitted)


def test_a_linear_model_of_many_classes_names_those_it_leaves_out():
    table = {"x": [row % 7 + row % 3 for row in range(140)], "y": list("abcdefg") * 20}
    for words in both(trees_service.fit(table, "y", model="linear")):
        assert "term a b c d e " in words and "2 more classes" in words


def test_an_interval_and_a_quantile_are_named():
    fitted = trees_service.fit(
        TABLE, "claims", model="linear", quantile=0.7, interval=0.975, **TOLD | {"exposure": None}
    )
    said, scored = trees_service.predict(fitted, TABLE), trees_service.evaluate(fitted, TABLE)
    for words in both(fitted):
        assert "70% of targets should lie below" in words and "hold 97.5% of targets" in words
    for words in both(said):
        first = re.search(r"prediction lower upper 1 (\S+) (\S+) (\S+)", words).groups()
        expected = [said[key][0] for key in ("predictions", "lower", "upper")]
        assert list(map(figure, first)) == pytest.approx(expected, rel=1e-3)
    for words in both(scored):
        assert 'On 160 rows weighted by "w" (40 more have' in words
        assert f"{scored['interval']['coverage']:.1%} of the weight" in words


def test_weighted_counts_are_rounded_and_called_so():
    table = TABLE | {"claims": [min(count, 1) for count in TABLE["claims"]]}
    scored = trees_service.evaluate(trees_service.fit(table, "claims", weights="w", trees=5), table)
    (hits, alarms), _ = scored["metrics"]["confusionMatrix"]
    for words in both(scored):
        assert "By weight" in words and f" {hits:.1f} {alarms:.1f} is " in words
        assert "(40 more have a weight of zero)" in words


def test_amounts_on_the_log_scale_add_up_and_their_factors_multiply():
    fitted = trees_service.fit(TABLE, "claims", model="boosting:rounds=20", **TOLD)
    idle = TABLE | {"years": [0, *TABLE["years"][1:]]}
    explained = trees_service.explain(fitted, idle, rows=[0, 1])
    *steps, last = (
        line.split()[-2:] for line in str(explained).split("exp(amount)\n")[1].split("\n")
    )
    amounts, factors = (list(map(figure, column)) for column in zip(*steps))
    assert sum(amounts) == pytest.approx(figure(last[0]), abs=0.003)
    for total in prod(factors), figure(last[1]):
        assert total == pytest.approx(explained["contributions"][1]["prediction"], rel=0.002)
    for words in both(explained):
        assert "Row 1: 0. With no exposure" in words and 'per unit of "years"' in words


def test_a_leaf_is_labelled_by_its_value_and_not_by_its_counts():
    table = {"x": [0] * 4 + [1] * 4, "y": list("aaabbbba")}
    fitted = trees_service.fit(table, "y", model="tree:maxDepth=1,minLeaf=1")
    fitted["tree"]["left"]["value"] = "b"
    for words in both(fitted):
        assert "rootL x <= 0.5 b 4 25.0%" in words


def test_the_sides_of_a_split_are_averaged_by_weight():
    table = {"x": [0, 0, 1, 1], "y": [0, 2, 10, 16], "w": [3, 3, 1, 1]}
    fitted = trees_service.fit(table, "y", task="regression", weights="w", model="tree:maxDepth=1")
    text, page = both(fitted)
    assert "root 4 4.0 30 3 27 4 " in text  # sides: (3 × 1 + 1 × 9) / 4
    assert "2 rows (weight 3.0)" in page
