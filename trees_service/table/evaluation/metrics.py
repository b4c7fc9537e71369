"""What a score measures, how far it can be trusted, and how two models' scores are compared."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf, isnan, sqrt

import numpy as np

from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.core.losses import PoissonLoss, QuantileLoss, own_chances
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.observations import Observations, ideal_outputs
from trees_service.table.evaluation import uncertainty
from trees_service.table.evaluation.ranking import Ranking
from trees_service.table.evaluation.uncertainty import Interval, Sampling

_LEAST_SHARE = 1e-3  # of what the baseline predicts; no chance or rate counts as less
_FEWEST_OF_A_CLASS = 20  # for an interval that rests on that class's rows
_FEWEST_SQUARES = 200  # in fewer, a heavy tail often fails to show


class Metric(ABC):
    name: str  # in requests and replies
    title: str  # in sentences
    higher_is_better = False
    ranks = False  # whether only the order of the probabilities counts

    @abstractmethod
    def terms(self, outputs: Outputs, observed: Observations) -> Floats:
        """One for each row. Their plain mean gives the score, and their spread its error.

        Each is the score plus its row's influence on it, which without weights may simply be the
        row's loss. They are NaN if these rows cannot give a score.
        """

    def from_mean(self, mean: float) -> float:
        return mean

    def score(self, terms: Floats) -> float:
        return self.from_mean(float(terms.sum()) / len(terms))

    def interval(self, terms: Floats, observed: Observations, sampling: Sampling) -> Interval:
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

    def best_guess(self, observed: Observations, classes: int) -> Outputs:
        """The best outputs that ignore the features."""
        rates = observed.as_rates()
        return np.array([[rates.mean(ideal)] for ideal in ideal_outputs(rates.targets, classes)])


class RowMetric(Metric):
    """The weighted mean of a figure that each row has for itself."""

    @abstractmethod
    def by_row(self, outputs: Outputs, observed: Observations) -> Floats: ...

    def terms(self, outputs: Outputs, observed: Observations) -> Floats:
        return mean_terms(self.by_row(outputs, observed), observed)


def mean_terms(values: Floats, observed: Observations) -> Floats:
    """The terms of these values' weighted mean; see `Metric.terms`."""
    if observed.weights is None:
        return values
    mean = observed.mean(values)
    return mean + observed.row_shares * (values - mean)


class LogLoss(RowMetric):
    """A leaf's 0 would cost without end, so no chance counts as far below its class's share."""

    name, title = "logLoss", "log loss"

    def by_row(self, outputs: Outputs, observed: Observations) -> Floats:
        floors = _class_totals(observed) * (_LEAST_SHARE / len(observed))
        least = floors.take(observed.targets.astype(np.int64))
        losses: Floats = abs(np.log(own_chances(outputs, observed.targets).clip(least, 1)))
        return losses


class Accuracy(RowMetric):
    name, title, higher_is_better = "accuracy", "accuracy", True

    def __init__(self, threshold: float = 0.5) -> None:
        self._threshold = threshold

    def by_row(self, outputs: Outputs, observed: Observations) -> Floats:
        right: Floats = (likeliest_class(outputs, self._threshold) == observed.targets) * 1.0
        return right

    def interval(self, terms: Floats, observed: Observations, sampling: Sampling) -> Interval:
        return uncertainty.share_interval(terms, observed.effective_rows, sampling)

    def paired_p(self, differences: Floats, sampling: Sampling) -> float:
        if sampling.row_worth < 1:  # McNemar counts rows, so it cannot weigh them
            return super().paired_p(differences, sampling)
        scale = sampling.design_effect(differences)
        more, fewer = (round((sign * differences > 0).sum() / scale) for sign in (1, -1))
        return uncertainty.mcnemar_p(more, fewer)


class _ByClass(Metric):
    """A share in which a rare class weighs as much as a common one."""

    higher_is_better = True
    row_worth = 1.0  # at most, beside a row that is simply right or wrong; found by simulation

    def interval(self, terms: Floats, observed: Observations, sampling: Sampling) -> Interval:
        classes = np.unique(observed.targets)
        counts = np.array(
            [observed.take(observed.targets == one).effective_rows for one in classes]
        )
        even = len(counts) ** 2 / float((1 / counts).sum())  # as many rows of even classes
        interval = uncertainty.share_interval(terms, even * self.row_worth, sampling)
        return interval._replace(holds=interval.holds and counts.min() >= _FEWEST_OF_A_CLASS)


