"""A model's scores on the parts of a split, and over the splits of a dataset."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.table.arrays import Flags, Floats, Outputs
from trees_service.table.core.learners.outcomes import Outcome
from trees_service.table.core.observations import Observations
from trees_service.table.evaluation.metrics import Metric, plain_metric
from trees_service.table.ingest.binned import BinnedSplit

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Scored

# By a metric's name and a part: the mean of the rows' terms times their weight; that weight;
# and their number.
Tally = dict[tuple[str, str], Floats]


class Scorer:
    """Without validation rows, the training rows stand in, each with its out-of-fold outputs."""

    def __init__(self, data: BinnedSplit, metric: Metric) -> None:
        self._data, self._metric, self._plain = data, metric, plain_metric(data.classes)

    def tally(self, outcome: Outcome, among: Flags | None = None) -> Tally:
        """`among` are the training rows that may stand in."""
        parts, tally = self._parts(outcome, among), {}
        for metric in {m.name: m for m in (self._plain, self._metric)}.values():
            for part, (outputs, observed) in parts.items():
                if part != "train" or metric.name == self._plain.name:
                    tally[metric.name, part] = summed(metric, outputs, observed)
        return tally

    def round_scores(self, outcome: Outcome) -> dict[str, float]:
        parts = self._parts(outcome, None)
        return {
            part: self._plain.score(self._plain.terms(*parts[part]))
            for part in ("train", "validation")
        }

    def _parts(
        self, outcome: Outcome, among: Flags | None
    ) -> dict[str, tuple[Outputs, Observations]]:
        observed = self._data.observed
        parts = {
            name: (outcome.outputs[:, rows], observed.take(rows))
            for name, rows in self._data.parts.items()
        }

        def covered(outputs: Outputs, rows: Flags | None) -> tuple[Outputs, Observations]:
            rows = ~np.isnan(outputs[0]) if rows is None else rows
            return outputs.compress(rows, axis=1), observed.take(rows.nonzero()[0])

        if "validation" not in parts and outcome.out_of_fold is not None:
            parts = {
                "train": parts["train"],
                "validation": covered(outcome.out_of_fold, among),
            } | parts
        if outcome.out_of_bag is not None:
            parts["outOfBag"] = covered(outcome.out_of_bag, None)
        return parts


def summed(metric: Metric, outputs: Outputs, observed: Observations) -> Floats:
    """An entry of a tally. Rows that give no score count for nothing."""
    if not len(observed) or np.isnan((terms := metric.terms(outputs, observed))[0]):
        return np.zeros(3)
    weight = observed.total_weight
    return np.array([terms.sum() * (weight / len(terms)), weight, len(terms)])


def total(tallies: Iterable[Tally]) -> Tally:
    return reduce(lambda ours, theirs: {key: ours[key] + theirs[key] for key in ours}, tallies)


def score_of(tally: Tally, metric: Metric, part: str) -> float | None:
    amount, weight, _ = tally[metric.name, part].tolist()
    return metric.from_mean(amount / weight) if weight else None


def scored(tallies: list[Tally], metric: Metric, classes: int) -> Scored:
    """From one tally for each split, with the training score marked as seen."""
    tally, plain = total(tallies), plain_metric(classes)
    parts = [part for name, part in tally if name == plain.name]
    scores: Any = {part: score_of(tally, plain, part) for part in parts}
    deciding: Any = {part: score_of(tally, metric, part) for part in parts if part != "train"}
    record: Scored = {"scores": scores, "metricScores": deciding, "seen": {"train": "fitted"}}
    if "outOfBag" in parts:
        covered, rows = (float(tally[plain.name, part][2]) for part in ("outOfBag", "train"))
        record["outOfBag"] = {
            "rows": round(covered / len(tallies)),
            "coverage": covered / rows,
            "reason": None if covered else "Every tree drew every training row.",
        }
    return record
