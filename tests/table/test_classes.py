"""More than two classes, and labels as they were written."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from tests.render.pages import both
from tests.support import run, validator
from tests.table.samples import as_csv, orchard
from trees_service import LimitExceeded, compare, dispatch, fit, predict
from trees_service.render.text import as_text

EXACT_TREE = {"kind": "tree", "minLeaf": 1, "prune": False}
IRIS = datasets.load_iris(as_frame=True).frame


def repeated(labels):
    return as_csv({"x": [n % len(labels) for n in range(30)], "y": (labels * 15)[:30]})


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["01", "02"], None),
        (["1", "01", "001"], None),
        (["1.1", "1.10", "1.2"], None),
        (["1234567890123456789", "1234567890123456788"], None),
        (["1234567890123456789", "1234567890123456788", "7"], None),
        (["0", "1"], [0, 1]),
        (["-1", "2", "10"], [-1, 2, 10]),
        (["0.0", "1.0"], [0.0, 1.0]),
        (["0", "0", "0.0", "1", "1", "1.0"], [0, 0, 0, 1, 1, 1]),
    ],
)
def test_labels_come_back_as_written(written, labels):
    table = {"csv": repeated(written)}
    found = predict(fit(table, "y", model=EXACT_TREE), table)["predictions"][: len(written)]
    assert repr(found) == repr(labels or written)


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        (["AA", "Aa", "aa", "NA"], "category"),
        (["1", "2", "3"], "string"),
        ([2**62 + 1, 2**62 + 2, 2**61 + 1], "Int64"),
    ],
)
def test_a_frames_labels_come_back_as_they_are(labels, dtype):
    y = pd.Series([*labels, None] * 10, dtype=dtype)
    table = pd.DataFrame({"x": np.arange(len(y)) % (len(labels) + 1), "y": y})
    assert predict(fit(table, "y", model=EXACT_TREE), table)["predictions"][: len(labels)] == labels


def test_labels_that_are_merged_are_named():
    data = fit({"csv": repeated(["AA", "AA", "Aa", "b", " b "])}, "y", model=EXACT_TREE)["data"]
    (warning,) = data["warnings"]
    assert 'count as one ("AA"/"Aa").' in warning


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (list(range(10)) * 5, "classification"),
        (list(range(10)) * 4 + [0] * 9, "regression"),
        (list(range(11)) * 9, "regression"),
        ([0, 0.5, 1] * 20, "regression"),
        ([f"{n:02}" for n in range(20)] * 2, "classification"),
        (pd.Categorical(list(range(20)) * 2), "classification"),
    ],
)
def test_which_numbers_are_classes(y, task):
    table = pd.DataFrame({"x": np.arange(len(y)) % 7, "y": y})
    assert fit(table, "y", model=EXACT_TREE)["data"]["task"] == task


@pytest.mark.parametrize("operation", ["compare", "stability", "tune", "fit"])
def test_every_operation_and_report_takes_them(operation):
    request = {"operation": operation, "table": {"csv": IRIS.to_csv(index=False)}}
    reply = dispatch(request := request | {"target": "target"})
    validator(f"{operation}.reply").validate(reply)
    # The settings name the task, so with them nothing is guessed.
    told, unguessed = dispatch(request | reply["settings"]), reply | {"data": dict(reply["data"])}
    guess = unguessed["data"].pop("taskGuess")
    if operation == "compare":
        unguessed["verdict"] = reply["verdict"].removeprefix(f"{guess} ")
    assert told == unguessed
    opening = as_text(request, reply).partition(";")[0]
    assert opening == '"target" holds 3 different whole numbers, which are taken as classes'
    for words in both(request):
        assert "--task regression" in words and 'into 3 classes: "0", "1", "2"' in words
    assert "--task" not in as_text(request | reply["settings"], told)


def test_digits_are_classified():
    reply = compare(datasets.load_digits(as_frame=True).frame, "target")
    assert reply["data"]["classes"] == list(range(10))
    assert min(model["scores"]["test"] for model in reply["models"][1:]) > 0.96
    assert np.sum(reply["models"][1]["metrics"]["confusionMatrix"]) == reply["data"]["rows"]["test"]


@pytest.mark.parametrize("kind", ["tree", "forest", "boosting", "stack"])
def test_a_hundred_classes_and_no_more(kind):
    x = np.arange(1212) % 101
    table = {"x": x, "y": [f"c{n:03}" for n in x]}
    with pytest.raises(LimitExceeded, match="101 classes"):
        fit(table, "y")
    table["y"] = [None if label == "c100" else label for label in table["y"]]
    reply = predict(fit(table, "y", model={"kind": kind}), {"x": list(range(100))})
    validator("predict.reply").validate(reply)
    chances = np.array(reply["probabilities"])
    assert chances.sum(axis=1) == pytest.approx(np.ones(100))
    assert reply["predictions"] == [reply["classes"][n] for n in chances.argmax(axis=1)]
    assert (chances.argmax(axis=1) == np.arange(100)).mean() > 0.9


def test_the_page_shows_confusions_of_few_classes_and_of_many():
    def page(classes):
        table = {
            "x": [n % classes // 2 for n in range(600)],
            "y": [f"c{n % classes}" for n in range(600)],
        }
        models = [{"kind": "tree"}]
        return both(
            {"operation": "compare", "table": {"columns": table}, "target": "y", "models": models}
        )[1]

    assert "says c0 says c1 says c2 is c0 200 0 0 is c1 200 0 0 is c2 0 0 200" in page(3)
    assert "The commonest mistakes is says rows c1 c0 30" in page(20)
    assert "is c1, says c0: 20" in page(30)


def test_the_command_writes_a_probability_for_each_class(tmp_path):
    (tmp_path / "data.csv").write_text(as_csv(orchard()), "utf-8")
    run(b"", "fit", "data.csv", "--target", "colour", "--trees", "3", "-o", "m", cwd=tmp_path)
    header, first, *_ = (
        run(b"", "predict", "m", "data.csv", cwd=tmp_path).stdout.decode().split("\n")
    )
    assert header == "predicted colour,probability of blue,probability of grün,probability of red"
    assert sum(map(float, first.split(",")[1:])) == pytest.approx(1)


def test_rare_classes_are_named_once():
    table = {"x": np.arange(300) % 7, "y": ["a", "b"] * 147 + ["c", "d"] * 3}
    (warning,) = compare(table, "y", models=[EXACT_TREE])["data"]["warnings"]
    assert warning.endswith('"c", "d".')
