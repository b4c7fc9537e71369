"""Scores against scikit-learn's, and their errors against SciPy's and the jackknife's."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from trees_service.table.core.folds import Dependence
from trees_service.table.core.observations import Observations
from trees_service.table.evaluation.figures import figures
from trees_service.table.evaluation.metrics import Accuracy, LogLoss, Rmse, metrics_for
from trees_service.table.evaluation.uncertainty import Sampling


def predictions(classes, rows=300):
    """With ties."""
    random = np.random.default_rng(0)
    truth = random.choice(classes, rows, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    weights = random.integers(1, 12, (classes, rows)) + 4 * (np.arange(classes)[:, None] == truth)
    return (weights / weights.sum(axis=0))[classes == 2 :], truth * 1.0


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_for_classes_agree_with_scikit_learn(classes):
    outputs, truth = predictions(classes)
    says, chances = (
        (outputs[0] > 0.5, outputs[0]) if classes == 2 else (outputs.argmax(0), outputs.T)
    )
    mean = "binary" if classes == 2 else "macro"
    expected = {
        "logLoss": metrics.log_loss(truth, chances),
        "accuracy": metrics.accuracy_score(truth, says),
        "balancedAccuracy": metrics.balanced_accuracy_score(truth, says),
        "auc": metrics.roc_auc_score(truth, chances, multi_class="ovr"),
        "averagePrecision": metrics.average_precision_score(truth, chances),
        "precision": metrics.precision_score(truth, says, average=mean),
        "recall": metrics.recall_score(truth, says, average=mean),
    }
    found = figures(outputs, Observations(truth), classes, Sampling(len(truth)))
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert found["confusionMatrix"] == metrics.confusion_matrix(truth, says).tolist()


def test_scores_for_numbers_agree_with_scikit_learn():
    outputs, truth = predictions(2)
    found = figures(outputs, Observations(truth), 0, Sampling(len(truth)))
    scorers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    expected = [scorer(truth, outputs[0]) for scorer in scorers]
    assert [found[key] for key in ("rmse", "mae", "r2")] == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("place", range(5))
def test_a_term_is_its_rows_influence(classes, place):
    (outputs, truth), metric = predictions(classes), metrics_for(classes)[place]
    terms, rows = metric.terms(outputs, Observations(truth)), len(truth)
    without = [
        metric.score(metric.terms(np.delete(outputs, row, 1), Observations(np.delete(truth, row))))
        for row in range(rows)
    ]
    jackknifed = rows * metric.score(terms) - (rows - 1) * np.array(without)
    assert np.corrcoef(terms, jackknifed)[0, 1] > 0.98
    assert terms.std() == pytest.approx(jackknifed.std(), 0.1)


def test_saying_never_of_a_rare_class_does_not_pay():
    truth = (np.arange(10_000) < 10) * 1.0
    never, share = (
        LogLoss().terms(np.full((1, 10_000), p), Observations(truth)).mean() for p in (0, 0.001)
    )
    assert 1.5 * share < never < 3 * share


@pytest.mark.parametrize("rows", [2, 3, 4, 31, 400])
def test_tests_and_intervals_agree_with_scipy(rows):
    random, sampling = np.random.default_rng(rows), Sampling(rows)
    ours, theirs = random.normal(size=(2, rows)) ** 2
    assert Rmse().paired_p(ours - theirs, sampling) == pytest.approx(
        stats.ttest_rel(ours, theirs).pvalue
    )
    low, high, _ = Rmse().interval(ours, Observations(ours), sampling)
    reach = stats.t.ppf(0.975, rows - 1) * stats.sem(ours) / ours.mean()
    assert np.log(ours.mean() / low**2) == pytest.approx(reach)
    assert np.log(high**2 / ours.mean()) >= min(reach, 10) - 1e-6
    ours, theirs = (np.arange(rows) % 3 == 0) * 1.0, random.integers(0, 2, rows) * 1.0
    wilson = stats.binomtest(int(ours.sum()), rows).proportion_ci(method="wilson")
    assert Accuracy().interval(ours, Observations(ours), sampling)[:2] == pytest.approx(wilson)
    if differ := int((ours != theirs).sum()):
        exact = stats.binomtest(int((ours > theirs).sum()), differ).pvalue
        assert Accuracy().paired_p(ours - theirs, sampling) == pytest.approx(exact)


def test_copies_within_a_group_count_as_one_row():
    terms = np.random.default_rng(0).normal(size=50)
    groups = Sampling.of(Observations(np.zeros(400)), Dependence("group", "", np.arange(400) // 8))
    assert groups.standard_error(terms.repeat(8)) == pytest.approx(stats.sem(terms), 0.01)
