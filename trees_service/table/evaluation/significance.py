"""Models on a dataset's test rows, one split's after another's."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np

from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.core.observations import ideal_outputs
from trees_service.table.core.statistics import midranks, uncommon_rows
from trees_service.table.evaluation.figures import figures, terms_of
from trees_service.table.evaluation.metrics import Mae, Metric, Rmse, plain_metric
from trees_service.table.evaluation.uncertainty import LEVEL, Sampling, mean_p
from trees_service.table.ingest.data_warnings import dominant
from trees_service.table.ingest.dataset import Dataset

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Judged, PairedTest

# Under cross-validation a row is both tested and trained on, so the rows' errors are not
# independent. Where two models differ only by the noise that they fit, that doubles the variance
# of their difference. It adds far less to that of one model's score.
_RIVAL_INFLATION, _SCORE_INFLATION = 2.0, 1.2
_CLEARLY_LESS = 0.98
_FEW_ROWS = 100


class ModelJudge:
    def __init__(
        self, data: Dataset, metric: Metric, baseline: Outputs, recent: Outputs | None
    ) -> None:
        """In time order, beating the baseline takes beating `recent` too, or drift would do it."""
        self.metric, self.plain, self.classes = metric, plain_metric(data.classes), data.classes
        self.baseline, self.recent, self.rows = baseline, recent, data.tested
        self.observed = data.observed.take(self.rows)
        self._ends = np.cumsum([len(split.test) for split in data.splits])
        self._alone = Sampling.of(self.observed, data.dependence and data.dependence.of(self.rows))
        self._guess = baseline if len(data.splits) > 1 else None
        self.sampling = self._inflated(_SCORE_INFLATION)
        if np.isnan(self.terms(baseline)[0]):
            problem = f"The test rows hold only one class, so they give no {metric.title}."
            raise InvalidTable(problem, "/metric", advice="Set another {metric}, or {folds}.")

    def _inflated(self, factor: float) -> Sampling:
        return self._alone._replace(inflation=factor if len(self._ends) > 1 else 1)

    def terms(self, outputs: Outputs, metric: Metric | None = None) -> Floats:
        return terms_of(metric or self.metric, outputs, self.observed, self._guess)

    def score(self, outputs: Outputs, metric: Metric | None = None) -> float:
        return (metric or self.metric).score(self.terms(outputs, metric))

    def judged(self, outputs: Outputs) -> Judged:
        metrics = figures(
            outputs, self.observed, self.classes, self.sampling, 0.5, self._guess, self.metric
        )
        return {"interval": deepcopy(metrics["intervals"].get(self.plain.name)), "metrics": metrics}

    def versus(self, outputs: Outputs, rival: Outputs, metric: Metric | None = None) -> PairedTest:
        """Against another model."""
        return self._paired(outputs, rival, metric or self.metric, self._inflated(_RIVAL_INFLATION))

    def versus_baseline(self, outputs: Outputs, metric: Metric | None = None) -> PairedTest:
        metric = metric or self.metric
        # Where fitted noise costs a model, that more than makes up for the shared rows.
        sampling = self._inflated(_RIVAL_INFLATION) if metric.higher_is_better else self._alone
        test = self._paired(outputs, self.baseline, metric, sampling)
        p, is_ahead = test["p"], test["gain"] > 0
        if (by_ranks := self.unblunted_p(outputs)) is not None:
            p, is_ahead = by_ranks, True
        elif is_ahead and self._has_few_uncommon_rows():
            # Tiny gains on the many common rows look sure, however the few others fall.
            p = max(p, self._ranking_p(outputs, self._alone))
        if is_ahead and self.recent is not None and not metric.ranks:
            lately = self.versus(outputs, self.recent, metric)
            p = max(p, lately["p"] if lately["gain"] > 0 else 1)
        return test | {"p": p, "withinNoise": p >= LEVEL, "better": is_ahead and p < LEVEL}

    def _paired(
        self, outputs: Outputs, rival: Outputs, metric: Metric, sampling: Sampling
    ) -> PairedTest:
        ours, theirs = self.terms(outputs, metric), self.terms(rival, metric)
        p = metric.paired_p(ours - theirs, sampling)
        gain = metric.gain(metric.score(ours), metric.score(theirs))
        return {
            "difference": self.score(outputs, self.plain) - self.score(rival, self.plain),
            "gain": gain,
            "p": p,
            "withinNoise": p >= LEVEL,
            "better": gain > 0 and p < LEVEL,
        }

    def squared_errors(self, outputs: Outputs) -> Floats:
        """Each times its row's weight."""
        return Rmse().by_row(outputs, self.observed) * self.observed.row_shares

    def outliers(self, outputs: Outputs) -> Integers:
        """The places of the few rows that carry most of a model's squared error; or none."""
        if not isinstance(self.metric, Rmse | Mae):  # the others expect a long tail
            return np.arange(0)
        return dominant(self.squared_errors(outputs))

    def is_blunted(self, outputs: Outputs) -> bool:
        return any(len(self.outliers(one)) for one in (outputs, self.baseline))

    def unblunted_p(self, outputs: Outputs) -> float | None:
        """If a few rows swamp the errors and the model is ahead: whether it ranks the targets."""
        if not self.is_blunted(outputs):
            return None
        scores = (
            (self.score(outputs, m), self.score(self.baseline, m)) for m in (self.metric, Mae())
        )
        if all(ours > _CLEARLY_LESS * theirs for ours, theirs in scores):
            return None
        p = self._ranking_p(outputs, self._inflated(_RIVAL_INFLATION))
        return p if p < 1 else None

    def _has_few_uncommon_rows(self) -> bool:
        return (
            self.classes > 0
            and uncommon_rows(self.observed.targets) * self._alone.row_worth < _FEW_ROWS
        )

    def _ranking_p(self, outputs: Outputs, sampling: Sampling) -> float:
        """That the outputs' ranks agree with the targets'; 1 if they lean the other way."""
        pairs = zip(outputs, ideal_outputs(self.observed.as_rates().targets, self.classes))
        agreement = np.sum([self._ranks(said) * self._ranks(true) for said, true in pairs], axis=0)
        agreement *= self.observed.row_shares
        return mean_p(agreement, sampling) if agreement.sum() > 0 else 1.0

    def _ranks(self, values: Floats) -> Floats:
        """Within each split, as shares of its rows, less their mean."""
        parts = np.split(values, self._ends[:-1])
        ranks = [midranks(part) / len(part) for part in parts]
        shares = np.split(self.observed.row_shares, self._ends[:-1])
        return np.concatenate([own - np.average(own, weights=w) for own, w in zip(ranks, shares)])


def stands_out(test: PairedTest, tries: int) -> bool:
    """Whether a model is better, allowing for this many having had a try."""
    return test["better"] and test["p"] < LEVEL / tries
