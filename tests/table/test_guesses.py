"""What is guessed of a column is right or refused, is said, and can be overruled."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.render.pages import both
from tests.support import validator
from tests.table.samples import as_csv
from trees_service import InvalidTable, ServiceError, compare, fit, predict

TREE = {"kind": "tree", "maxDepth": 8, "minLeaf": 1}
NUMBERS = [n * 37 % 101 + 1 for n in range(200)]
NOISE = [n * 13 % 7 for n in range(200)]


def fitted(x, y=NUMBERS, **keys):
    return fit({"csv": as_csv({"x": x, "other": NOISE, "y": y})}, "y", model=TREE, **keys)


def account(reply, name="x"):
    validator("fit.reply").validate(reply)
    return next(column for column in reply["data"]["columns"] if column["name"] == name)


def told_apart(table, **keys):
    """Whether a model gets every training row right."""
    return predict(fit(table, "y", model=TREE, **keys), table)["predictions"] == [0, 1] * 20


@pytest.mark.parametrize(
    "codes", [("731", "0731"), ("12345678901234567890", "12345678901234567891")]
)
def test_codes_keep_their_spelling(codes):
    assert told_apart({"csv": as_csv({"x": codes * 20, "y": [0, 1] * 20})})


def test_long_whole_numbers_of_a_frame_are_not_rounded_together():
    assert told_apart({"x": np.array([2**60, 2**60 + 1] * 20), "y": [0, 1] * 20})


@pytest.mark.parametrize("column", [pd.Categorical(NOISE), pd.array(list(map(str, NOISE)), "str")])
def test_a_frames_own_types_are_believed(column):
    frame = pd.DataFrame({"x": column, "y": NUMBERS})
    assert account(fit(frame, "y"))["kind"] == "text"
    assert account(fit(frame, "y", types={"x": "number"}))["kind"] == "number"


@pytest.mark.parametrize("name", ["Unnamed: 0.1", "X", "whatever"])
@pytest.mark.parametrize("start", [0, 2**60])
def test_an_old_row_number_is_left_out(name, start):
    kept = start + np.flatnonzero(np.random.default_rng(0).random(400) < 0.7)[:200]
    reply = fit({"csv": as_csv({name: kept, "x": NOISE, "y": sorted([0, 1] * 100)})}, "y")
    assert [entry["name"] for entry in reply["data"]["leftOut"]] == [name]


@pytest.mark.parametrize("x", [range(1000, 2000, 5), sorted(n**3 for n in range(200))])
def test_a_sorted_measurement_is_no_row_number(x):
    assert account(fitted(x))["role"] == "feature"


def test_numbers_with_a_unit_are_numbers():
    reply = fitted([f"{n} day{'s' * (n > 1)}" for n in NUMBERS])
    assert account(reply) == {"name": "x", "role": "feature", "kind": "number", "unit": "day"}
    assert predict(reply, {"x": ["50 days", "50"], "other": [0, 0]})["predictions"] == [50, 50]
    with pytest.raises(InvalidTable, match=r'"7 weeks", but the model needs numbers in day'):
        predict(reply, {"x": ["7 weeks"], "other": [0]})


@pytest.mark.parametrize(
    "x", [["2 doors", "4 doors"] * 100, [f"{n}{chr(65 + n % 6)}" for n in NUMBERS]]
)
def test_levels_that_start_with_a_number_stay_levels(x):
    assert account(fitted(x))["kind"] == "text"


@pytest.mark.parametrize("word", [".", "-", "<0.5", "300 g"])
@pytest.mark.parametrize("share", [0.01, 0.3, 0.7])
def test_words_among_numbers_are_refused_and_each_remedy_works(word, share):
    x = [word if row < 200 * share else n for row, n in enumerate(NUMBERS)][::-1]
    with pytest.raises(InvalidTable, match=f'holds "{word}".*"missing".*"types".*"ignore"'):
        fitted(x)
    assert account(fitted(x, missing={"x": [word]}))["missingWords"] == {word: 200 * share}
    assert account(fitted(x, types={"x": "text"}))["kind"] == "text"
    assert account(fitted(x, ignore="x"))["role"] == "unused"


def test_merged_and_missing_levels_are_said_and_types_keeps_them_apart():
    table = {"csv": as_csv({"x": ["AA", "Aa", "NA", ""] * 10, "y": [0, 1] * 20})}
    reply = fit(table, "y")
    assert account(reply)["merged"] == [["AA", "Aa"]] and not told_apart(table)
    for words in both({"operation": "fit", "table": table, "target": "y"}):
        assert '"AA"/"Aa"' in words and 'Taken as missing: "NA" in "x" (10)' in words
    assert told_apart(table, types={"x": "text"})


def test_a_class_called_na_is_said_to_be_dropped_and_can_be_kept():
    y = ["NA", "EU", "eu", "AS"] * 50
    assert 'rows that hold "NA" are dropped' in fitted(NUMBERS, y)["data"]["warnings"][0]
    assert fitted(NUMBERS, y, types={"y": "text"})["model"]["labels"] == ["AS", "EU", "eu", "NA"]


def test_missing_words_go_by_column_and_stay_with_the_model():
    reply = fitted([99, 1, 2, 3] * 50, missing={"X": 99, "*": ["none"]})
    assert (reply["data"]["droppedRows"], account(reply)["missingWords"]) == (0, {"99": 50})
    assert len(set(predict(reply, {"x": [99, None, "none"], "other": [0] * 3})["predictions"])) == 1


@pytest.mark.parametrize("kind", [np.float32, np.float64, Decimal])
def test_a_missing_number_is_found_in_any_precision(kind):
    x = np.array([kind("-999.9"), kind("1.5"), kind("2.5")] * 10)
    assert (
        fit({"x": x, "y": range(30)}, "y", missing=[-999.9])["data"]["features"][0]["missing"] == 10
    )


def test_series_whose_indexes_differ_are_refused():
    x = pd.Series(NUMBERS)
    with pytest.raises(InvalidTable, match="different indexes"):
        fit({"x": x, "y": x.sort_values()}, "y")


ROWS = as_csv({"a": [n / 8 for n in NUMBERS], "b": NOISE, "c": NUMBERS}).partition("\n")[2]


@pytest.mark.parametrize(
    ("text", "words", "remedy", "target"),
    [
        (ROWS, 'Line 1 looks like a row.*"header": false', {"header": False}, "3"),
        ("1.5,2.5,c\n" + ROWS, 'Line 1 looks like a row.*"header"', {"header": True}, "c"),
        ("a,b,c\nHow?,Why?,So?\n" + ROWS, 'second header.*"skipLines" 1', {"skip_lines": 1}, "So?"),
        ("a,a,c\n" + ROWS, 'Duplicate.*"skipLines" 1', {"header": False, "skip_lines": 1}, "3"),
        ("a,b,c\n" + ROWS.replace(",6,", ',",', 2), "line 3.*quotes", {"quotes": False}, "c"),
        ("a,b,c\n" + ROWS.replace(",6,", ',",', 1), "line 3.*quotes", {"quotes": False}, "c"),
        ("a,b,c\n" + ROWS.replace(",0,", ',"x,\ny,",', 1), "rows.*quotes", {"quotes": True}, "c"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_doubtful_layout_is_refused_and_its_remedy_works(text, words, remedy, target):
    with pytest.raises(InvalidTable, match=words):
        fit({"csv": text}, target, model=TREE)
    assert fit({"csv": text}, target, model=TREE, **remedy)["data"]["rows"] == {"train": 200}


@pytest.mark.parametrize("header", ["0,1,2", "name,2019,2020", "a,NA,c"])
def test_a_header_may_have_numbers(header):
    assert fit({"csv": f"{header}\n{ROWS}"}, header.split(",")[2])["data"]["rows"] == {"train": 200}


def test_a_note_at_the_side_does_not_hide_the_header():
    text = ("a,b,c\n" + ROWS).replace("\n", ",,,,,\n").replace(",,,,,\n1", ",,,,,see\n1", 1)
    assert fit({"csv": text}, "c")["data"]["rows"] == {"train": 200}


def test_a_skipped_title_is_said():
    assert "line 3" in fit({"csv": "Harvest\n\na,b,c\n" + ROWS}, "c")["data"]["notes"][0]


def test_one_column_may_start_with_a_missing_word():
    model = fit({"x": NUMBERS, "y": NUMBERS}, "y", model=TREE)
    assert predict(model, {"csv": "x\nNA\n50\n"})["predictions"][1:] == [50]


@pytest.mark.parametrize(
    ("keys", "path"),
    [({"types": {"z": "text"}}, "/types/z"), ({"missing": {"z": ["9"]}}, "/missing/z")],
)
def test_a_setting_for_no_column_is_refused(keys, path):
    with pytest.raises(InvalidTable) as raised:
        fitted(NUMBERS, **keys)
    assert raised.value.path == path


def test_keywords_work_as_their_flags_do():
    table = {"my_x": NUMBERS, "y": NOISE}
    short = compare(table, "y", models=["tree:maxDepth=2"], seed=1, types={"my_x": "number"})
    assert (
        short["settings"]["split"]["seed"] == 1 and short["settings"]["models"][0]["maxDepth"] == 2
    )
    settings = fit(table, "y", model="boosting", rounds=3, seed=1)["settings"]["model"]
    assert (settings["kind"], settings["rounds"], settings["seed"]) == ("boosting", 3, 1)
    with pytest.raises(ServiceError, match="twice"):
        compare(table, "y", seed=1, split={"seed": 2})


def test_one_padded_slip_or_a_mixed_frame_leaves_numbers_numbers():
    assert account(fitted(["05", *NUMBERS[1:]]))["kind"] == "number"
    mixed = pd.DataFrame({"x": pd.Series([*NUMBERS[1:], "40"], dtype=object), "y": NOISE})
    assert account(fit(mixed, "y"))["kind"] == "number"


def test_a_measurement_named_like_an_id_is_still_refused_for_its_words():
    with pytest.raises(InvalidTable, match='"humid"'):
        fit({"humid": ["-", *(n / 3 for n in NUMBERS[1:])], "z": NOISE, "y": NUMBERS}, "y")


def test_a_frames_date_may_be_listed_as_missing_and_its_lists_ignored():
    days = pd.to_datetime(["1900-01-01", "2020-01-01", "2020-03-01"] * 4)
    frame = pd.DataFrame({"x": days, "tags": [[1]] * 12, "y": range(12)})
    reply = fit(frame, "y", missing={"x": "1900-01-01"}, ignore="tags")
    assert account(reply)["missingWords"] == {"1900-01-01": 4}
