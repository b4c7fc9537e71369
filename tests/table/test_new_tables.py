"""`predict` on a table that is spelled otherwise, or is not what the model was trained on."""

import numpy as np
import pytest

from tests.table.samples import as_csv
from trees_service import InvalidTable, fit, predict

TREE = {"kind": "tree", "maxDepth": 8, "minLeaf": 1}
WEIGHTS = np.random.default_rng(0).uniform(1, 6, 400).round(3)


def model_of(x, y):
    return fit({"csv": as_csv({"x": x, "y": y})}, "y", model=TREE)


def test_a_models_decimal_mark_does_not_overrule_the_file():
    model = model_of(WEIGHTS, np.where(WEIGHTS > 3.5, "heavy", "light"))
    for text in ("x;z\n2,415;4\n1,875;2", 'x,z\n"2,415",4\n"1,875",2'):
        assert predict(model, {"csv": text})["predictions"] == ["light", "light"]
    wide = model_of([0.5, 2.5, 3000, 4000], [0, 0, 1, 1])
    with pytest.raises(InvalidTable, match="decimal"):
        predict(wide, {"csv": "x;z\n2,415;4"})


@pytest.mark.parametrize("trained", [(True, False), (1, 0), ("Yes", "No"), ("T", "F")])
@pytest.mark.parametrize("given", [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("y", "n")])
def test_a_flag_may_be_respelled(trained, given):
    reply = predict(model_of(trained * 5, ["on", "off"] * 5), {"csv": as_csv({"x": given})})
    assert (reply["predictions"], reply["unseenLevels"]) == (["on", "off"], [])


def test_levels_match_by_value_only_where_that_is_plain():
    model = model_of(["1", "2", "3+", "07", "m", "f"] * 3, list("abcdef") * 3)
    reply = predict(model, {"x": ["1.0", "7", "0"]})
    assert reply["predictions"][:2] == ["a", "d"] and reply["unseenLevels"][0]["examples"] == ["0"]


MONTHS = np.arange(400) % 72 + 1


@pytest.mark.parametrize(
    ("x", "words"),
    [
        ([None] * 3, "is missing in 3 of 3 rows"),
        (MONTHS * 30, "far outside its training range"),
        (MONTHS / 12, "another unit"),
        ([*MONTHS, 99999], "in 1 of 401 rows"),
    ],
)
def test_a_column_unlike_its_training_self_gets_a_warning(x, words):
    (warning,) = predict(model_of(MONTHS, MONTHS * 2), {"x": x})["warnings"]
    assert warning.startswith('"x"') and words in warning


@pytest.mark.parametrize("x", [MONTHS, [1], [80], [*MONTHS[:20], None], MONTHS[MONTHS < 30]])
def test_ordinary_rows_get_none(x):
    assert predict(model_of(MONTHS, MONTHS * 2), {"x": x})["warnings"] == []


def test_a_model_of_years_first_does_not_settle_days_and_months():
    model = fit({"x": ["23/01/15", "23/06/15"], "y": [0, 1]}, "y", model=TREE, date_order="ymd")
    assert predict(model, {"x": ["23/01/20"]})["predictions"] == [0]
    with pytest.raises(InvalidTable, match="dateOrder"):
        predict(model, {"x": ["09/01/2023"]})


def test_na_is_missing_beside_exact_levels_that_lack_it():
    model = fit(
        {"x": ["a", "b", None] * 3, "y": [0, 0, 1] * 3}, "y", model=TREE, types={"x": "text"}
    )
    assert predict(model, {"csv": "x\nNA\nb"})["predictions"] == [1, 0]