class BalancedAccuracy(_ByClass):
    name, title = "balancedAccuracy", "balanced accuracy"

    def __init__(self, threshold: float = 0.5) -> None:
        self._accuracy = Accuracy(threshold)

    def terms(self, outputs: Outputs, observed: Observations) -> Floats:
        right, classes = self._accuracy.by_row(outputs, observed), observed.targets.astype(np.int64)
        totals, shares = _class_totals(observed), observed.row_shares
        recalls = np.bincount(classes, right * shares) / np.where(totals > 0, totals, 1)
        slopes = shares * (right - recalls.take(classes)) / totals.take(classes)
        terms: Floats = (recalls.sum() + len(right) * slopes) / np.count_nonzero(totals)
        return terms


class _Ranked(_ByClass):
    """With more than two classes, the mean of each against the rest."""

    ranks = True

    @abstractmethod
    def _terms_of(self, ranking: Ranking) -> Floats: ...

    def terms(self, outputs: Outputs, observed: Observations) -> Floats:
        targets, shares = observed.targets, observed.row_shares
        held = _class_totals(observed).nonzero()[0]
        if len(held) < 2:
            return np.full(len(targets), np.nan)
        if len(outputs) == 1:
            return self._terms_of(Ranking(outputs[0], targets == 1, shares))
        total = sum(
            self._terms_of(Ranking(outputs[label], targets == label, shares)) for label in held
        )
        return np.divide(total, len(held))


class Auc(_Ranked):
    name, title, row_worth = "auc", "AUC", 0.5

    def _terms_of(self, ranking: Ranking) -> Floats:
        return ranking.auc_terms()


class AveragePrecision(_Ranked):
    name, title, row_worth = "averagePrecision", "average precision", 0.25

    def _terms_of(self, ranking: Ranking) -> Floats:
        return ranking.average_precision_terms()


class Rmse(RowMetric):
    name, title = "rmse", "RMSE"

    def by_row(self, outputs: Outputs, observed: Observations) -> Floats:
        squares: Floats = (observed.expected(outputs)[0] - observed.targets) ** 2
        return squares

    def from_mean(self, mean: float) -> float:
        return sqrt(max(mean, 0))

    def interval(self, terms: Floats, observed: Observations, sampling: Sampling) -> Interval:
        interval = super().interval(terms, observed, sampling)
        return interval._replace(
            holds=interval.holds and observed.effective_rows >= _FEWEST_SQUARES
        )


class Mae(RowMetric):
    name, title = "mae", "MAE"

    def by_row(self, outputs: Outputs, observed: Observations) -> Floats:
        errors: Floats = abs(observed.expected(outputs)[0] - observed.targets)
        return errors

    def best_guess(self, observed: Observations, classes: int) -> Outputs:
        return QuantileLoss(0.5).start(observed.as_rates())[None]


class PinballLoss(RowMetric):
    """What a prediction of this quantile lowers."""

    name, title = "pinballLoss", "pinball loss"

    def __init__(self, quantile: float) -> None:
        self._loss = QuantileLoss(quantile)

    def by_row(self, outputs: Outputs, observed: Observations) -> Floats:
        return self._loss.losses(observed.expected(outputs), observed.targets) / 2

    def best_guess(self, observed: Observations, classes: int) -> Outputs:
        return self._loss.start(observed.as_rates())[None]


class PoissonDeviance(RowMetric):
    """As in log loss, no rate counts as far below the mean."""

    name, title = "poissonDeviance", "Poisson deviance"

    def by_row(self, outputs: Outputs, observed: Observations) -> Floats:
        rates = outputs.clip(_LEAST_SHARE * self.best_guess(observed, 0))
        return 2 * PoissonLoss().losses(observed.expected(rates), observed.targets)


def _class_totals(observed: Observations) -> Floats:
    """They add up to the number of rows."""
    return np.bincount(observed.targets.astype(np.int64), observed.row_shares).astype(np.float64)


def metrics_for(classes: int, threshold: float = 0.5) -> list[Metric]:
    """Those that every model gets. The first is the default."""
    if not classes:
        return [Rmse(), Mae()]
    return [LogLoss(), Accuracy(threshold), BalancedAccuracy(threshold), Auc(), AveragePrecision()]


def plain_metric(classes: int) -> Metric:
    """What `scores` measure."""
    return Accuracy() if classes else Rmse()


def deciding_metric(name: str | None, classes: int, quantile: float | None = None) -> Metric:
    """`quantile` is the one that all the models predict, if they do."""
    known = metrics_for(classes) + [PoissonDeviance()] * (not classes)
    if name == PinballLoss.name and not classes:
        if quantile is None:
            problem = "The pinball loss is for models that all predict the same quantile."
            raise InvalidRequest(problem, "/metric")
        return PinballLoss(quantile)
    for metric in known:
        if name in (None, metric.name):
            return metric
    problem = f"{quoted(name)} cannot score {'classes' if classes else 'numbers'}."
    advice = f"Use {', '.join(quoted(metric.name) for metric in known)}; or set {{task}}."
    raise InvalidRequest(problem, "/metric", advice=advice)
