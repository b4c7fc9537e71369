"""Row weights and exposure, through every operation."""

import numpy as np
import pytest
from sklearn import metrics

from tests.support import validator
from tests.table.samples import KINDS, RISKS, numbers_in, policies
from trees_service import (
    InvalidRequest,
    InvalidTable,
    compare,
    evaluate,
    fit,
    predict,
    stability,
    tune,
)

TABLE, NEW = policies(), policies(300, seed=1)
TARGETS = ["cost", "lapsed", "band"]
PLAIN = {
    "tree": {"kind": "tree", "maxDepth": 6, "minLeaf": 1},
    "entropy": {"kind": "tree", "maxLeaves": 9, "minLeaf": 1, "criterion": "entropy"},
    "booster": {"kind": "boosting", "rounds": 15, "minLeaf": 1, "maxDepth": 3},
}


def predicted(table, target, **keys):
    return numbers_in(predict(fit(table, target, features=RISKS, **keys), NEW))


def taken(table, rows):
    return {name: cells[rows] for name, cells in table.items()}


@pytest.mark.parametrize(
    ("target", "model"),
    [
        *((target, PLAIN[name]) for target in TARGETS for name in ("tree", "booster")),
        ("band", PLAIN["entropy"]),
        *(("cost", PLAIN["booster"] | {"loss": loss}) for loss in ("absolute", "poisson")),
        ("cost", PLAIN["booster"] | {"quantile": 0.8}),
    ],
    ids=str,
)
def test_whole_weights_are_repeated_rows(target, model):
    repeated = taken(TABLE, np.arange(400).repeat(TABLE["copies"]))
    weighted = predicted(TABLE, target, model=model, weights="copies")
    assert weighted == pytest.approx(predicted(repeated, target, model=model), rel=1e-6)
    assert weighted != pytest.approx(predicted(TABLE, target, model=model), rel=1e-3)


def test_copies_are_counted_in_the_weights_common_unit():
    table = TABLE | {"copies": TABLE["copies"] + 2}
    repeated = taken(table, np.arange(400).repeat(table["copies"]))
    weighted = predicted(table, "lapsed", model=PLAIN["booster"], weights="copies")
    assert weighted == pytest.approx(predicted(repeated, "lapsed", model=PLAIN["booster"]))


