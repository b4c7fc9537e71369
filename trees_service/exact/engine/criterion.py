"""The statistics of subsets of rows, for whichever criterion is in use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cache
from math import log2
from typing import TYPE_CHECKING

from trees_service.protocol import limits

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats

# For each subset, its summary (the mean, or the label counts packed in one number) and its risk.
Measurements = tuple[list[float], list[float]]


class Criterion(ABC):
    """Measures subsets for several trees at once, each with its own list of targets."""

    def __init__(self, targets: list[list[float]]) -> None:
        self.targets = targets

    @abstractmethod
    def measure(self, jobs: list[tuple[int, list[int]]]) -> Measurements:
        """Measurements for each job's non-empty subsets, end to end. A job starts with its tree."""

    @abstractmethod
    def stats(self, subsets: list[int], summaries: list[float], risks: list[float]) -> list[Stats]:
        """The records of these measurements. Raises if one overflowed."""

    def stats_of(self, subset: int) -> Stats:
        """The record of one subset of the first tree's rows, which may be empty."""
        if not subset:
            return {
                "n": 0,
                "counts": [0, 0] if isinstance(self, LabelCriterion) else None,
                "mean": None,
                "value": None,
                "probability": None,
                "impurity": 0,
                "risk": 0,
            }
        return self.stats([subset], *self.measure([(0, [subset])]))[0]


class LabelCriterion(Criterion):
    """Gini or entropy. Both depend on two counts alone, so each record is made once."""

    def __init__(self, criterion: str, targets: list[list[float]]) -> None:
        super().__init__(targets)
        self._records = _label_records(criterion)
        self._positives = [sum(1 << row for row, y in enumerate(ys) if y) for ys in targets]

    def measure(self, jobs: list[tuple[int, list[int]]]) -> Measurements:
        keys: list[float] = []
        for tree, subsets in jobs:
            ones = self._positives[tree]
            keys += [rows.bit_count() * _STRIDE + (rows & ones).bit_count() for rows in subsets]
        return keys, [record["risk"] for record in map(self._records.__getitem__, keys)]

    def stats(self, subsets: list[int], summaries: list[float], risks: list[float]) -> list[Stats]:
        return list(map(self._records.__getitem__, summaries))


_STRIDE = limits.ROWS + 1


class _LabelRecords(dict[float, "Stats"]):
    """Records by `size * _STRIDE + positives`, made on first use."""

    def __init__(self, criterion: str) -> None:
        self._criterion = criterion

    def __missing__(self, key: int) -> Stats:
        size, ones = divmod(key, _STRIDE)
        zeros, share = size - ones, ones / size
        if self._criterion == "gini":
            impurity = 2 * share * (1 - share)
        else:
            impurity = -sum(part * log2(part) for part in (zeros / size, share) if part)
        self[key] = {
            "n": size,
            "counts": [zeros, ones],
            "mean": None,
            "value": int(ones > zeros),
            "probability": share,
            "impurity": impurity,
            "risk": size * impurity,
        }
        return self[key]


_label_records = cache(_LabelRecords)
