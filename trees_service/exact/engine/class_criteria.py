"""The criteria for classes. Each scores a set of rows by its classes' total weights."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, localcontext
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import compress, repeat
from math import log2
from operator import add, and_, itemgetter, mul, sub, truediv
from typing import TYPE_CHECKING, cast

from trees_service.exact.contract import reasons
from trees_service.exact.engine.criterion import (
    TIE_BITS,
    Criterion,
    Log,
    Measurements,
    Number,
    SharedStats,
    Statistic,
    weight_of,
    without_noise,
)
from trees_service.exact.engine.rows import BITS
from trees_service.exact.engine.splits import Sides, Subsets, by_cut

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats
    from trees_service.exact.engine.rationals import Rationals

_RISK, _COUNT = itemgetter("risk"), int.bit_count
_SMALL_SPREAD = 1e-4  # bits


class ClassCriterion(Criterion):
    """`labels` has each row's class, as a number below `classes`."""

    def __init__(
        self, labels: Sequence[float], classes: int, weights: Rationals | None, as_reference: bool
    ) -> None:
        self.labels, self.weights, self.as_reference = labels, weights, as_reference
        self._masks = masks = [0] * classes
        for label, bit in zip(map(int, labels), BITS):
            masks[label] |= bit

    @staticmethod
    @abstractmethod
    def impurity(shares: list[float]) -> float: ...

    @staticmethod
    @abstractmethod
    def purity(totals: list[list[Number]], log: Log) -> list[Number]:
        """For each side, minus its risk, but for terms that add up alike for every split."""

    @cached_property
    def _columns(self) -> list[list[int]]:
        """For each class, the weights of its rows, and 0 for the other rows."""
        weights = self.weights.wholes if self.weights else [1] * len(self.labels)
        return [
            [weight * (label == own) for weight, label in zip(weights, self.labels)]
            for own in range(len(self._masks))
        ]

    def measure(self, sides: Sides) -> Measurements:
        totals = self._totals(sides)
        if self.weights is None:
            records = list(map(_counted_records(self.impurity, self.as_reference), *totals))
        else:
            weighed = partial(self._weighed, self.weights.unit)
            records = list(map(weighed, sides.masks(), zip(*totals)))
        return records, list(map(_RISK, records))

    def _weighed(self, unit: int, rows: int, totals: Sequence[int]) -> Stats:
        record = _record(self.impurity, totals, self._heaviest(totals)[0], unit)
        record["n"], record["weight"] = rows.bit_count(), sum(totals) / unit
        record["counts"] = [total / unit for total in totals]
        return record

    def _heaviest(self, totals: Sequence[int]) -> list[int]:
        least = max(totals) - (sum(totals) >> TIE_BITS if self.is_rounded() else 0)
        return [place for place, total in enumerate(totals) if total >= least]

    def _totals(self, sides: Sides) -> list[Iterable[int]]:
        """For each class, its weight on each side."""
        if self.weights is None:
            masks = sides.masks()
            return [map(_COUNT, map(and_, masks, repeat(own))) for own in self._masks]
        return list(map(sides.sums, self._columns))

    def right_classes(self, subsets: list[int]) -> list[list[int]]:
        """For each branch of one split, the classes that a leaf there may predict."""
        return list(map(self._heaviest, zip(*self._totals(Subsets(subsets)))))

    def empty_stats(self) -> Stats:
        return super().empty_stats() | {"counts": [0] * len(self._masks)}

    def why_pure(self, subset: int, stats: Stats, exact: bool) -> str:
        first = self._masks[int(self.labels[subset.bit_length() - 1])]
        return reasons.PURE if subset & first == subset else ""

    def statistics(self, rows: Sequence[int]) -> list[Statistic]:
        totals = [sum(map(column.__getitem__, rows)) for column in self._columns]
        return [Statistic(column, sum(totals)) for column in compress(self._columns, totals)]

    def is_rounded(self) -> bool:
        return bool(self.weights and self.weights.is_rounded)

    def gains(
        self, sides: list[list[Number]], node: list[Number], ways: int, log: Log
    ) -> list[Number]:
        (before,) = self.purity([[total] for total in node], log)
        return [after - before for after in by_cut(self.purity(sides, log), ways)]


def _record(
    impurity_of: Callable[[list[float]], float], totals: Sequence[int], value: int, unit: int
) -> Stats:
    weight = sum(totals)
    shares = [total / weight for total in totals]
    impurity = impurity_of(shares) + 0.0  # never -0.0
    return {
        "n": weight,
        "counts": list(totals),
        "mean": None,
        "value": value,
        "probability": shares[1 if len(totals) == 2 else value],
        "impurity": impurity,
        "risk": weight / unit * impurity,
    }


@cache
def _counted_records(
    impurity_of: Callable[[list[float]], float], as_reference: bool
) -> Callable[..., Stats]:
    """From each class's count to its record. The same few counts recur in every small tree."""

    @lru_cache(maxsize=2048)
    def record_of(*counts: int) -> Stats:
        record = _record(impurity_of, counts, counts.index(max(counts)), 1)
        if as_reference and not record["impurity"]:  # whose entropy of one class is -0.0
            record["impurity"] = record["risk"] = impurity_of([0.0, 1.0])
        return cast("Stats", SharedStats(record))

    return record_of


def _over_classes(figures: Iterable[Iterable[Number]]) -> Iterable[Number]:
    return reduce(lambda totals, more: map(add, totals, more), figures)


