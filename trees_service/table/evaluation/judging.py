"""Models on a dataset's test rows, one split's after another's."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np

from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.data.cautions import dominant
from trees_service.table.data.counting import midranks, uncommon_rows
from trees_service.table.data.dataset import Dataset
from trees_service.table.evaluation.figures import figures, terms_of
from trees_service.table.evaluation.metrics import Mae, Metric, Rmse, plain_metric
from trees_service.table.evaluation.uncertainty import LEVEL, Sampling, mean_p
from trees_service.table.learners.losses import Loss

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Judged, PairedTest

# Under cross-validation a row is both tested and trained on, so the rows' errors are not
# independent. Where two models differ only by the noise that they fit, that doubles the variance
# of their difference. It adds far less to that of one model's score.
_RIVAL_INFLATION, _SCORE_INFLATION = 2.0, 1.2
_CLEARLY_LESS = 0.98
_FEW_ROWS = 100


class Judge:
    def __init__(
        self, data: Dataset, metric: Metric, baseline: Outputs, recent: Outputs | None
    ) -> None:
        """In time order, beating the baseline takes beating `recent` too, or drift would do it."""
        self.metric, self.plain, self.classes = metric, plain_metric(data.classes), data.classes
        self.baseline, self.recent, self.rows = baseline, recent, data.tested
        self.targets = data.target.values.take(self.rows)
        self._ends = np.cumsum([len(split.test) for split in data.splits])
        self._alone = Sampling.of(len(self.rows), data.dependence and data.dependence.of(self.rows))
        self._guess = baseline if len(data.splits) > 1 else None
        self.sampling = self._inflated(_SCORE_INFLATION)
        if np.isnan(self.terms(baseline)[0]):
            problem = f"The test rows hold only one class, so they give no {metric.title}."
            raise InvalidTable(problem, "/metric", advice="Set another {metric}, or {folds}.")

    def _inflated(self, factor: float) -> Sampling:
        return self._alone._replace(inflation=factor if len(self._ends) > 1 else 1)

    def terms(self, outputs: Outputs, metric: Metric | None = None) -> Floats:
        return terms_of(metric or self.metric, outputs, self.targets, self._guess)

    def score(self, outputs: Outputs, metric: Metric | None = None) -> float:
        return (metric or self.metric).score(self.terms(outputs, metric))

    def judged(self, outputs: Outputs) -> Judged:
        metrics = figures(outputs, self.targets, self.classes, self.sampling, guess=self._guess)
        return {"interval": deepcopy(metrics["intervals"].get(self.plain.name)), "metrics": metrics}

    def versus(self, outputs: Outputs, rival: Outputs, metric: Metric | None = None) -> PairedTest:
        metric = metric or self.metric
        ours, theirs = self.terms(outputs, metric), self.terms(rival, metric)
        # Where fitted noise costs a model, that more than makes up for the shared rows.
        is_safe = rival is self.baseline and not metric.higher_is_better
        sampling = self._alone if is_safe else self._inflated(_RIVAL_INFLATION)
        p = metric.paired_p(ours - theirs, sampling)
        gain = metric.gain(metric.score(ours), metric.score(theirs))
        is_better = gain > 0
        if rival is self.baseline and (by_ranks := self.unblunted_p(outputs)) is not None:
            p, is_better = by_ranks, True
        elif rival is self.baseline and is_better and self._has_few_uncommon_rows():
            # Tiny gains on the many common rows look sure, however the few others fall.
            p = max(p, self._ranking_p(outputs, self._alone))
        if rival is self.baseline and is_better and self.recent is not None and not metric.ranks:
            test = self.versus(outputs, self.recent, metric)
            p = max(p, test["p"] if test["gain"] > 0 else 1)
        return {
            "difference": self.score(outputs, self.plain) - self.score(rival, self.plain),
            "gain": gain,
            "p": p,
            "withinNoise": p >= LEVEL,
            "better": is_better and p < LEVEL,
        }

    def outliers(self, outputs: Outputs) -> Integers:
        """The places of the few rows that carry most of a model's squared error; or none."""
        return np.arange(0) if self.classes else dominant(self.terms(outputs, Rmse()))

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
        return self.classes > 0 and uncommon_rows(self.targets) < _FEW_ROWS

    def _ranking_p(self, outputs: Outputs, sampling: Sampling) -> float:
        """That the outputs' ranks agree with the targets'; 1 if they lean the other way."""
        pairs = zip(outputs, Loss(self.classes).ideal(self.targets))
        agreement = np.sum([self._ranks(said) * self._ranks(true) for said, true in pairs], axis=0)
        return mean_p(agreement, sampling) if agreement.sum() > 0 else 1.0

    def _ranks(self, values: Floats) -> Floats:
        """Within each split, from -1/2 to 1/2."""
        parts = np.split(values, self._ends[:-1])
        return np.concatenate([midranks(part) / len(part) - 0.5 for part in parts])


def stands_out(test: PairedTest, tries: int) -> bool:
    """Whether a model is better, allowing for this many having had a try."""
    return test["better"] and test["p"] < LEVEL / tries
