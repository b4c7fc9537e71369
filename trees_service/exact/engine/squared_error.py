"""The criteria for numbers, which in boosting are residuals. Each figure is rounded only once."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm, sqrt
from operator import mul, truediv
from typing import TYPE_CHECKING, NamedTuple

from trees_service.exact.contract import reasons
from trees_service.exact.engine.criterion import (
    ROUNDING,
    TIE_BITS,
    Criterion,
    Log,
    Measurements,
    Number,
    Statistic,
    weight_of,
)
from trees_service.exact.engine.rationals import Rationals
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.splits import Sides, Subsets, by_cut

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats


class NewtonStep(NamedTuple):
    """A boosted leaf holds G / (H + l2): its rows' residuals over their hessians, each summed."""

    hessians: Rationals
    l2: Fraction


class SquaredError(Criterion):
    """A leaf holds its rows' mean, unless a `step` is given."""

    def __init__(
        self, targets: Rationals, weights: Rationals | None, step: NewtonStep | None = None
    ) -> None:
        self._given, self.weights, self._step = targets, weights, step

    @cached_property
    def targets(self) -> Rationals:
        return self._given

    @cached_property
    def _weights(self) -> Rationals:
        return self.weights or Rationals([1] * len(self.targets.wholes))

    @cached_property
    def _gradients(self) -> Rationals:
        return self.targets.times(self.weights)

    @cached_property
    def _squares(self) -> Rationals:
        return self._gradients.times(self.targets)

    @cached_property
    def _hessians(self) -> tuple[list[int], int, int]:
        """Each row's, and l2, as multiples of one unit; and that unit."""
        if self._step is None:
            return self._weights.wholes, 0, self._weights.unit
        hessians, l2 = self._step.hessians.times(self.weights), self._step.l2
        unit = lcm(hessians.unit, l2.denominator)
        return [whole * (unit // hessians.unit) for whole in hessians.wholes], int(l2 * unit), unit

    def measure(self, sides: Sides) -> Measurements:
        columns = self._weights.wholes, self._gradients.wholes, self._squares.wholes
        sums = map(sides.sums, (*columns, self._hessians[0]))
        records = list(map(self._record, sides.masks(), *sums))
        return records, [record["risk"] for record in records]

    def _record(self, rows: int, weight: int, total: int, squares: int, hessian: int) -> Stats:
        if self.targets.is_rounded and (total * total) << 2 * TIE_BITS < squares * weight:
            total = 0
        unit, spread = self.targets.unit, squares * weight - total * total
        mean = total / (weight * unit)
        record: Stats = {
            "n": rows.bit_count(),
            "counts": None,
            "mean": mean,
            "value": mean,
            "probability": None,
            "impurity": spread / (weight * unit) ** 2,
            "risk": spread / (weight * self._squares.unit),
        }
        if self.weights:
            record["weight"] = weight / self.weights.unit
        if self._step:
            (_, l2, hessian_unit), unit = self._hessians, self._gradients.unit
            record["value"] = total * hessian_unit / ((hessian + l2) * unit)
            record["residualSum"], record["hessianSum"] = total / unit, hessian / hessian_unit
        return record

    def value_of(self, subset: int) -> Fraction:
        """What a leaf with these rows holds, unrounded."""
        rows, (hessians, l2, unit) = members(subset), self._hessians
        total = sum(map(self._gradients.wholes.__getitem__, rows))
        curvature = sum(map(hessians.__getitem__, rows)) + l2
        return Fraction(total * unit, curvature * self._gradients.unit)

    def empty_stats(self) -> Stats:
        stats = super().empty_stats()
        return stats | {"residualSum": 0, "hessianSum": 0} if self._step else stats

    def exact_risks(self, subsets: list[int], stats: list[Stats]) -> list[float]:
        columns = self._weights, self._gradients, self._squares
        weights, *sums = (Subsets(subsets).sums(column.wholes) for column in columns)
        return [
            (squares * weight - total * total) / (weight * weights[0] * self.targets.unit**2)
            if weight
            else 0.0
            for weight, total, squares in zip(weights, *sums)
        ]

    def why_pure(self, subset: int, stats: Stats, exact: bool) -> str:
        distinct = set(map(self.targets.wholes.__getitem__, members(subset)))
        return reasons.CONSTANT if len(distinct) == 1 else ""

    def statistics(self, rows: Sequence[int]) -> list[Statistic]:
        gradients, (divisors, start) = self._gradients.wholes, self._divisors()
        return [
            Statistic(gradients, sum(map(abs, map(gradients.__getitem__, rows))) or 1),
            Statistic(divisors, sum(map(divisors.__getitem__, rows)) + start, start),
        ]

    def _divisors(self) -> tuple[list[int], int]:
        return self._weights.wholes, 0

    def is_rounded(self) -> bool:
        return self.targets.is_rounded

    def gains(
        self, sides: list[list[Number]], node: list[Number], ways: int, log: Log
    ) -> list[Number]:
        (totals, divisors), before = sides, node[0] * node[0] / node[1]
        scores = list(map(truediv, map(mul, totals, totals), divisors))
        return [after - before for after in by_cut(scores, ways)]


class NewtonGain(SquaredError):
    """XGBoost's criterion. A split gains its sides' similarity, G² / (H + l2), less the node's."""

    def _record(self, rows: int, weight: int, total: int, squares: int, hessian: int) -> Stats:
        record = super()._record(rows, weight, total, squares, hessian)
        (_, l2, hessian_unit), unit = self._hessians, self._gradients.unit
        similarity = total * total * hessian_unit / ((hessian + l2) * unit * unit)
        record["similarity"] = similarity if record["residualSum"] else 0.0
        return record

    def empty_stats(self) -> Stats:
        return super().empty_stats() | {"similarity": 0}

    def figures(
        self, parent: Stats, measured: Measurements, ways: int
    ) -> tuple[list[float], list[float]]:
        # The same gain, in a form that subtracts no two large similarities.
        value, l2 = parent["value"] or 0.0, self._l2()
        spreads = [(one["hessianSum"] + l2) * (one["value"] - value) ** 2 for one in measured[0]]
        gains = [spread - (ways - 1) * l2 * value**2 for spread in by_cut(spreads, ways)]
        shown = [gain if abs(gain) > self.rounding(parent, gain) else 0.0 for gain in gains]
        return super().figures(parent, measured, ways)[0], shown

    def _l2(self) -> float:
        return self._hessians[1] / self._hessians[2]

    def rounding(self, parent: Stats, gain: float) -> float:
        penalty = self._l2() * (parent["value"] or 0.0) ** 2
        size = abs(gain) + penalty
        return ROUNDING * (size + sqrt(size) * sqrt(parent["similarity"]))

    def fall(self, parent: Stats, weighted: float, gain: float) -> float:
        return gain / weight_of(parent)

    def _divisors(self) -> tuple[list[int], int]:
        return self._hessians[:2]
