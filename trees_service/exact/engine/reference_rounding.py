"""Means and sums of squared errors of many subsets, each with the reference's own last bits.

The reference calls `np.mean`, then a BLAS dot product, on one subset at a time. Both round
differently for different lengths, so prefix sums or padding would change the result. Here the
same two inner loops run on the same values in the same order, for all subsets in a few calls.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.exact.contract import reasons
from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.criterion import Measurements
from trees_service.exact.engine.rationals import Rationals
from trees_service.exact.engine.rows import Rows, members
from trees_service.exact.engine.splits import Sides, legal_cuts
from trees_service.exact.engine.squared_error import SquaredError
from trees_service.protocol import limits

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats

_SLOTS = 64  # per tree: a zero, then the targets, in the bit positions of a shifted subset
_INFINITY = float("inf")
_SAFE_TARGET = 1e150  # no sum of 32 squares of smaller numbers overflows


class _Batch:
    """The targets of several trees that have equally many rows, and at most 32."""

    def __init__(self, targets: Sequence[list[float]]) -> None:
        self._slots = np.zeros((len(targets), _SLOTS))
        self._slots[:, 1 : len(targets[0]) + 1] = targets
        # For each slot, the rows of its tree that have another target. Unless a target repeats, or
        # could be -0.0, every mean can be left to the arithmetic.
        self._unlike = None
        if any(len({0.0, *values}) <= len(values) for values in targets):
            differs = self._slots[:, :, None] != self._slots[:, None, :]
            self._unlike = np.packbits(differs, bitorder="little").view("<i8") & ~1

    @np.errstate(all="ignore")
    def measure(self, jobs: list[tuple[int, list[int]]]) -> Measurements:
        flat: list[int] = []
        for _, subsets in jobs:
            flat += subsets
        masks = np.array(flat, "<i8")
        bases = np.array([tree * _SLOTS for tree, _ in jobs]).repeat([len(s) for _, s in jobs])

        # Subsets of one size must lie together, to share a call.
        sizes = np.bitwise_count(masks)
        order = sizes.argsort(kind="stable")
        sizes, bases, masks = sizes[order].astype(np.intp), bases[order], masks[order] * 2 + 1

        # Lay the subsets end to end, each after a zero: `reduceat` adds a run's first value to
        # the pairwise sum of the rest, and `np.mean` adds zero to the pairwise sum of them all.
        spans = sizes + 1
        starts = spans.cumsum() - spans
        bits = np.unpackbits(masks.view(np.uint8), bitorder="little").view(np.bool_)
        slots = (bits.nonzero()[0] & (_SLOTS - 1)) + bases.repeat(spans)
        values = np.zeros(len(slots) + limits.ROWS)
        self._slots.take(slots, out=values[: len(slots)], mode="clip")
        means = np.add.reduceat(values[: len(slots)], starts) / sizes

        # The mean of equal values is the first of them, with no rounding and no overflow.
        starts += 1
        if self._unlike is not None:
            means = np.where(self._unlike[slots[starts]] & masks, means, values[starts])

        # One subset to a row. Rows are aligned like fresh arrays, which older kernels notice.
        width = (int(sizes[-1]) + 1) & ~1
        windows = np.ndarray((len(slots), width), np.float64, values, strides=(8, 8))
        residuals = windows[starts] - means[:, None]
        risks = np.empty(len(masks))
        start = 0
        for size, count in enumerate(np.bincount(sizes).tolist()):
            if count:
                block = residuals[start : start + count, :size]
                np.vecdot(block, block, risks[start : start + count])
                start += count

        measurements = np.empty((2, len(masks)))
        measurements[0][order], measurements[1][order] = means, risks
        return measurements[0].tolist(), measurements[1].tolist()


class ReferenceSquaredError(SquaredError):
    """`values` are the targets in floats. `unrounded` gives them as a hand calculation would."""

    as_reference = True

    def __init__(
        self,
        values: list[float],
        unrounded: Callable[[], Rationals] | None = None,
        place: tuple[_Batch, int] | None = None,
    ) -> None:
        super().__init__(Rationals([]), None)
        self._values, self._unrounded = values, unrounded or partial(Rationals.of, values)
        self._batch, self._number = place or (_Batch([values]), 0)
        self._may_overflow = max(map(abs, values), default=0) > _SAFE_TARGET

    @classmethod
    def together(cls, targets: Sequence[list[float]]) -> list[ReferenceSquaredError]:
        """One for each of several trees, whose subsets `measure_all` can take in one batch."""
        batch = _Batch(targets)
        return [cls(values, None, (batch, number)) for number, values in enumerate(targets)]

    @cached_property
    def targets(self) -> Rationals:
        return self._unrounded()

    @np.errstate(all="ignore")
    def measure(self, sides: Sides) -> Measurements:
        """One subset at a time, as the reference does it. For a few, that beats a batch."""
        means, risks = [], []
        for mask in sides.masks():
            own = [self._values[row] for row in members(mask)]
            values = np.array(own)
            means.append(own[0] if len(set(own)) == 1 else float(np.add.reduce(values)) / len(own))
            values -= means[-1]
            risks.append(float(values @ values))
        return means, risks

    @classmethod
    def measure_all(cls, jobs: list[tuple[Any, Sides]]) -> list[Measurements]:
        masks = [(criterion._number, sides.masks()) for criterion, sides in jobs]
        means, risks = jobs[0][0]._batch.measure(masks)
        ends = accumulate((len(own) for _, own in masks), initial=0)
        return [(means[start:stop], risks[start:stop]) for start, stop in pairwise(ends)]

    def check_range(self, rows: Rows, subset: int, features: Sequence[int]) -> None:
        """The reference scores even the cuts that `minLeaf` forbids, and in this order."""
        for cuts in legal_cuts(rows, subset, features, 1, False) if self._may_overflow else ():
            means, risks = self.measure(cuts)
            for cut in range(count := len(cuts.entries)):
                sides = slice(cut, None, count)
                left, right = self.stats(cuts.masks()[sides], means[sides], risks[sides])
                finite(left["risk"] + right["risk"], "Weighted child impurity")

    def why_pure(self, subset: int, stats: Stats, exact: bool) -> str:
        if exact:
            return super().why_pure(subset, stats, exact)
        if stats["risk"]:
            return ""
        is_constant = stats["n"] == 1 or len({self._values[row] for row in members(subset)}) == 1
        return reasons.CONSTANT if is_constant else reasons.UNDERFLOW

    def stats(self, masks: list[int], summaries: list[Any], risks: list[float]) -> list[Stats]:
        if not sum(risks) < _INFINITY:
            for mean, risk in zip(summaries, risks):
                finite(mean, "Leaf mean")
                finite(risk, "Leaf SSE")
        return [
            {
                "n": size,
                "counts": None,
                "mean": mean,
                "value": mean,
                "probability": None,
                "impurity": risk / size,
                "risk": risk,
            }
            for size, mean, risk in zip(map(int.bit_count, masks), summaries, risks)
        ]


@np.errstate(all="ignore")
def half_mean_squared_error(predictions: list[float], targets: list[float]) -> float:
    errors = np.subtract(predictions, targets)
    return finite(float(errors @ errors) / (2 * len(targets)), "Half MSE")
