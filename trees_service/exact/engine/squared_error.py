"""Means and sums of squared errors of many subsets, each with the reference's own last bits.

The reference calls `np.mean`, then a BLAS dot product, on one subset at a time. Both round
differently for different lengths, so prefix sums or padding would change the result. Here the
same two inner loops run on the same values in the same order, for all subsets in a few calls.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.criterion import Criterion, Measurements
from trees_service.protocol import limits

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats

_SLOTS = 64  # per tree: a zero, then the targets, in the bit positions of a shifted subset
_INFINITY = float("inf")


class SquaredError(Criterion):
    def __init__(self, targets: list[list[float]]) -> None:
        super().__init__(targets)
        self._slots = np.zeros((len(targets), _SLOTS))
        self._slots[:, 1 : len(targets[0]) + 1] = targets
        # For each slot, the rows of its tree that have another target.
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

    def stats(self, subsets: list[int], summaries: list[float], risks: list[float]) -> list[Stats]:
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
            for size, mean, risk in zip(map(int.bit_count, subsets), summaries, risks)
        ]


@np.errstate(all="ignore")
def half_mean_squared_error(predictions: list[float], targets: list[float]) -> float:
    errors = np.subtract(predictions, targets)
    return finite(float(errors @ errors) / (2 * len(targets)), "Half MSE")