def test_a_row_that_barely_counts_does_not_make_thousands_of_the_rest():
    table, model = TABLE | {"w": np.append(0.001, np.ones(399))}, PLAIN["booster"] | {"l2": 50}
    without = predicted(taken(table, slice(1, None)), "lapsed", model=model)
    assert predicted(table, "lapsed", model=model, weights="w") == pytest.approx(without, abs=0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("target", TARGETS)
def test_the_overall_size_of_weights_changes_nothing(target, kind):
    small, large = (
        predicted(TABLE | {"w": TABLE["years"] * size}, target, model=kind, weights="w")
        for size in (1e-6, 3e6)
    )
    assert small.tolist() == large.tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_equal_weights_are_no_weights_and_zero_drops_a_row(kind):
    kept = TABLE["copies"] > 1
    weighted = predicted(TABLE | {"w": 2.5 * kept}, "cost", model=kind, weights="w")
    assert weighted.tolist() == predicted(taken(TABLE, kept), "cost", model=kind).tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("target", ["cost", "lapsed", "claims"])
def test_weights_twelve_orders_apart_overflow_nothing(target, kind):
    """The heavy rows alone must decide. The light ones say the opposite."""
    table, is_light = policies(1200), np.arange(1200) % 2 == 0
    table["w"] = np.where(is_light, 1e-6, 1e6) * np.random.default_rng(0).uniform(1, 2, 1200)
    table["power"] = np.where(is_light, -table["power"], table["power"])
    keys = {"exposure": "years"} if target == "claims" else {}
    said = predicted(table, target, model=kind, weights="w", **keys)
    heavy = predicted(taken(table, ~is_light), target, model=kind, **keys)
    assert np.corrcoef(said, heavy)[0, 1] > 0.8
    assert said.mean() == pytest.approx(heavy.mean(), rel=0.15)


@pytest.mark.parametrize("kind", KINDS)
def test_a_survey_that_oversamples_a_class_predicts_its_true_rate(kind):
    table, new = policies(3000), policies(9000, seed=1)
    table["w"], weights = (np.where(one["lapsed"] == "yes", 1, 30) for one in (table, new))
    model = fit(table, "lapsed", features=RISKS, weights="w", model=kind, positive="yes")
    said = np.average(predict(model, new)["probabilities"], weights=weights)
    rate = np.average(new["lapsed"] == "yes", weights=weights)  # 1.7%, and 34% without weights
    assert said == pytest.approx(rate, abs=0.005)


@pytest.mark.parametrize("target", TARGETS)
def test_weighted_scores_agree_with_scikit_learn(target):
    model = fit(TABLE, target, features=RISKS, model="boosting", weights="years")
    said, reply = predict(model, NEW), evaluate(model, NEW)
    validator("evaluate.reply").validate(reply)
    truth, keys = NEW[target], {"sample_weight": NEW["years"]}
    scorers = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    if target != "cost":
        scorers = {
            "accuracy": metrics.accuracy_score,
            "balancedAccuracy": metrics.balanced_accuracy_score,
        }
    expected = {name: score(truth, said["predictions"], **keys) for name, score in scorers.items()}
    if target != "cost":
        truth, chances = (
            truth == said["positive"] if "positive" in said else truth,
            numbers_in(said),
        )
        expected |= {
            "logLoss": metrics.log_loss(truth, chances, **keys),
            "auc": metrics.roc_auc_score(truth, chances, multi_class="ovr", **keys),
            "averagePrecision": metrics.average_precision_score(truth, chances, **keys),
        }
    assert {name: reply["metrics"][name] for name in expected} == pytest.approx(expected)
    assert reply["weights"] == "years"


def test_evaluate_says_when_the_weights_are_not_there():
    model = fit(TABLE, "cost", features=RISKS, model="tree", weights="copies")
    reply = evaluate(model, {name: NEW[name] for name in [*RISKS, "cost"]})
    assert "weights" not in reply and "every row counts alike" in reply["warnings"][0]


@pytest.mark.parametrize("operation", [compare, tune, stability, fit])
@pytest.mark.parametrize("key", ["weights", "exposure"])
def test_every_operation_takes_them_and_uses_neither_as_a_feature(operation, key):
    table = {name: TABLE[name] for name in [*RISKS, "years", "claims"]}
    reply = operation(table, "claims", task="regression", **{key: "years"})
    validator(f"{operation.__name__}.reply").validate(reply)
    assert reply["settings"][key] == "years"
    assert [one["role"] for one in reply["data"]["columns"] if one["name"] == "years"] == [key]


def test_the_baseline_and_the_verdict_are_weighted():
    parts = {"part": ["train"] * 250 + ["validation"] * 50 + ["test"] * 100}
    reply = compare(TABLE | parts, "cost", features=RISKS, weights="copies", split_column="part")
    mean = np.average(TABLE["cost"][:250], weights=TABLE["copies"][:250])
    error = np.average((TABLE["cost"][300:] - mean) ** 2, weights=TABLE["copies"][300:]) ** 0.5
    assert reply["baseline"]["prediction"] == pytest.approx(mean)
    assert reply["baseline"]["scores"]["test"] == pytest.approx(error)
    assert 'weighted by "copies"' in reply["verdict"]


@pytest.mark.parametrize("key", ["weights", "exposure"])
@pytest.mark.parametrize(
    ("cell", "words"), [(-1, "cannot be negative"), (None, "every row needs"), ("x", "a number")]
)
def test_a_faulty_cell_is_named(key, cell, words):
    table = TABLE | {"w": [1] * 6 + [cell] + [2] * 393}
    with pytest.raises(InvalidTable, match=f'"w", row 7, .*{words}'):
        fit(table, "claims", **{key: "w"})


@pytest.mark.parametrize("kind", KINDS)
def test_a_rate_is_multiplied_by_each_rows_exposure(kind):
    model = fit(TABLE, "claims", features=RISKS, exposure="years", model=kind)
    rates = numbers_in(predict(model, NEW | {"years": np.ones(300)}))
    assert numbers_in(predict(model, NEW)) == pytest.approx(rates * NEW["years"])
    assert rates.min() >= 0
    total = numbers_in(predict(model, TABLE)).sum()
    assert total == pytest.approx(TABLE["claims"].sum(), rel=0.06)


@pytest.mark.parametrize("kind", KINDS)
def test_the_unit_of_exposure_changes_nothing(kind):
    def said(unit):
        table, new = ({**one, "years": one["years"] * unit} for one in (TABLE, NEW))
        model = fit(table, "claims", features=RISKS, exposure="years", model=kind)
        return numbers_in(predict(model, new))

    assert said(1) == pytest.approx(said(512), rel=1e-4)


def test_exposure_is_judged_by_poisson_deviance():
    reply = compare(TABLE, "claims", features=RISKS, exposure="years")
    assert reply["settings"]["metric"] == "poissonDeviance" and reply["beatsBaseline"]
    model = fit(TABLE, "claims", features=RISKS, exposure="years", model="boosting")
    assert model["settings"]["model"]["loss"] == "poisson"
    expected = metrics.mean_poisson_deviance(NEW["claims"], numbers_in(predict(model, NEW)))
    assert evaluate(model, NEW)["metrics"]["poissonDeviance"] == pytest.approx(expected)


def test_what_exposure_cannot_mean_is_refused():
    with pytest.raises(InvalidRequest, match="has classes"):
        fit(TABLE, "lapsed", exposure="years")
    with pytest.raises(InvalidTable, match="nothing can happen without exposure"):
        fit(TABLE | {"years": (TABLE["claims"] < 3) * 1.5}, "claims", exposure="years")
    model = fit(TABLE, "claims", features=RISKS, exposure="years", model="tree")
    with pytest.raises(InvalidTable, match='rate for each unit of "years"'):
        predict(model, {name: NEW[name] for name in RISKS})
