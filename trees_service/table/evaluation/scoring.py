"""A model's scores on the parts of a split, and over the splits of a dataset."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.table.arrays import Flags, Floats, Outputs
from trees_service.table.data.binned import BinnedSplit
from trees_service.table.evaluation.metrics import Metric, plain_metric
from trees_service.table.learners.results import Result

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Scored

# By a metric's name and a part: the sum of the rows' terms, and their number.
Tally = dict[tuple[str, str], Floats]


class Scorer:
    """Without validation rows, the training rows stand in, each with its out-of-fold outputs."""

    def __init__(self, data: BinnedSplit, metric: Metric) -> None:
        self._data, self._metric, self._plain = data, metric, plain_metric(data.classes)

    def tally(self, result: Result, among: Flags | None = None) -> Tally:
        """`among` are the training rows that may stand in."""
        parts, tally = self._parts(result, among), {}
        for metric in {m.name: m for m in (self._plain, self._metric)}.values():
            for part, (outputs, targets) in parts.items():
                if part != "train" or metric.name == self._plain.name:
                    terms = metric.terms(outputs, targets) if len(targets) else targets
                    tally[metric.name, part] = summed(terms)
        return tally

    def round_scores(self, result: Result) -> dict[str, float]:
        parts = self._parts(result, None)
        return {
            part: self._plain.score(self._plain.terms(*parts[part]))
            for part in ("train", "validation")
        }

    def _parts(self, result: Result, among: Flags | None) -> dict[str, tuple[Outputs, Floats]]:
        targets = self._data.targets
        parts = {
            name: (result.outputs[:, rows], targets[rows])
            for name, rows in self._data.parts.items()
        }

        def covered(outputs: Outputs, rows: Flags | None) -> tuple[Outputs, Floats]:
            rows = ~np.isnan(outputs[0]) if rows is None else rows
            return outputs.compress(rows, axis=1), targets[: len(rows)][rows]

        if "validation" not in parts and result.out_of_fold is not None:
            parts = {
                "train": parts["train"],
                "validation": covered(result.out_of_fold, among),
            } | parts
        if result.out_of_bag is not None:
            parts["outOfBag"] = covered(result.out_of_bag, None)
        return parts


def summed(terms: Floats) -> Floats:
    """An entry of a tally. Rows that give no score count for nothing."""
    return np.zeros(2) if np.isnan(terms[:1]).any() else np.array([terms.sum(), len(terms)])


def total(tallies: Iterable[Tally]) -> Tally:
    return reduce(lambda ours, theirs: {key: ours[key] + theirs[key] for key in ours}, tallies)


def score_of(tally: Tally, metric: Metric, part: str) -> float | None:
    amount, rows = tally[metric.name, part].tolist()
    return metric.from_mean(amount / rows) if rows else None


def scored(tallies: list[Tally], metric: Metric, classes: int) -> Scored:
    """From one tally for each split, with the training score marked as seen."""
    tally, plain = total(tallies), plain_metric(classes)
    parts = [part for name, part in tally if name == plain.name]
    scores: Any = {part: score_of(tally, plain, part) for part in parts}
    deciding: Any = {part: score_of(tally, metric, part) for part in parts if part != "train"}
    record: Scored = {"scores": scores, "metricScores": deciding, "seen": {"train": "fitted"}}
    if "outOfBag" in parts:
        covered, rows = (float(tally[plain.name, part][1]) for part in ("outOfBag", "train"))
        record["outOfBag"] = {
            "rows": round(covered / len(tallies)),
            "coverage": covered / rows,
            "reason": None if covered else "Every tree drew every training row.",
        }
    return record
