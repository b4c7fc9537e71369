"""Gradients and curvatures as integers, so that their sums are exact in any order.

Exact sums make a tie a tie, let a node's histogram be its parent's minus its sibling's with no
error, and keep a tree the same whichever trees are grown beside it.

A row's weight has one or two lanes. Lane 0 has a count of 1 in its low bits and, as a rule, the
gradient in its high bits, so one addition carries both. That leaves a gradient 42 bits at 1,000
rows and 22 at 1,000,000. Lane 1 is for the logistic loss's curvature, which is otherwise the
count; or for the gradient, if outliers would leave ordinary rows too few bits in lane 0.
"""

from math import frexp, ldexp
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers

_BITS = 62  # an int64's, less the sign and one for rounding
_ORDINARY_BITS = 12  # the fewest that a typical gradient may be left with


class Weights(NamedTuple):
    lanes: Integers  # shape (lanes, rows)
    unit: float  # the gradient that the integer 1 stands for


class Packing:
    """The layout of sums over at most `rows` rows.

    `reach` is how many times the largest gradient may exceed a typical one. It must be 1 if there
    will be curvatures. Methods take sums of shape (lanes, …).
    """

    def __init__(self, rows: int, reach: float = 1) -> None:
        self._count_bits = bits = rows.bit_length()
        self._count_mask = np.int64((1 << bits) - 1)
        self._own_lane = reach > ldexp(1, _BITS - 2 * bits - _ORDINARY_BITS)
        self._gradient_bits = _BITS - (bits if self._own_lane else 2 * bits)
        self._curvature_scale = ldexp(1, _BITS - bits)  # a curvature is at most 1

    def pack(self, gradients: Floats, curvatures: Floats | None = None) -> Weights:
        largest = max(gradients.max(), -gradients.min(), 1e-140)
        # A power of two, so that scaling changes no bit of a label, or of a gain made of labels.
        unit = ldexp(1, frexp(largest)[1] - self._gradient_bits)
        lanes = np.empty((1 + (self._own_lane or curvatures is not None), len(gradients)), np.int64)
        lanes[int(self._own_lane)] = np.rint(gradients * (1 / unit))
        if self._own_lane:
            lanes[0] = 1
        else:
            lanes[0] <<= self._count_bits
            lanes[0] += 1
        if curvatures is not None:
            lanes[1] = curvatures * self._curvature_scale
        return Weights(lanes, unit)

    def curvature_scale(self, lanes: int) -> float:
        """The integer that stands for a curvature of 1."""
        return self._curvature_scale if lanes == 2 and not self._own_lane else 1.0

    def counts(self, sums: Integers) -> Integers:
        counts: Integers = sums[0] & self._count_mask
        return counts

    def gradients(self, sums: Integers) -> Floats:
        whole = sums[1] if self._own_lane else sums[0] >> self._count_bits
        gradients: Floats = whole.astype(np.float64)
        return gradients

    def curvatures(self, sums: Integers, counts: Integers, l2: float) -> Floats:
        """Plus `l2`, and never zero, so that an empty side scores 0 and not NaN."""
        scale = self.curvature_scale(len(sums))
        curvatures: Floats = (counts if scale == 1 else sums[1]).astype(np.float64)
        curvatures += l2 * scale or 1e-300
        return curvatures