def _times_log(weights: Iterable[Number], log: Log) -> list[Number]:
    return [weight and weight * log(weight) for weight in weights]


class Gini(ClassCriterion):
    @staticmethod
    def impurity(shares: list[float]) -> float:
        # Each class against those before it. For two classes this rounds as 2p(1 − p) does.
        total, before = 0.0, 1.0
        for share in shares[:0:-1]:
            before -= share
            total += 2 * share * max(before, 0.0)
        return total

    @staticmethod
    def purity(totals: list[list[Number]], log: Log) -> list[Number]:
        squares = _over_classes(map(mul, own, own) for own in totals)
        return list(map(truediv, squares, _over_classes(totals)))


class Entropy(ClassCriterion):
    takes_logs = True

    @staticmethod
    def impurity(shares: list[float]) -> float:
        return -sum(share * log2(share) for share in shares if share)

    @staticmethod
    def purity(totals: list[list[Number]], log: Log) -> list[Number]:
        classes = _over_classes(_times_log(own, log) for own in totals)
        return list(map(sub, classes, _times_log(_over_classes(totals), log)))


class GainRatio(Entropy):
    """C4.5's criterion: the information gain over the entropy of the branches' sizes."""

    def terms(self, parent: Stats, sides: Sequence[Stats], weighted: float) -> dict[str, float]:
        (gain,) = without_noise([parent["impurity"] - weighted], parent["impurity"])
        shares = [weight_of(side) / weight_of(parent) for side in sides]
        return {"informationGain": gain, "splitInformation": self.impurity(shares) + 0.0}

    def figures(
        self, parent: Stats, measured: Measurements, ways: int
    ) -> tuple[list[float], list[float]]:
        weighted, gains = super().figures(parent, measured, ways)
        shares = (weight_of(side) / weight_of(parent) for side in measured[0])
        spreads = by_cut(_times_log(shares, log2), ways)
        return weighted, [
            gain / -spread
            if -spread > _SMALL_SPREAD
            else self._ratio(measured[0][cut :: len(gains)])
            for cut, (gain, spread) in enumerate(zip(gains, spreads))
        ]

    def _ratio(self, sides: Sequence[Stats]) -> float:
        """In long decimals, for a split that has so light a branch that floats would lose it."""
        with localcontext(prec=80):
            totals = [
                [Decimal(one) for one in own] for own in zip(*(s["counts"] or () for s in sides))
            ]
            weight = sum(map(sum, totals))
            shares = [[total / weight for total in own] for own in totals]
            (ratio,) = self.gains(shares, list(map(sum, shares)), len(sides), Decimal.ln)
        return without_noise([float(ratio)], 1)[0]

    def fall(self, parent: Stats, weighted: float, gain: float) -> float:
        return parent["impurity"] - weighted

    def gains(
        self, sides: list[list[Number]], node: list[Number], ways: int, log: Log
    ) -> list[Number]:
        spreads = by_cut(_times_log(_over_classes(sides), log), ways)
        gains = super().gains(sides, node, ways, log)
        return [gain / abs(spread) for gain, spread in zip(gains, spreads)]

    def sensitivity(self, rows: Sequence[int]) -> float:
        weights = [self.weights.wholes[row] if self.weights else 1 for row in rows]
        return sum(weights) / min(weights)


class Misclassification(ClassCriterion):
    @staticmethod
    def impurity(shares: list[float]) -> float:
        return sum(sorted(shares)[:-1])

    @staticmethod
    def purity(totals: list[list[Number]], log: Log) -> list[Number]:
        return list(map(max, zip(*totals)))


class OppositeSides(Misclassification):
    """AdaBoost's stump: its sides take opposite classes, whichever way round errs less.

    It splits whenever it beats a coin, even if predicting one class everywhere would err less.
    """

    def measure(self, sides: Sides) -> Measurements:
        records, risks = super().measure(sides)
        if sides.ways != 2:
            return records, risks
        count, (zeros, ones) = len(risks) // 2, map(sides.sums, self._columns)
        for left, right in enumerate(range(count, 2 * count)):
            value = self._heaviest([zeros[left] + ones[right], ones[left] + zeros[right]])[0]
            for side, own in (left, value), (right, 1 - value):
                risks[side] = records[side]["counts"][1 - own]
                impurity = risks[side] / weight_of(records[side])
                records[side] = records[side] | {"value": own, "impurity": impurity}
                records[side]["risk"] = risks[side]
        return records, risks

    def right_classes(self, subsets: list[int]) -> list[list[int]]:
        if len(subsets) != 2 or not all(subsets):
            return super().right_classes(subsets)
        left, right = zip(*self._totals(Subsets(subsets)))
        classes = self._heaviest([left[0] + right[1], left[1] + right[0]])
        return [classes, [1 - own for own in classes]]

    def fall(self, parent: Stats, weighted: float, gain: float) -> float:
        return 0.5 - weighted

    def gains(
        self, sides: list[list[Number]], node: list[Number], ways: int, log: Log
    ) -> list[Number]:
        leads = list(map(sub, *sides)) if len(sides) == 2 else sides[0]
        count = len(leads) // 2
        return list(map(abs, map(sub, leads[:count], leads[count:])))


CLASS_CRITERIA: dict[str, Callable[..., ClassCriterion]] = {
    "gini": Gini,
    "entropy": Entropy,
    "gainRatio": GainRatio,
    "error": Misclassification,
}
