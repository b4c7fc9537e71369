"""`evaluate`, `threshold`, and the shuffling behind importance."""

import numpy as np
import pytest
from sklearn import metrics

from tests.support import validator
from tests.table.samples import QUICK, orchard
from trees_service import ServiceError, evaluate, fit, predict
from trees_service.protocol.validation import parse
from trees_service.table.contract.format3 import FittedModel
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.model.loading import loaded
from trees_service.table.core.model.shuffling import Shuffle
from trees_service.table.workers import Workers

NEW = orchard(200, seed=1)


def model_of(target, **keys):
    return fit(orchard(), target, ignore=["price"] * (target == "sold"), **keys)["model"]


@pytest.mark.parametrize("target", ["sold", "colour", "price"])
def test_the_figures_are_those_of_the_predictions(target):
    model = model_of(target)
    reply, said = evaluate(model, NEW), predict(model, NEW)["predictions"]
    validator("evaluate.reply").validate(reply)
    truth, said = zip(*(pair for pair in zip(NEW[target], said) if pair[0] is not None))
    name = "rmse" if target == "price" else "accuracy"
    scorer = metrics.root_mean_squared_error if target == "price" else metrics.accuracy_score
    low, high = reply["metrics"]["intervals"][name]
    assert low < reply["metrics"][name] == pytest.approx(scorer(truth, said)) and high > low
    assert (reply["rows"], reply["droppedRows"]) == (len(truth), 200 - len(truth))
    assert sum(entry["rows"] for entry in reply["calibration"]) == len(truth)


def test_each_threshold_gives_what_predict_would():
    model, truth = model_of("sold"), np.array(NEW["sold"]) == "Yes"
    for entry in evaluate(model, NEW)["thresholds"][::4]:
        said = np.array(predict(model, NEW, threshold=entry["threshold"])["predictions"]) == "Yes"
        assert (entry["truePositive"], entry["falsePositive"]) == (
            (said & truth).sum(),
            (said & ~truth).sum(),
        )
        found = evaluate(model, NEW, threshold=entry["threshold"])["metrics"]
        assert (found["recall"], found["accuracy"]) == (entry["recall"], entry["accuracy"])


def test_calibration_shows_probabilities_that_are_too_sure():
    sure = model_of("sold", model={"kind": "tree", "maxDepth": 16, "minLeaf": 1})
    low, high = evaluate(sure, NEW)["calibration"]
    assert low["predicted"] == 0 < low["observed"] < high["observed"] < high["predicted"] == 1


def test_labels_are_matched_however_they_are_spelled():
    model = model_of("sold")
    assert evaluate(model, NEW | {"sold": [f" {s.upper()}" for s in NEW["sold"]]}) == evaluate(
        model, NEW
    )
    rest = evaluate(model_of("colour", positive="red"), NEW)["metrics"]["confusionMatrix"]
    assert sum(rest[1]) == NEW["colour"].count("red")


@pytest.mark.parametrize(
    ("target", "table", "keys", "words"),
    [
        ("sold", {"sold": ["Maybe"] * 200}, {}, "none of the model's classes"),
        ("sold", {"sold": [None] * 200}, {}, "missing in every row"),
        ("price", {"price": ["dear"] * 200}, {}, "predicts numbers"),
        ("price", {}, {"threshold": 0.3}, "for two classes"),
        ("sold", {}, {"threshold": 1.5}, "threshold"),
    ],
)
def test_a_fault_is_named(target, table, keys, words):
    with pytest.raises(ServiceError, match=words):
        evaluate(model_of(target), NEW | table, **keys)


@pytest.mark.parametrize("target", ["sold", "colour", "price"])
@pytest.mark.parametrize("spec", QUICK[:3], ids=lambda spec: spec["kind"])
@pytest.mark.parametrize("depth", [2, 16])
def test_shuffling_all_sets_at_once_is_shuffling_each(spec, target, depth):
    predictor = loaded(parse(FittedModel, model_of(target, model=spec)))
    model, encoder = predictor.model, predictor.encoder
    random, workers, size = np.random.default_rng(0), Workers(1), model.trees.size
    own, donors = random.integers(0, encoder.bin_counts, (2, 70, len(encoder.features)), np.uint16)
    expected, sets = [], np.arange(own.shape[1]) % 3
    for number in range(4):
        bins = np.where(sets == number, donors, own).T.copy()
        expected.append(next(model.stages(EncodedRows(bins), workers, [size], [depth])).outputs)
    shuffle = Shuffle(EncodedRows(own.T), EncodedRows(donors.T), sets)
    found = model.shuffled(shuffle, workers, size, depth)
    assert found == pytest.approx(np.concatenate(expected, axis=1))


def test_the_target_is_read_as_it_was_in_training():
    minutes = fit({"x": range(0, 60, 3), "y": [f"{n},5 min" for n in range(20, 40)]}, "y")
    assert evaluate(minutes, {"x": [30], "y": ["30,125 min"]})["metrics"]["rmse"] < 2
    with pytest.raises(ServiceError, match='"30 h"'):
        evaluate(minutes, {"x": [30], "y": ["30 h"]})
    table = {"x": [1, 2, 3] * 5, "y": ["a", "A", "NA"] * 5}
    model = fit(table, "y", types={"y": "text"}, positive="a")
    assert evaluate(model, table)["metrics"]["confusionMatrix"] == [[10, 0], [0, 5]]
