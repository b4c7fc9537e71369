"""What a score measures, how far it can be trusted, and how two models' scores are compared."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf, isnan, sqrt

import numpy as np

from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.evaluation import uncertainty
from trees_service.table.evaluation.ranking import Ranking
from trees_service.table.evaluation.uncertainty import Interval, Sampling
from trees_service.table.model.models import likeliest_class

_LEAST_CHANCE = 1e-3  # of a class's share
_FEWEST_OF_A_CLASS = 20  # for an interval that rests on that class's rows
_FEWEST_SQUARES = 200  # in fewer, a heavy tail often fails to show


class Metric(ABC):
    name: str  # in requests and replies
    title: str  # in sentences
    higher_is_better = False
    ranks = False  # whether only the order of the probabilities counts

    @abstractmethod
    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        """One for each row. Their mean gives the score, and their spread its error.

        They are the rows' own losses, or else the score plus each row's influence on it. They are
        NaN if these rows cannot give a score.
        """

    def from_mean(self, mean: float) -> float:
        return mean

    def score(self, terms: Floats) -> float:
        return self.from_mean(float(terms.sum()) / len(terms))

    def interval(self, terms: Floats, targets: Floats, sampling: Sampling) -> Interval:
        low, high, holds = uncertainty.positive_mean_interval(terms, sampling)
        return Interval(self.from_mean(low), self.from_mean(high), holds)

    def paired_p(self, differences: Floats, sampling: Sampling) -> float:
        """Two-sided, for two models' terms on the same rows."""
        return uncertainty.mean_p(differences, sampling)

    def gain(self, ours: float, theirs: float) -> float:
        """Positive if `ours` is the better score."""
        return ours - theirs if self.higher_is_better else theirs - ours

    def first_best(self, scores: Sequence[float | None]) -> int:
        gains = [-inf if score is None or isnan(score) else self.gain(score, 0) for score in scores]
        return gains.index(max(gains))

    def best_guess(self, ideal: Outputs) -> Outputs:
        """The best outputs that ignore the features, from those that would be exactly right."""
        guess: Outputs = ideal.mean(axis=1, keepdims=True)
        return guess


class LogLoss(Metric):
    """A leaf's 0 would cost without end, so no chance counts as far below its class's share."""

    name, title = "logLoss", "log loss"

    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        classes = targets.astype(np.int64)
        if len(outputs) == 1:
            chances = abs(1 - targets - outputs[0])
        else:
            chances = np.take_along_axis(outputs, classes[None], axis=0)[0]
        floors = np.bincount(classes) * (_LEAST_CHANCE / len(classes))
        losses: Floats = abs(np.log(chances.clip(floors.take(classes), 1)))
        return losses


class Accuracy(Metric):
    name, title, higher_is_better = "accuracy", "accuracy", True

    def __init__(self, threshold: float = 0.5) -> None:
        self._threshold = threshold

    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        right: Floats = (likeliest_class(outputs, self._threshold) == targets) * 1.0
        return right

    def interval(self, terms: Floats, targets: Floats, sampling: Sampling) -> Interval:
        return uncertainty.share_interval(terms, len(terms), sampling)

    def paired_p(self, differences: Floats, sampling: Sampling) -> float:
        scale = sampling.design_effect(differences)
        more, fewer = (round((sign * differences > 0).sum() / scale) for sign in (1, -1))
        return uncertainty.mcnemar_p(more, fewer)


class _ByClass(Metric):
    """A share in which a rare class weighs as much as a common one."""

    higher_is_better = True
    row_worth = 1.0  # at most, beside a row that is simply right or wrong; found by simulation

    def interval(self, terms: Floats, targets: Floats, sampling: Sampling) -> Interval:
        counts = _class_counts(targets)
        counts = counts[counts > 0]
        even = len(counts) ** 2 / float((1 / counts).sum())  # as many rows of even classes
        interval = uncertainty.share_interval(terms, even * self.row_worth, sampling)
        return interval._replace(holds=interval.holds and counts.min() >= _FEWEST_OF_A_CLASS)


class BalancedAccuracy(_ByClass):
    name, title = "balancedAccuracy", "balanced accuracy"

    def __init__(self, threshold: float = 0.5) -> None:
        self._accuracy = Accuracy(threshold)

    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        right, classes = self._accuracy.terms(outputs, targets), targets.astype(np.int64)
        counts = _class_counts(targets)
        recalls, held = np.bincount(classes, right) / counts.clip(1), np.count_nonzero(counts)
        slopes = (right - recalls.take(classes)) / counts.take(classes)
        terms: Floats = (recalls.sum() + len(right) * slopes) / held
        return terms


class _Ranked(_ByClass):
    """With more than two classes, the mean of each against the rest."""

    ranks = True

    @abstractmethod
    def _terms_of(self, ranking: Ranking) -> Floats: ...

    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        held = _class_counts(targets).nonzero()[0]
        if len(held) < 2:
            return np.full(len(targets), np.nan)
        if len(outputs) == 1:
            return self._terms_of(Ranking(outputs[0], targets == 1))
        total = sum(self._terms_of(Ranking(outputs[label], targets == label)) for label in held)
        return np.divide(total, len(held))


class Auc(_Ranked):
    name, title, row_worth = "auc", "AUC", 0.5

    def _terms_of(self, ranking: Ranking) -> Floats:
        return ranking.auc_terms()


class AveragePrecision(_Ranked):
    name, title, row_worth = "averagePrecision", "average precision", 0.25

    def _terms_of(self, ranking: Ranking) -> Floats:
        return ranking.average_precision_terms()


class Rmse(Metric):
    name, title = "rmse", "RMSE"

    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        squares: Floats = (outputs[0] - targets) ** 2
        return squares

    def from_mean(self, mean: float) -> float:
        return sqrt(mean)

    def interval(self, terms: Floats, targets: Floats, sampling: Sampling) -> Interval:
        interval = super().interval(terms, targets, sampling)
        return interval._replace(holds=interval.holds and len(terms) >= _FEWEST_SQUARES)


class Mae(Metric):
    name, title = "mae", "MAE"

    def terms(self, outputs: Outputs, targets: Floats) -> Floats:
        errors: Floats = abs(outputs[0] - targets)
        return errors

    def best_guess(self, ideal: Outputs) -> Outputs:
        guess: Outputs = np.median(ideal, axis=1, keepdims=True)
        return guess


def _class_counts(targets: Floats) -> Integers:
    return np.bincount(targets.astype(np.int64))


def metrics_for(classes: int, threshold: float = 0.5) -> list[Metric]:
    """The first is the default."""
    if not classes:
        return [Rmse(), Mae()]
    return [LogLoss(), Accuracy(threshold), BalancedAccuracy(threshold), Auc(), AveragePrecision()]


def plain_metric(classes: int) -> Metric:
    """What `scores` measure."""
    return Accuracy() if classes else Rmse()


def deciding_metric(name: str | None, classes: int) -> Metric:
    known = metrics_for(classes)
    for metric in known:
        if name in (None, metric.name):
            return metric
    problem = f"{quoted(name)} cannot score {'classes' if classes else 'numbers'}."
    advice = f"Use {', '.join(quoted(metric.name) for metric in known)}; or set {{task}}."
    raise InvalidRequest(problem, "/metric", advice=advice)
